"""One photo, from being taken to being answered."""

from dataclasses import dataclass
from enum import StrEnum

from sightmark.answer import Region
from sightmark.geo import Position
from sightmark_client import Answer, Landmark, Match
from sightmark_client.app.devices.device import Source

WORTH_A_GUESS = 0.1  # Below this confidence, a candidate is not suggested.


class Status(StrEnum):
    NEEDS_CITY = "needs city"  # The user has yet to say where to search.
    WAITING = "waiting"  # In the queue, or being answered. If it has an answer, that is a pack's, and unsure.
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
    """Stored as JSON, so a new field needs a default."""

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
    crop: Region | None = None  # The part that is searched.
    is_new: bool = False  # It left the queue while the user was elsewhere, and has not been opened since.
    offered: bool = False  # The photo itself was sent to the operator.

    @property
    def answered_in(self) -> str:
        """The city whose landmarks the answer speaks of."""
        return self.answer.city if self.answer else self.city or ""

    @property
    def named(self) -> Match | None:
        """What the search named, whatever the user thinks of it."""
        return self.answer.match if self.answer else None

    @property
    def overruled(self) -> bool:
        return self.verdict is not None and not self.verdict.right

    @property
    def match(self) -> Match | None:
        """What the search named, unless the user has called it wrong."""
        return None if self.overruled else self.named

    @property
    def landmark(self) -> Landmark | None:
        """What the photo shows: the user's choice, or else the match."""
        chosen = self.verdict.landmark if self.verdict else None
        landmark = chosen or (self.match.landmark if self.match else None)
        return self.described(landmark) if landmark else None

    @property
    def guesses(self) -> tuple[Match, ...]:
        """Candidates that are worth a look, best first."""
        return tuple(each for each in self.answer.candidates if each.confidence >= WORTH_A_GUESS) if self.answer else ()

    def candidate(self, landmark: str) -> Match | None:
        matches = (self.answer.match, *self.answer.candidates) if self.answer else ()
        return next((match for match in matches if match and match.landmark == landmark), None)

    def details_of(self, landmark: str) -> Landmark | None:
        return next((details for details in self.landmarks if details.id == landmark), None)

    def described(self, landmark: str) -> Landmark:
        """Until its details are loaded, with what the answer says of it."""
        match = self.candidate(landmark)
        brief = Landmark(landmark, match.name, position=match.position) if match else Landmark(landmark, landmark)
        return self.details_of(landmark) or brief
