"""Names for the array types that the algorithms pass around, and numbers as bytes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]


def nearest_byte(table: Floats, values: Floats) -> Array:
    """The byte that stands for the nearest value, in a rising table of what each byte stands for."""
    return np.searchsorted((table[1:] + table[:-1]) / 2, values).astype(np.uint8)


def earlier_alike(values: Ints) -> Ints:
    """For each, how many before it are the same."""
    order, counts = np.argsort(values, kind="stable"), np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """All numbers in these ranges, and first, which range each is in."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts + counts - np.cumsum(counts))[which]
