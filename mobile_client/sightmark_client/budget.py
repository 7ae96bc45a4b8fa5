"""The limit on all request bodies for one photo."""

from collections.abc import Callable

from sightmark.errors import InputError
from sightmark.signature.limits import MIN_BYTES, check_budget


class Budget:
    """Bytes to share between `parts` signatures. `on_spend` hears of each body as it goes out."""

    def __init__(self, limit: int, *, parts: int = 1, on_spend: Callable[[int], None] | None = None) -> None:
        check_budget(limit)
        if limit < parts * MIN_BYTES:
            raise InputError(f"trying {parts} orientations takes at least {parts * MIN_BYTES} bytes, not {limit}")
        self.limit = limit
        self.spent = 0
        self._on_spend = on_spend

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def spend(self, size: int) -> None:
        if self._on_spend:
            self._on_spend(size)
        self.spent += size
