"""Counting work towards a total, for a progress bar."""

from collections.abc import Callable

from sightmark_server.records import Progress


def counter(progress: Progress | None, total: int) -> Callable[[int], None]:
    """A function to call with each amount of work done."""
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        done = min(total, done + amount)
        if progress:
            progress(done, total)

    advance(0)
    return advance
