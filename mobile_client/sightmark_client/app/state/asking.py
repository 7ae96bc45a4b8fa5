"""Answering the photos that wait. A new photo is saved first and then takes the same way, so none is ever lost."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum

from sightmark.errors import MismatchError, NotFoundError, TooLittleDetailError
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_client import Answer, Arrival, Client, ServerError, UnreachableError
from sightmark_client.app.devices.device import Source
from sightmark_client.app.state import wording
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say
from sightmark_client.orientations import QUARTER_TURNS

CANDIDATES = 3
RETRY_SECONDS = (10, 120)  # At first, and at most: the pause doubles while there is no answer.


class Stage(Enum):
    """The key of what to say, and about how far along it is."""

    OPENING = ("stage_opening", 0.1)
    PREPARING = ("stage_preparing", 0.25)
    LOOKING = ("stage_looking", 0.5)
    SENDING = ("stage_sending", 0.85)


@dataclass(eq=False)
class Asking:
    """`stages` holds the sightings that are being worked on."""

    _client: Client
    _server: str
    _preferences: Preferences
    _journal: Journal
    _workers: Workers
    _finished: Callable[[str], None]
    _jobs: dict[str, Job] = field(default_factory=dict)
    _round: list[str] = field(default_factory=list)  # What is left of one pass over the queue.
    _next_round: float = 0
    _pause: float = RETRY_SECONDS[0]
    stages: dict[str, Stage] = field(default_factory=dict)

    def ask(self, sighting_id: str, ready: Arrival | None = None) -> None:
        """`ready` saves arriving again, if it is for the right city or position."""
        sighting = self._journal.get(sighting_id)
        if sighting is None or sighting.status is not Status.WAITING or sighting_id in self._jobs:
            return
        if not self._preferences.use_position:  # It may have been turned off since the photo was taken.
            sighting = replace(sighting, position=None, accuracy=None)
            if sighting.city is None:
                self._journal.update(sighting_id, status=Status.NEEDS_CITY, problem="")
                return
        self.stages[sighting_id] = Stage.PREPARING
        self._jobs[sighting_id] = self._workers.start(
            lambda job: self._search(job, sighting, ready),
            lambda found: self._answered(sighting_id, *found),
            lambda error: self._failed(sighting_id, error),
        )

    def cancel(self, sighting_id: str) -> None:
        if job := self._jobs.pop(sighting_id, None):
            job.cancel()
        self.stages.pop(sighting_id, None)

    def retry_now(self) -> None:
        self._pause, self._next_round = RETRY_SECONDS[0], 0.0

    def tick(self) -> None:
        if self._jobs:
            return
        if not self._round and time.monotonic() >= self._next_round:
            self._round = [sighting.id for sighting in self._journal.waiting]
        if self._round:
            self.ask(self._round.pop(0))

    def _search(self, job: Job, sighting: Sighting, ready: Arrival | None) -> tuple[str, Answer]:
        """The answer, after the name of the city that it comes from."""
        where = sighting.city or (sighting.position and sighting.position.rounded())
        if ready is None or (ready.position or ready.city) != where:
            ready = self._client.arrive(sighting.city) if sighting.city else self._client.arrive(at=sighting.position)
            if not ready.online:
                raise UnreachableError("the city came from the cache")
        job.report(lambda: self.stages.update({sighting.id: Stage.LOOKING}))
        rotate = sighting.source is Source.GALLERY  # The other orientations are sent only if the first is not known.
        answer = self._client.search(
            self._journal.photo_path(sighting.id),
            ready,
            at=sighting.position,
            accuracy=sighting.accuracy,
            budget=DEFAULT_BYTES * (len(QUARTER_TURNS) if rotate else 1),
            rotate=rotate,
            top=1,
            candidates=CANDIDATES,
            on_send=lambda size: job.report(lambda: self._sending(sighting.id, size)),
        )
        names = {city.id: city.name for city in (ready.details, *ready.around)}
        return names.get(answer.city, answer.city), answer

    def _sending(self, sighting_id: str, size: int) -> None:
        self.stages[sighting_id] = Stage.SENDING
        if sighting := self._journal.get(sighting_id):
            self._journal.update(sighting_id, bytes_sent=sighting.bytes_sent + size)

    def _answered(self, sighting_id: str, city_name: str, answer: Answer) -> None:
        self.cancel(sighting_id)
        self._pause = RETRY_SECONDS[0]
        where = {"server": self._server, "city": answer.city, "city_name": city_name}
        self._journal.update(sighting_id, status=Status.ANSWERED, problem="", answer=answer, **where)
        self._finished(sighting_id)

    def _failed(self, sighting_id: str, error: Exception) -> None:
        self.cancel(sighting_id)
        if isinstance(error, ServerError | MismatchError):
            if isinstance(error, UnreachableError):
                self._round.clear()
            self._next_round = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, RETRY_SECONDS[1])
            self._journal.update(sighting_id, problem=wording.problem(error))
            return
        if isinstance(error, NotFoundError):
            problem = say("no_guide_for_photo")
            self._journal.update(sighting_id, status=Status.NEEDS_CITY, problem=problem, city=None, city_name="")
        else:
            status = Status.NO_DETAIL if isinstance(error, TooLittleDetailError) else Status.FAILED
            self._journal.update(sighting_id, status=status, problem=wording.problem(error))
        self._finished(sighting_id)
