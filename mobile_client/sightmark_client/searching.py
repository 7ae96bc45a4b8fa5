"""Asking about one photo within its byte budget, in one orientation or in all four."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sightmark.errors import MismatchError
from sightmark.photos import Photo
from sightmark.signature_limits import MIN_BYTES
from sightmark.signing import sign
from sightmark_client.arrivals import Arrival, Arrivals
from sightmark_client.budget import Budget
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import UnavailableError
from sightmark_client.records import Answer, Match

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
        self._params = {"top": options.top} if options.top != DEFAULT_TOP else {}
        if options.candidates:
            self._params["candidates"] = options.candidates

    def run(self, photo: Photo) -> Answer:
        """The first orientation that is named wins; if none is, the one with the best reference photo."""
        answers: list[Answer] = []
        for tried, turns in enumerate(self._turns):
            if answers and (answers[-1].match or self._share(tried) < MIN_BYTES):
                break
            answers.append(_turned_back(self._ask(photo.turned(turns) if turns else photo, tried), turns))
        return replace(max(answers, key=_merit), bytes=self._budget.spent)

    def _share(self, tried: int) -> int:
        return self._budget.left // (len(self._turns) - tried)

    def _ask(self, photo: Photo, tried: int) -> Answer:
        share, spent = self._share(tried), self._budget.spent
        try:
            return self._send(photo, share)
        except MismatchError:  # The city changed its vocabulary or model since the server last vouched for them.
            self._arrivals.fetch(self._arrival.city)
            # A signature squeezed into what is left over would be "not known" for no fault of the photo.
            if self._share(tried) < max(MIN_BYTES, share // 2):
                self._budget.limit += self._budget.spent - spent
            return self._send(photo, self._share(tried))

    def _send(self, photo: Photo, size: int) -> Answer:
        arrival = self._arrivals.fresh(self._arrival)
        path = api_path("cities", arrival.city, "search")
        try:
            reply = self._connection.post_within(
                self._budget, path, sign_for(arrival, photo, size), params=self._params
            )
        except UnavailableError:
            self._arrivals.doubt(arrival)  # The next search then tests the link with a request that has no body.
            raise
        self._arrivals.note_list(arrival, reply.headers.get("Sightmark-List"))
        return reply.parse(Answer.from_dict)


def _merit(answer: Answer) -> tuple[bool, float]:
    return answer.match is not None, max((reference.score for reference in answer.references), default=0.0)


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
