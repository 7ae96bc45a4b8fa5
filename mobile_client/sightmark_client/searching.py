"""Asking about one photo within its byte budget, in one orientation or in all four, and in each vocabulary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sightmark.answer import Answer, Match
from sightmark.errors import MismatchError, NotFoundError
from sightmark.photos import Photo
from sightmark.signature.limits import MIN_BYTES
from sightmark.signing import sign
from sightmark_client.arrivals import Arrival, Arrivals
from sightmark_client.budget import Budget
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import UnavailableError
from sightmark_client.records import City

DEFAULT_TOP = 5
QUARTER_TURNS = (0, 1, 3, 2)  # Likeliest first: hardly any photo is upside down.


@dataclass(frozen=True)
class SearchOptions:
    budget: int
    top: int
    candidates: int
    rotate: bool
    on_send: Callable[[int], None] | None


def sign_for(arrival: Arrival, photo: Photo, budget: int) -> bytes:
    return sign(photo, arrival.vocabulary, arrival.word_list, budget=budget, model=arrival.model)


class Search:
    """One photo's way to its answer."""

    def __init__(self, connection: Connection, arrivals: Arrivals, arrival: Arrival, options: SearchOptions) -> None:
        self._connection = connection
        self._arrivals = arrivals
        self._arrival = arrival
        self._turns = QUARTER_TURNS if options.rotate else QUARTER_TURNS[:1]
        self._budget = Budget(options.budget, parts=len(self._turns), on_spend=options.on_send)
        # The server's defaults need not be sent.
        self._params: dict[str, Any] = {"top": options.top} if options.top != DEFAULT_TOP else {}
        if options.candidates:
            self._params["candidates"] = options.candidates

    def run(self, photo: Photo) -> Answer:
        """The most confident name of the first orientation that has one; if none has, the first answer."""
        answers: list[Answer] = []
        for tried, turns in enumerate(self._turns):
            if answers and (any(answer.match for answer in answers) or self._share(tried) < MIN_BYTES):
                break
            answers += (_turned_back(each, turns) for each in self._ask(photo.turned(turns) if turns else photo, tried))
        best = max(answers, key=lambda answer: answer.match.confidence if answer.match else 0)
        return replace(best, bytes=self._budget.spent)

    def _share(self, tried: int) -> int:
        return self._budget.left // (len(self._turns) - tried)

    def _ask(self, photo: Photo, tried: int) -> list[Answer]:
        share, spent = self._share(tried), self._budget.spent
        try:
            return self._ask_each_group(photo, share)
        except (MismatchError, NotFoundError):  # A city has another vocabulary or model by now, or is gone.
            if self._arrival.position:
                self._arrivals.fetch_at(self._arrival.position)
            else:
                self._arrivals.fetch(self._arrival.city)
            # A signature squeezed into what is left over would be "not known" for no fault of the photo.
            if self._share(tried) < max(MIN_BYTES, share // 2):
                self._budget.limit += self._budget.spent - spent
            return self._ask_each_group(photo, self._share(tried))

    def _ask_each_group(self, photo: Photo, share: int) -> list[Answer]:
        groups = self._arrivals.groups(self._arrival)[: max(1, share // MIN_BYTES)]
        answers: list[Answer] = []
        for group in groups:
            if answers and self._budget.left < share // len(groups):  # A body had to be sent twice.
                break
            answers.append(self._send(photo, group, share // len(groups)))
        return answers

    def _send(self, photo: Photo, group: list[City], size: int) -> Answer:
        arrival = self._arrivals.fresh(group[0].id)
        path = api_path("cities", arrival.city, "search")
        params = self._params | ({"also": [city.id for city in group[1:]]} if group[1:] else {})
        try:
            reply = self._connection.post_within(self._budget, path, sign_for(arrival, photo, size), params=params)
        except UnavailableError:
            self._arrivals.doubt(arrival)  # The next search then tests the link with a request that has no body.
            raise
        self._arrivals.note_answer(arrival, reply.headers)
        answer = reply.parse(Answer)
        self._params.setdefault("follows", answer.query)  # The server logs all tries as one query.
        return answer


def _turned_back(answer: Answer, turns: int) -> Answer:
    """Give regions in the frame of the photo as it came, undoing quarter turns to the left."""

    def back(match: Match) -> Match:
        if match.region is None:
            return match
        left, top, right, bottom = match.region
        for _ in range(turns):
            left, top, right, bottom = round(1 - bottom, 4), left, round(1 - top, 4), right
        return replace(match, region=(left, top, right, bottom))

    return replace(answer, match=answer.match and back(answer.match), candidates=tuple(map(back, answer.candidates)))
