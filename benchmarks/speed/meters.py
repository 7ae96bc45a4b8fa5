"""Clocks, cores and memory. Linux only."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from sightmark_server.cores import limit_threads

T = TypeVar("T")

CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def on_core(number: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, to one of CORES."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [CORES[number]])
    try:
        with limit_threads():
            yield
    finally:
        os.sched_setaffinity(0, before)


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def mean_milliseconds(work: Callable[[T], object], items: Iterable[T]) -> float:
    return fmean(milliseconds(work, item) for item in items)


def resident_bytes(process: int | str = "self") -> int:
    """Mapped pages of files included."""
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def spaced(items: list[T], count: int) -> list[T]:
    """`count` of the items, evenly from first to last."""
    return [items[number * len(items) // count] for number in range(count)] if count < len(items) else items
