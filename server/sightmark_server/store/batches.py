"""Working through many items in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
BATCH = 256  # items in one statement or transaction, so that live edits do not wait long
TRANSFERS = 8  # files in flight at once: each mostly waits, for the disk or the network


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_threads(
    work: Callable[[T], R],
    items: Iterable[T],
    *,
    threads: int | None = TRANSFERS,
    advance: Callable[[int], None] = lambda _: None,
) -> list[R]:
    """The results in order. `advance` is told of each."""
    results = []
    with ThreadPoolExecutor(threads) as pool:
        for batch in batched(items):
            for result in pool.map(work, batch):
                results.append(result)
                advance(1)
    return results
