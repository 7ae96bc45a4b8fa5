"""One photo, from being taken to being answered."""

from dataclasses import dataclass
from enum import StrEnum

from sightmark.geo import Position
from sightmark_client import Answer, Landmark, Match
from sightmark_client.app.devices.device import Source

WORTH_A_GUESS = 0.1  # Below this confidence, a photo that is not known gets no suggestion.


class Status(StrEnum):
    NEEDS_CITY = "needs city"  # The user has yet to say where to search.
    WAITING = "waiting"  # In the queue, or being answered.
    ANSWERED = "answered"
    NO_DETAIL = "no detail"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    """The user's word on an answer. `landmark` is the one that they called right, if any."""

    right: bool
    landmark: str | None = None
    sent: bool = False


@dataclass(frozen=True)
class Sighting:
    id: str
    taken_at: float
    source: Source
    photo_bytes: int  # The size of the original file.
    position: Position | None  # Where it was taken, exactly. It stays on the device.
    city: str | None  # None: all the cities that cover `position`.
    city_name: str
    status: Status
    problem: str = ""
    bytes_sent: int = 0  # Over all attempts.
    server: str = ""  # The one that answered.
    answer: Answer | None = None
    landmarks: tuple[Landmark, ...] = ()  # Details, as they have been loaded.
    verdict: Verdict | None = None
    languages: tuple[str, ...] = ()  # The user's, when `landmarks` were loaded.
    accuracy: float | None = None  # Of `position` when the photo was taken, in metres.

    @property
    def match(self) -> Match | None:
        """The landmark that the user chose, or else the one that the server named."""
        chosen = self.verdict.landmark if self.verdict else None
        return self.option(chosen) or (self.answer.match if self.answer else None)

    @property
    def options(self) -> tuple[Match, ...]:
        """The match and the other candidates, best first."""
        if self.answer is None:
            return ()
        if self.answer.match:
            return (self.answer.match, *self.answer.candidates)
        return tuple(candidate for candidate in self.answer.candidates if candidate.confidence >= WORTH_A_GUESS)

    def option(self, landmark: str | None) -> Match | None:
        return next((option for option in self.options if option.landmark == landmark), None)

    def details_of(self, match: Match) -> Landmark | None:
        return next((landmark for landmark in self.landmarks if landmark.id == match.landmark), None)
