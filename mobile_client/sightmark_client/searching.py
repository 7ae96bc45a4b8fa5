"""Asking about one photo within its byte budget, in one orientation or in all four, and in each vocabulary."""

from dataclasses import replace
from typing import Any

from sightmark.answer import DEFAULT_TOP, Answer, winner_of
from sightmark.errors import MismatchError, NotFoundError
from sightmark.geo import Fix
from sightmark.photos import Photo
from sightmark.positioning import candidates_to_weigh, weighed
from sightmark.signature.limits import MIN_BYTES
from sightmark.signing import sign
from sightmark_client.arrivals import Arrival, Arrivals
from sightmark_client.budget import Budget
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import UnavailableError
from sightmark_client.orientations import orientations_of, surest
from sightmark_client.records import City


def sign_for(arrival: Arrival, photo: Photo, budget: int) -> bytes:
    return sign(photo, arrival.vocabulary, arrival.word_list, budget=budget, model=arrival.model)


def name_in(answer: Answer) -> str | None:
    return answer.match.landmark if answer.match else None


class Search:
    """One photo's way to its answer. Of its `fix`, only the rounded position is sent."""

    def __init__(
        self,
        connection: Connection,
        arrivals: Arrivals,
        arrival: Arrival,
        fix: Fix | None,
        budget: Budget,
        top: int,
        candidates: int,
    ) -> None:
        self._connection = connection
        self._arrivals = arrivals
        self._arrival = arrival
        self._fix = fix
        self._budget = budget
        self._candidates = candidates
        # The server's defaults need not be sent.
        self._params: dict[str, Any] = {"top": top} if top != DEFAULT_TOP else {}
        if candidates:
            self._params["candidates"] = candidates
        self.overruled = 0  # Answers in which the exact position gave another name than the server, or none.

    def run(self, photo: Photo) -> Answer:
        """The answer in the first orientation that gets a name; if none does, the upright one.

        A name that only the exact position gave may rest on chance matches, so a surer one is still looked for.
        """
        answers: list[Answer] = []
        for tried, (turned, turn_back) in enumerate(orientations_of(photo, self._budget.orientations)):
            if answers and self._budget.share(tried) < MIN_BYTES:
                break
            overruled = self.overruled
            answers.append(turn_back(winner_of(self._ask(turned, tried), candidates=self._candidates)))
            if answers[-1].match and self.overruled == overruled:
                break
        return replace(surest(answers), bytes=self._budget.spent)

    def send(self, signature: bytes, group: list[City], arrival: Arrival) -> Answer:
        """One request to the cities of `group`, with a signature that was made for `arrival`."""
        path = api_path("cities", arrival.city, "search")
        params = self._params | ({"also": [city.id for city in group[1:]]} if group[1:] else {})
        fix = self._fix
        if fix and any(self._arrivals.reaches(city, fix.position) for city in group):
            near = fix.position.rounded()
            params |= {"lat": near.lat, "lon": near.lon, "candidates": candidates_to_weigh(self._candidates)}
        try:
            reply = self._connection.post_within(self._budget, path, signature, params=params)
        except UnavailableError:
            self._arrivals.doubt(arrival)  # The next search then tests the link with a request that has no body.
            raise
        self._arrivals.note_answer(arrival, reply.headers)
        answer = reply.parse(Answer)
        self._params.setdefault("follows", answer.query)  # The server logs all tries as one query.
        exact = weighed(answer, fix, candidates=self._candidates) if fix else answer
        self.overruled += name_in(exact) != name_in(answer)
        return exact

    def _ask(self, photo: Photo, tried: int) -> list[Answer]:
        share, spent = self._budget.share(tried), self._budget.spent
        try:
            return self._ask_each_group(photo, share)
        except (MismatchError, NotFoundError):  # A city has another vocabulary or model by now, or is gone.
            if self._arrival.position:
                self._arrivals.fetch_at(self._arrival.position)
            else:
                self._arrivals.fetch(self._arrival.city)
            # A signature squeezed into what is left over would be "not known" for no fault of the photo.
            if self._budget.share(tried) < max(MIN_BYTES, share // 2):
                self._budget.limit += self._budget.spent - spent
            return self._ask_each_group(photo, self._budget.share(tried))

    def _ask_each_group(self, photo: Photo, share: int) -> list[Answer]:
        groups = self._arrivals.groups(self._arrival)[: max(1, share // MIN_BYTES)]
        answers: list[Answer] = []
        for group in groups:
            if answers and self._budget.left < share // len(groups):  # A body had to be sent twice.
                break
            arrival = self._arrivals.fresh(group[0].id)
            answers.append(self.send(sign_for(arrival, photo, share // len(groups)), group, arrival))
        return answers
