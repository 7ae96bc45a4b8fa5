"""What the service takes and returns: plain values, with no tie to SQL or HTTP."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar

from sightmark.geo import Position
from sightmark.scheme_names import Measure, SchemeName

T = TypeVar("T")
Progress: TypeAlias = Callable[[int, int], None]
"""Called with the work done so far and the total."""
Failed: TypeAlias = Literal["missed", "wrong"]
"""A query that got no name, or one whose name a visitor marked wrong."""


@dataclass(frozen=True)
class Page(Generic[T]):
    """Part of a listing. Pass `next` as `after` for the following part; it is None on the last."""

    items: list[T]
    next: str | None


@dataclass(frozen=True)
class City:
    id: str
    name: str
    centre: Position | None
    radius_km: float
    scheme: SchemeName
    measure: Measure
    landmarks: int
    photos: int
    vocabulary: str  # its id; cities that share one can be searched with the same signature
    language: str | None  # of its landmarks' default text
    takes_offers: bool  # of visitors' photos


@dataclass(frozen=True)
class EditedCity(City):
    warnings: list[str]

    def __eq__(self, other: object) -> bool:
        """The same city as any other record of it."""
        return isinstance(other, City) and vars(other).items() <= vars(self).items()

    __hash__ = City.__hash__


class CityFields(TypedDict, total=False):
    """Fields to set. Without a centre of its own, a city takes one from its landmarks."""

    name: str
    centre: Position | None
    language: str | None
    takes_offers: bool


@dataclass(frozen=True)
class Landmark:
    id: str
    name: str
    description: str
    link: str | None
    position: Position | None
    photos: int
    cover: str | None  # the photo that the operator chose, or else its first; never a hidden one
    cover_chosen: bool
    name_language: str | None  # None where the city does not state its language
    description_language: str | None
    names: dict[str, str]  # all translations, by language tag
    descriptions: dict[str, str]


class LandmarkFields(TypedDict, total=False):
    """Fields to set. Without a position of its own, a landmark takes one from its photos."""

    name: str
    description: str
    names: Mapping[str, str | None]  # by language: an empty one is removed, and those left out stay
    descriptions: Mapping[str, str | None]
    link: str | None
    position: Position | None
    cover: str | None


@dataclass(frozen=True)
class StoredPhoto:
    id: str
    landmark: str | None  # None for a background photo
    name: str  # of the file that it came from
    digest: str
    keypoints: int
    hidden: bool = False  # from visitors
    landmark_name: str | None = None


class Standing(StrEnum):
    """How a photo, under a given landmark, stands with a city."""

    NEW = "new"
    PRESENT = "present"
    REMOVED = "removed"  # deleted, or moved to another landmark, since it was imported
    LANDMARK_REMOVED = "landmark_removed"


@dataclass(frozen=True)
class Outcome:
    """What came of offering a photo to a city. It was added if its standing was NEW."""

    standing: Standing
    photo: StoredPhoto | None  # None if it stays removed
    also_under: tuple[str | None, ...] = ()  # the other landmarks that hold the same bytes; None is the background


class KnownPhoto(NamedTuple):
    """A photo that a city has under a label or, with no id, one that the operator removed from there."""

    id: str | None
    landmark: str | None
    digest: str
    fingerprint: bytes | None
    name: str = ""
    position: Position | None = None


@dataclass(frozen=True)
class Holdings:
    """What an import compares a folder with."""

    photos: list[KnownPhoto]
    folders: dict[str, str]  # the name of each landmark's folder, by id
    deleted: dict[str, str]  # the same of those that were deleted


@dataclass(frozen=True)
class ServedList:
    """A city's word list, and what else a client must know on arrival."""

    city: str
    city_name: str
    id: str
    data: bytes
    model_id: str | None


@dataclass(frozen=True)
class InstalledModel:
    id: str
    bytes: int


@dataclass(frozen=True)
class LoggedQuery:
    id: str
    time: datetime
    bytes: int
    landmark: str | None
    confidence: float | None
    right: bool | None  # None without feedback
    true_landmark: str | None
    guess: str | None  # the likeliest landmark, where none was named
    guess_confidence: float | None
    position: Position | None  # to about a kilometre
    landmark_name: str | None  # these three are today's; None if the landmark has been deleted
    true_landmark_name: str | None
    guess_name: str | None


@dataclass(frozen=True)
class OfferedPhoto:
    """A visitor's photo that waits for the operator."""

    id: str
    time: datetime
    name: str  # what the visitor says it shows; may be empty
    landmark: str | None  # the one of that name or, with no name, the one in the visitor's feedback
    guess: str | None  # the log's answer, or its best guess if that was a fair one
    position: Position | None  # the log's
    landmark_name: str | None
    guess_name: str | None


@dataclass(frozen=True)
class Named:
    """A landmark, under today's name."""

    id: str
    name: str


@dataclass(frozen=True)
class Demand(Named):
    photos: int
    asked: int  # it was the answer and not marked wrong, or the visitor said it was this
    reported: int  # of those, the ones that were missed or named wrongly
    nearly: int  # further misses, of which it was a fair guess without a rival


@dataclass(frozen=True)
class Confusion:
    landmarks: tuple[Named, Named]
    corrected: int  # one was the answer, and the visitor said the other
    undecided: int  # misses of which both were fair guesses


@dataclass(frozen=True)
class Misses:
    queries: int
    missed: int
    wrong: int  # named, and marked wrong
    most_asked: list[Demand]
    need_photos: list[Demand]
    confused: list[Confusion]


@dataclass(frozen=True)
class MissGroup:
    """Queries that were missed or marked wrong, and resemble one another."""

    missed: int
    wrong: int
    last: datetime
    position: Position | None  # the most frequent, to about a kilometre
    guess: Named | None  # the likeliest, of all that were not marked wrong
    guess_confidence: float | None  # its mean over the group
    mistaken_for: Named | None  # the most frequent of its wrong answers
    said: Named | None  # what visitors most often said it was
    said_by: int
    now_named: Named | None  # the answer that its most typical query would get today, unless that was marked wrong
    offers: list[str]  # the ids of its photos that wait
    queries: list[str]  # the most typical first


@dataclass(frozen=True)
class Statistics:
    """Counts over the queries that a city's log holds."""

    queries: int
    named: int
    right: int
    wrong: int


@dataclass(frozen=True)
class BoostReport:
    published: bool  # False when the old list was kept
    list_id: str
    words: int
    score_before: float
    score_after: float
    held_back: int
    examples: int  # the operator's
    logged: int  # from the server's log


@dataclass(frozen=True)
class PastBoost(BoostReport):
    time: datetime  # when it ended


@dataclass(frozen=True)
class Boosting:
    running: bool  # one that an operator asked for, in any process
    last: PastBoost | None
