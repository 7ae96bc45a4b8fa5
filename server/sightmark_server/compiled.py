"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Kept on disk between runs, and free of the GIL, so that searches run side by side."""
    return cast(Callable[P, R], numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))
