"""Answering the photos that wait. A new photo is saved first and then takes the same way, so none is ever lost.

A pack is asked first. If it is unsure, its guesses stand until the server has answered.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from sightmark.errors import FormatError, MismatchError, NotFoundError, TooLittleDetailError
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_client import Answer, Arrival, City, Client, ServerError, UnreachableError
from sightmark_client.app.devices.device import Source
from sightmark_client.app.state import wording
from sightmark_client.app.state.cropping import searched_part, within
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say
from sightmark_client.client import Where
from sightmark_client.orientations import QUARTER_TURNS

CANDIDATES = 3
RETRY_SECONDS = (10, 120)  # At first, and at most: the pause doubles while there is no answer.
SUSPENSE_SECONDS = 2  # A pack's guesses are held back so long, lest they only flash by before the server's answer.


class Stage(Enum):
    """The key of what to say, and about how far along it is."""

    OPENING = ("stage_opening", 0.1)
    PREPARING = ("stage_preparing", 0.25)
    LOOKING = ("stage_looking", 0.5)
    SENDING = ("stage_sending", 0.85)


class Found(NamedTuple):
    answer: Answer
    city_name: str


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
    _guesses_from: dict[str, float] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)

    def stage_of(self, sighting_id: str) -> Stage | None:
        """None also when there are a pack's guesses to show instead."""
        sighting = self._journal.get(sighting_id)
        guessed = sighting and sighting.answer and time.monotonic() >= self._guesses_from.get(sighting_id, 0)
        return None if guessed else self.stages.get(sighting_id)

    def ask(self, sighting_id: str, ready: Arrival | None = None, *, server_first: bool = False) -> None:
        """`ready` saves arriving again, if it is for the right city or position."""
        sighting = self._journal.get(sighting_id)
        if sighting is None or sighting.status is not Status.WAITING or sighting_id in self._jobs:
            return
        if not self._preferences.use_position:  # It may have been turned off since the photo was taken.
            sighting = replace(sighting, position=None, accuracy=None)
            if sighting.city is None:
                self._journal.update(sighting_id, status=Status.NEEDS_CITY, problem="", answer=None)
                return
        self.stages[sighting_id] = Stage.PREPARING
        self._jobs[sighting_id] = self._workers.start(
            lambda job: self._search(job, sighting, ready, use_pack=not (server_first or sighting.answer)),
            lambda found: self._answered(sighting_id, found),
            lambda error: self._failed(sighting_id, error),
        )

    def cancel(self, sighting_id: str) -> None:
        if job := self._jobs.pop(sighting_id, None):
            job.cancel()
        self.stages.pop(sighting_id, None)
        self._guesses_from.pop(sighting_id, None)

    def retry_now(self) -> None:
        self._pause, self._next_round = RETRY_SECONDS[0], 0.0

    def tick(self) -> None:
        if self._jobs:
            return
        if not self._round and time.monotonic() >= self._next_round:
            # A round ends when the server is out of reach, so those go first that a pack may yet answer.
            self._round = [each.id for each in sorted(self._journal.waiting, key=lambda each: each.answer is not None)]
        if self._round:
            self.ask(self._round.pop(0))

    def _search(self, job: Job, sighting: Sighting, ready: Arrival | None, *, use_pack: bool) -> Found:
        photo, part = searched_part(self._journal, sighting)
        rotate = sighting.source is Source.GALLERY  # The other orientations are sent only if the first is not known.

        def search(where: Where, **options: Any) -> Answer:
            job.report(lambda: self.stages.update({sighting.id: Stage.LOOKING}))
            options |= {"at": sighting.position, "accuracy": sighting.accuracy, "rotate": rotate}
            answer = self._client.search(photo, where, top=1, candidates=CANDIDATES, **options)
            return answer.with_regions(partial(within, part))

        if use_pack and self._client.packs():
            with suppress(NotFoundError, FormatError):  # No pack is for this place, or it is damaged.
                answer = search(sighting.city, offline=True)
                found = _found(answer, [pack.city for pack in self._client.packs()])
                if answer.match:
                    return found
                job.report(partial(self._unsure, sighting.id, found))

        where = sighting.city or (sighting.position and sighting.position.rounded())
        if ready is None or (ready.position or ready.city) != where:
            ready = self._client.arrive(sighting.city) if sighting.city else self._client.arrive(at=sighting.position)
            if not ready.online:
                raise UnreachableError("the city came from the cache")
        answer = search(
            ready,
            budget=DEFAULT_BYTES * (len(QUARTER_TURNS) if rotate else 1),
            on_send=lambda size: job.report(lambda: self._sending(sighting.id, size)),
        )
        return _found(answer, [ready.details, *ready.around])

    def _unsure(self, sighting_id: str, found: Found) -> None:
        self._guesses_from[sighting_id] = time.monotonic() + SUSPENSE_SECONDS
        self._journal.update(sighting_id, server=self._server, **found._asdict())

    def _sending(self, sighting_id: str, size: int) -> None:
        self.stages[sighting_id] = Stage.SENDING
        if sighting := self._journal.get(sighting_id):
            self._journal.update(sighting_id, bytes_sent=sighting.bytes_sent + size)

    def _answered(self, sighting_id: str, found: Found) -> None:
        self.cancel(sighting_id)
        self._pause = RETRY_SECONDS[0]
        settled = {"status": Status.ANSWERED, "problem": "", "server": self._server, "landmarks": ()}
        self._journal.update(sighting_id, **settled, **found._asdict())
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
            nowhere = {"city": None, "city_name": "", "answer": None}
            self._journal.update(sighting_id, status=Status.NEEDS_CITY, problem=say("no_guide_for_photo"), **nowhere)
        else:
            status = Status.NO_DETAIL if isinstance(error, TooLittleDetailError) else Status.FAILED
            self._journal.update(sighting_id, status=status, problem=wording.problem(error), answer=None)
        self._finished(sighting_id)


def _found(answer: Answer, cities: list[City]) -> Found:
    return Found(answer, next((city.name for city in cities if city.id == answer.city), answer.city))
