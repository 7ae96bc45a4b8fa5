"""Threads for work that would block the event loop. Each kind has its own, so that none waits behind another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from starlette.exceptions import HTTPException

P = ParamSpec("P")
T = TypeVar("T")


class Executor:
    """A pool of threads that takes work in order of arrival, with a limited number of slots in its queue."""

    def __init__(self, name: str, *, threads: int, slots: int) -> None:
        self._name = name
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._free = slots

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Refuses at once when the queue is full."""
        if not self._free:
            raise HTTPException(503, f"too many {self._name} are waiting; try again shortly", {"Retry-After": "1"})
        self._free -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, partial(work, *args, **kwargs))
        finally:
            self._free += 1

    def close(self) -> None:
        """Finish the work that has begun, and drop the rest."""
        self._pool.shutdown(cancel_futures=True)
