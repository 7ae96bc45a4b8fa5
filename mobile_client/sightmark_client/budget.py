"""The limit on all request bodies for one photo."""

from collections.abc import Callable

from sightmark.errors import InputError
from sightmark.signature.limits import MIN_BYTES, check_budget


class Budget:
    """Bytes to share between a photo's `orientations`. `on_spend` hears of each body as it goes out."""

    def __init__(self, limit: int, orientations: int = 1, on_spend: Callable[[int], None] | None = None) -> None:
        check_budget(limit)
        if limit < (least := orientations * MIN_BYTES):
            raise InputError(f"trying {orientations} orientations takes at least {least} bytes, not {limit}")
        self.orientations = orientations
        self.limit = limit
        self.spent = 0
        self._on_spend = on_spend

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def share(self, tried: int) -> int:
        """For the next orientation, when so many have been tried."""
        return self.left // (self.orientations - tried)

    def spend(self, size: int) -> None:
        if self._on_spend:
            self._on_spend(size)
        self.spent += size
