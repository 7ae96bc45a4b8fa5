"""Slow work runs on threads. Whatever comes of it is handed back to the UI thread, so the state needs no locks."""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable
from typing import TypeVar

from sightmark.errors import SightmarkError

T = TypeVar("T")

log = logging.getLogger(__name__)


class CancelledError(Exception):
    """Unwinds a cancelled job's thread."""


class Job:
    """Nothing is heard of a job once it is cancelled."""

    def __init__(self, workers: "Workers") -> None:
        self._workers = workers
        self._cancelled = False

    @property
    def cancelled(self) -> bool:
        return self._cancelled or self._workers.closed

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        """Called by the work wherever it can stop."""
        if self.cancelled:
            raise CancelledError

    def report(self, callback: Callable[[], object]) -> None:
        """Called by the work, to have `callback` run on the UI thread."""
        self.check()
        self._workers.post(lambda: None if self.cancelled else callback())


class Workers:
    def __init__(self) -> None:
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self.closed = False

    def start(
        self, work: Callable[[Job], T], done: Callable[[T], object], failed: Callable[[Exception], object]
    ) -> Job:
        """No job waits for another, not even for a cancelled one that hangs."""
        job = Job(self)

        def outcome() -> Callable[[], object]:
            try:
                result = work(job)
            except CancelledError:
                raise
            except Exception as error:
                if not isinstance(error, SightmarkError | OSError) and not job.cancelled:
                    log.exception("background work failed")
                failure = error
                return lambda: failed(failure)
            return lambda: done(result)

        def run() -> None:
            with contextlib.suppress(CancelledError):
                job.check()
                job.report(outcome())

        threading.Thread(target=run, daemon=True).start()
        return job

    def post(self, callback: Callable[[], object]) -> None:
        """From any thread."""
        self._inbox.put(callback)

    def deliver(self) -> None:
        """On the UI thread."""
        while not self._inbox.empty():
            self._inbox.get()()

    def close(self) -> None:
        self.closed = True
