"""What a server says, as frozen dataclasses. `from_dict` checks every type, since the JSON comes from outside."""

import math
import re
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from sightmark.geo import Position

Json: TypeAlias = dict[str, Any]
Region: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True)
class City:
    id: str
    name: str
    centre: Position | None
    radius_km: float
    landmarks: int
    vocabulary: str = ""  # Its id. Cities that share one can be searched with the same signature.

    @classmethod
    def from_dict(cls, data: Json) -> "City":
        centre, radius_km = position_from(data["centre"]), _number(data["radius_km"])
        landmarks, vocabulary = int(_number(data["landmarks"])), _text(data.get("vocabulary", ""))
        return cls(_text(data["id"]), _text(data["name"]), centre, radius_km, landmarks, vocabulary)

    def km_from(self, position: Position) -> float:
        """The distance to the centre; infinite for a city that has none."""
        return position.km_to(self.centre) if self.centre else math.inf

    def covers(self, position: Position) -> bool:
        return self.km_from(position) <= self.radius_km


@dataclass(frozen=True)
class Landmark:
    id: str
    name: str
    description: str
    link: str
    position: Position | None
    cover: str = ""  # A photo to show it by, if it has one that is not hidden.

    @classmethod
    def from_dict(cls, data: Json) -> "Landmark":
        description, link = _text(data["description"] or ""), _text(data["link"] or "")
        position, cover = position_from(data["position"]), _text(data.get("cover") or "")
        return cls(_text(data["id"]), _text(data["name"]), description, link, position, cover)


@dataclass(frozen=True)
class Match:
    """A landmark that a photo may show.

    `photo` is its best reference photo. `region` is where it was recognised: left, top, right and bottom, as
    fractions of the width and height of the photo that was asked about.
    """

    landmark: str
    name: str
    confidence: float
    photo: str
    position: Position | None
    region: Region | None

    @classmethod
    def from_dict(cls, data: Json) -> "Match":
        region = None
        if data.get("region") is not None:
            left, top, right, bottom = map(_number, data["region"])
            region = (left, top, right, bottom)
        landmark, name, photo = _text(data["landmark"]), _text(data["name"]), _text(data["photo"])
        return cls(landmark, name, _number(data["confidence"]), photo, position_from(data.get("position")), region)


@dataclass(frozen=True)
class Reference:
    """A photo in the city's index. `landmark` is None for a background photo."""

    photo: str
    landmark: str | None
    score: float

    @classmethod
    def from_dict(cls, data: Json) -> "Reference":
        landmark = None if data["landmark"] is None else _text(data["landmark"])
        return cls(_text(data["photo"]), landmark, _number(data["score"]))


@dataclass(frozen=True)
class Answer:
    """`match` is None for "not known". `bytes` is the sum of all request bodies sent for the photo."""

    city: str
    query: str
    bytes: int
    match: Match | None
    references: tuple[Reference, ...]
    candidates: tuple[Match, ...] = ()

    @classmethod
    def from_dict(cls, data: Json) -> "Answer":
        return cls(
            _text(data["city"]),
            _text(data["query"]),
            int(_number(data["bytes"])),
            None if data["match"] is None else Match.from_dict(data["match"]),
            tuple(map(Reference.from_dict, data["references"])),
            tuple(map(Match.from_dict, data.get("candidates") or ())),
        )

    def to_dict(self) -> Json:
        """The answer in the shape of the HTTP API."""
        data = {
            "city": self.city,
            "query": self.query,
            "bytes": self.bytes,
            "match": self.match and asdict(self.match),
            "references": [dict(vars(reference)) for reference in self.references],
        }
        return data | {"candidates": list(map(asdict, self.candidates))} if self.candidates else data


@dataclass(frozen=True)
class ModelOffer:
    """The learned model that a server offers: the SHA-256 and the size of its file."""

    id: str
    bytes: int

    @classmethod
    def from_dict(cls, data: Json) -> "ModelOffer":
        return cls(model_id_from(data["id"]), int(_number(data["bytes"])))


def page_of_cities(data: Json) -> tuple[list[City], str | None]:
    return [City.from_dict(city) for city in data["cities"]], None if data["next"] is None else str(data["next"])


def position_from(data: Json | None) -> Position | None:
    return None if data is None else Position(_number(data["lat"]), _number(data["lon"]))


def model_id_from(value: object) -> str:
    """A model's id names a file in the cache, so it must be a SHA-256 and nothing else."""
    if not re.fullmatch(r"[0-9a-f]{64}", model_id := _text(value)):
        raise ValueError("a model's id is a SHA-256")
    return model_id


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("expected text")
    return value


def _number(value: object) -> float:
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise TypeError("expected a number")
    return value
