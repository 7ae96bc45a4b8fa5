"""What follows an answer: the landmark's description, and the user's verdict, which waits for a connection."""

import contextlib
import time
from dataclasses import replace

from sightmark.errors import ConflictError, NotFoundError
from sightmark_client import Answer, Client, Landmark, Match
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.sighting import Sighting, Verdict
from sightmark_client.app.state.workers import Job, Workers

RETRY_SECONDS = 30


class FollowUp:
    def __init__(self, client: Client, server: str, journal: Journal, workers: Workers) -> None:
        self._client = client
        self._server = server
        self._journal = journal
        self._workers = workers
        self._under_way: set[tuple[str, str | None]] = set()  # Sighting and landmark; no landmark for a verdict.
        self._next_try = 0.0
        self.languages: tuple[str, ...] = ()

    def describe(self, sighting: Sighting, match: Match) -> None:
        """Load a landmark's details into the sighting, unless they are there in the user's present language."""
        task, languages = (sighting.id, match.landmark), self.languages
        there = sighting.details_of(match) and sighting.languages == languages
        if sighting.server != self._server or there or task in self._under_way:
            return

        def loaded(landmark: Landmark) -> None:
            self._under_way.discard(task)
            if (current := self._journal.get(sighting.id)) and current.answer:
                landmarks = (*(current.landmarks if current.languages == languages else ()), landmark)
                answer = _renamed(current.answer, landmark)
                self._journal.update(sighting.id, landmarks=landmarks, languages=languages, answer=answer)

        self._under_way.add(task)
        self._workers.start(
            lambda _job: self._client.landmark(sighting.city or "", match.landmark),
            loaded,
            lambda _error: self._under_way.discard(task),
        )

    def judge(self, sighting: Sighting, shown: Match, *, right: bool) -> None:
        """To call another candidate right is to call the answer wrong, and to say what it should have been."""
        if sighting.answer and sighting.verdict is None:
            # It is named even if it was the answer: the server logged its own, before the exact position had a say.
            verdict = Verdict(shown == sighting.answer.match, shown.landmark) if right else Verdict(False)
            self._journal.update(sighting.id, verdict=verdict)
            self.retry_now()

    def retry_now(self) -> None:
        self._next_try = 0.0

    def tick(self) -> None:
        if time.monotonic() < self._next_try:
            return
        self._next_try = time.monotonic() + RETRY_SECONDS
        for sighting in self._journal.sightings:
            if sighting.server == self._server and sighting.answer and sighting.verdict and not sighting.verdict.sent:
                self._send(sighting.id, sighting.answer, sighting.verdict)

    def _send(self, sighting_id: str, answer: Answer, verdict: Verdict) -> None:
        task = (sighting_id, None)
        if task in self._under_way:
            return

        def send(_job: Job) -> None:
            with contextlib.suppress(ConflictError, NotFoundError):  # The server has it, or has forgotten the query.
                self._client.feedback(answer.city, answer.query, right=verdict.right, landmark=verdict.landmark)

        def sent(_nothing: None) -> None:
            self._under_way.discard(task)
            self._journal.update(sighting_id, verdict=replace(verdict, sent=True))

        self._under_way.add(task)
        self._workers.start(send, sent, lambda _error: self._under_way.discard(task))


def _renamed(answer: Answer, landmark: Landmark) -> Answer:
    def named(match: Match) -> Match:
        return replace(match, name=landmark.name) if match.landmark == landmark.id else match

    return replace(answer, match=answer.match and named(answer.match), candidates=tuple(map(named, answer.candidates)))
