"""A download that the user watches, and may stop and go on with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from sightmark_client.app.state import wording
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.ranges import Progress

T = TypeVar("T")


@dataclass(eq=False)
class Transfer:
    """`size` is what there was to fetch at first, so that the bar goes on from where it stood."""

    _workers: Workers
    size: int
    _job: Job | None = None
    fraction: float = 0
    problem: str = ""

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(self, fetch: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        def work(job: Job) -> T:
            return fetch(lambda so_far, total: job.report(partial(self._advanced, total - so_far)))

        def finished(result: T) -> None:
            self._job = None
            done(result)

        if self._job is None:
            self.problem, self._job = "", self._workers.start(work, finished, self._failed)

    def stop(self) -> None:
        """What has arrived is kept."""
        if self._job:
            self._job.cancel()
        self._job = None

    def _advanced(self, left: int) -> None:
        self.fraction = max(self.fraction, 1 - left / max(self.size, 1))

    def _failed(self, error: Exception) -> None:
        self._job, self.problem = None, wording.problem(error)
