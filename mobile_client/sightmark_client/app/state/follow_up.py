"""What follows an answer: the landmark's description, and the user's verdict on its way to the server."""

import contextlib
import time
from dataclasses import dataclass, field, replace

from sightmark.errors import ConflictError, NotFoundError
from sightmark_client import Client, Landmark
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.landmarks import Landmarks
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.workers import Job, Workers

RETRY_SECONDS = 30


@dataclass(eq=False)
class FollowUp:
    """A server takes one verdict for a query. So it is held while its sighting is open, and can be undone till then."""

    _client: Client
    _server: str
    _journal: Journal
    _landmarks: Landmarks
    _workers: Workers
    _under_way: set[tuple[str, str | None]] = field(default_factory=set)  # Sighting and landmark; query and None.
    _open: str | None = None
    _next_try: float = 0

    def describe(self, sighting: Sighting, landmark: str) -> None:
        """Load a landmark's details into the sighting, unless they are there in the user's present language."""
        task, languages = (sighting.id, landmark), self._landmarks.languages
        there = sighting.details_of(landmark) and sighting.languages == languages
        if sighting.server != self._server or there or task in self._under_way:
            return

        def loaded(details: Landmark) -> None:
            self._under_way.discard(task)
            if (
                (current := self._journal.get(sighting.id))
                and current.answer
                and current.answered_in == sighting.answered_in
            ):
                self._note(current, details, languages)

        self._under_way.add(task)
        self._workers.start(
            lambda _job: self._landmarks.details(sighting.answered_in, landmark),
            loaded,
            lambda _error: self._under_way.discard(task),
        )

    def note(self, sighting: Sighting, details: Landmark) -> None:
        """Details that the list has loaded."""
        self._note(sighting, details, self._landmarks.languages)

    def _note(self, sighting: Sighting, details: Landmark, languages: tuple[str, ...]) -> None:
        """Details in another language are dropped, but not those of the sighting's own landmark."""
        kept = (each for each in sighting.landmarks if sighting.languages == languages or each == sighting.landmark)
        landmarks = (*(each for each in kept if each.id != details.id), details)
        self._journal.update(sighting.id, landmarks=landmarks, languages=languages)

    def retry_now(self) -> None:
        self._next_try = 0.0

    def tick(self, open_sighting: str | None) -> None:
        if open_sighting == self._open and time.monotonic() < self._next_try:
            return
        self._open, self._next_try = open_sighting, time.monotonic() + RETRY_SECONDS
        for sighting in self._journal.sightings:
            if sighting.id != open_sighting:
                self.send_verdict(sighting)

    def send_verdict(self, sighting: Sighting) -> None:
        """A pack's answer has no query, so the verdict on it stays on the device."""
        answer, verdict = sighting.answer, sighting.verdict
        if not (answer and answer.query and verdict) or verdict.sent or sighting.server != self._server:
            return
        if (task := (answer.query, None)) in self._under_way:
            return

        def send(_job: Job) -> None:
            with contextlib.suppress(ConflictError, NotFoundError):  # The server has one, or has forgotten the query.
                self._client.feedback(answer.city, answer.query, right=verdict.right, landmark=verdict.landmark)

        def sent(_nothing: None) -> None:
            self._under_way.discard(task)
            if (current := self._journal.get(sighting.id)) and (current.answer, current.verdict) == (answer, verdict):
                self._journal.update(sighting.id, verdict=replace(verdict, sent=True))

        self._under_way.add(task)
        self._workers.start(send, sent, lambda _error: self._under_way.discard(task))
