"""Clocks, cores and memory. Linux only."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from sightmark_server.cores import limit_threads

T = TypeVar("T")

CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def on_cores(cores: list[int]) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, to these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        with limit_threads(), threadpool_limits(len(cores)):
            cv2.setNumThreads(len(cores))
            yield
    finally:
        os.sched_setaffinity(0, before)


def on_core(number: int) -> AbstractContextManager[None]:
    return on_cores([CORES[number]])


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def mean_milliseconds(work: Callable[[T], object], items: Iterable[T]) -> float:
    return fmean(milliseconds(work, item) for item in items)


def processor_seconds(process: int = 0) -> float:
    """So far: of all threads of a process, or else of this one and its children that have ended."""
    if process:
        return time.clock_gettime(~process << 3 | 2)  # as `clock_getcpuclockid` makes it
    return time.process_time() + sum(os.times()[2:4])


def processor_milliseconds(process: int, work: Callable[[], object]) -> float:
    """What all threads of another process use meanwhile."""
    started = processor_seconds(process)
    work()
    return 1000 * (processor_seconds(process) - started)


def in_turns(items: list[T], *timers: Callable[[T], float]) -> list[float]:
    """Each timer's mean, after a round that warms them up."""
    _, *times = ([timer(item) for timer in timers] for item in (items[0], *items))
    return list(map(fmean, zip(*times, strict=True)))


def resident_bytes(process: int | str = "self") -> int:
    """Mapped pages of files included."""
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def spaced(items: list[T], count: int) -> list[T]:
    """`count` of the items, evenly from first to last."""
    return [items[number * len(items) // count] for number in range(count)] if count < len(items) else items
