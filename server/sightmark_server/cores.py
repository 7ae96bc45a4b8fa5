"""Spreading photos over the cores. One photo to a core beats one photo at a time on all of them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    """The cores that this process may use. OpenCV also heeds a container's quota."""
    return max(1, min(cv2.getNumberOfCPUs(), os.cpu_count() or 1))


def limit_threads() -> ExitStack:
    """Keep OpenCV and BLAS to the thread that calls them. Closing the result lifts the limit."""
    limits = ExitStack()
    limits.callback(cv2.setNumThreads, cv2.getNumThreads())
    cv2.setNumThreads(1)
    limits.enter_context(threadpool_limits(1))
    return limits


def reuse_freed_memory() -> None:
    """Spare each photo the page faults of fresh memory, which take a fifth of its time.

    glibc hands large blocks back to the system as they are freed, until it has seen a larger one (up to 32 MiB) freed.
    """
    bytes(30 * 2**20)


def ahead(items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each drawn `count` items before it is handed on, so that their work overlaps."""
    waiting: deque[T] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def on_all_cores(function: Callable[[T], R], items: Iterable[T], *, threads: int | None = None) -> Iterator[R]:
    """Like `map`: in order, and with only a few results in memory."""
    threads = threads or core_count()
    reuse_freed_memory()
    with limit_threads():
        pool = ThreadPoolExecutor(threads)
        try:
            for future in ahead((pool.submit(function, item) for item in items), 4 * threads):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)
