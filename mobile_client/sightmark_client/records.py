"""What a server says besides answers."""

import math
import re
import unicodedata
from dataclasses import dataclass

from sightmark.geo import Position
from sightmark.positioning import is_in_reach

CITY_OR_POSITION = "a city or a position"
CITIES_SHOWN = 5  # In a message.


@dataclass(frozen=True)
class City:
    id: str
    name: str
    centre: Position | None
    radius_km: float
    landmarks: int
    vocabulary: str = ""  # Its id. Cities that share one can be searched with the same signature.
    takes_offers: bool = False  # Whether `offer_photo` is open to visitors.

    def is_named(self, name: str) -> bool:
        return folded(self.name) == folded(name.strip())

    def km_from(self, position: Position) -> float:
        """The distance to the centre; infinite for a city that has none."""
        return position.km_to(self.centre) if self.centre else math.inf

    def covers(self, position: Position) -> bool:
        return self.km_from(position) <= self.radius_km

    def reaches(self, position: Position) -> bool:
        return is_in_reach(position, self.centre, self.radius_km)


@dataclass(frozen=True)
class Landmark:
    id: str
    name: str
    description: str = ""
    link: str = ""
    position: Position | None = None
    cover: str = ""  # A photo to show it by, if it has one that is not hidden.
    name_language: str | None = None  # A BCP 47 tag, where the server knows it.
    description_language: str | None = None


@dataclass(frozen=True)
class ModelOffer:
    """The learned model that a server offers: the SHA-256 and the size of its file."""

    id: str
    bytes: int

    def __post_init__(self) -> None:
        checked_model_id(self.id)


@dataclass(frozen=True)
class PackOffer:
    """A city's pack on the server."""

    bytes: int  # Still to be fetched; 0 if the stored one is the newest.
    size: int  # Of all of it.
    landmarks: int
    district: bool  # The city is too large, and this is the part around a position.


def folded(name: str) -> str:
    """As on the server, case and the way that accents are encoded do not tell cities apart."""
    return unicodedata.normalize("NFC", name).casefold()


def listed(cities: list[City]) -> str:
    return ", ".join(repr(city.id) for city in cities[:CITIES_SHOWN]) + " and more" * (len(cities) > CITIES_SHOWN)


def checked_model_id(model_id: str) -> str:
    """A model's id names a file in the cache, so it must be a SHA-256 and nothing else."""
    if not re.fullmatch(r"[0-9a-f]{64}", model_id):
        raise ValueError("a model's id is a SHA-256")
    return model_id
