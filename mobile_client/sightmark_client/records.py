"""What a server says besides answers, and the reading of JSON into any such frozen dataclass."""

import math
import re
from dataclasses import MISSING, dataclass, fields, is_dataclass
from enum import Enum
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from sightmark.geo import Position
from sightmark.positioning import is_in_reach

T = TypeVar("T")


@dataclass(frozen=True)
class City:
    id: str
    name: str
    centre: Position | None
    radius_km: float
    landmarks: int
    vocabulary: str = ""  # Its id. Cities that share one can be searched with the same signature.
    takes_offers: bool = False  # Whether `offer_photo` is open to visitors.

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


def checked_model_id(model_id: str) -> str:
    """A model's id names a file in the cache, so it must be a SHA-256 and nothing else."""
    if not re.fullmatch(r"[0-9a-f]{64}", model_id):
        raise ValueError("a model's id is a SHA-256")
    return model_id


def from_json(kind: type[T], data: object) -> T:
    """Checks every type, since JSON comes from outside. A field that is null or missing takes its default, if any."""
    return cast(T, _read(kind, data))


def _read(kind: Any, data: Any) -> object:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, UnionType):  # Always `X | None`.
        return None if data is None else _read(parts[0], data)
    if origin in (list, tuple) and isinstance(data, list):
        kinds = parts[:1] * len(data) if origin is list or ... in parts else parts
        return origin(_read(*pair) for pair in zip(kinds, data, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        given = [each for each in fields(kind) if data.get(each.name) is not None or each.default is MISSING]
        return kind(**{each.name: _read(each.type, data[each.name]) for each in given})
    if issubclass(kind, Enum) or type(data) is kind is not float:
        return kind(data)
    if kind in (int, float) and math.isfinite(data):
        return kind(data)
    raise TypeError(f"expected {kind}")
