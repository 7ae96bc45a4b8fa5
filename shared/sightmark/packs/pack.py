"""What a pack holds: writing it, and reading it for a search."""

import json
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TypeVar

import numpy as np

from sightmark.answering import Label, SearchableCity
from sightmark.errors import MismatchError
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.json_records import MALFORMED, from_json
from sightmark.packing import require
from sightmark.packs.container import Kind, assemble, damaged, read_parts
from sightmark.packs.references import unpack_references
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.packed import PackedIndex
from sightmark.search.index.positions import Positions

T = TypeVar("T")
_PHOTO_ID = struct.Struct(">q")


@dataclass(frozen=True)
class PackedCity:
    id: str
    name: str
    centre: Position | None
    radius_km: float
    language: str | None  # of the landmarks' default text
    vocabulary: str  # ids
    model: str | None
    district: Position | None  # the rounded position that it was cut out around, if it is not the whole city


@dataclass(frozen=True)
class PackedLandmark:
    key: int  # as the references name it
    id: str
    name: str
    description: str = ""
    link: str = ""
    position: Position | None = None
    cover: int | None = None  # a photo's id
    names: dict[str, str] = field(default_factory=dict)  # by language
    descriptions: dict[str, str] = field(default_factory=dict)


def write_pack(
    city: PackedCity, landmarks: Sequence[PackedLandmark], covers: Mapping[int, bytes], references: Sequence[bytes]
) -> bytes:
    """`covers` are JPEGs by photo id, and `references` come from `pack_references`."""
    parts = [(Kind.CITY, _json(city)), *((Kind.LANDMARK, _json(each)) for each in landmarks)]
    parts += [(Kind.COVER, _PHOTO_ID.pack(photo) + jpeg) for photo, jpeg in covers.items()]
    return assemble([*parts, *((Kind.REFERENCE, each) for each in references)], district=city.district is not None)


class Contents:
    """All of a pack, checked. FormatError if it is none, or damaged."""

    def __init__(self, data: bytes) -> None:
        parts = list(read_parts(data))

        def of(kind: Kind, read: Callable[[bytes], T]) -> list[T]:
            return [read(part) for its_kind, part in parts if its_kind == kind]

        try:
            (self.city,) = of(Kind.CITY, lambda part: from_json(PackedCity, json.loads(part)))
            self.landmarks = of(Kind.LANDMARK, lambda part: from_json(PackedLandmark, json.loads(part)))
            self.covers = dict(of(Kind.COVER, lambda part: (_PHOTO_ID.unpack_from(part)[0], part[_PHOTO_ID.size :])))
            self._photos, viewpoints = unpack_references(of(Kind.REFERENCE, bytes))
            keys = np.array([each.key for each in self.landmarks], np.int64)
            require(np.isin(self._photos.landmark_ids, keys[keys != BACKGROUND]).all(), "a photo has no landmark")
            require(re.fullmatch("[0-9a-f]{64}|", self.city.model or ""), "its model has no id")
        except (*MALFORMED, struct.error) as error:
            raise damaged(error) from error
        sites = [(at.lat, at.lon) if (at := each.position) else (np.nan, np.nan) for each in self.landmarks]
        self._positions = Positions(self._photos.photo_ids, viewpoints, keys, np.array(sites).reshape(-1, 2))

    def searchable(self, vocabulary: Vocabulary) -> SearchableCity:
        city = self.city
        if vocabulary.id != city.vocabulary or vocabulary.scheme != "keypoints":
            raise MismatchError("the pack was made with another vocabulary")
        if self._photos.words.max(initial=0) >= vocabulary.size:
            raise damaged("it holds a word that is not in its vocabulary")
        index = PackedIndex(vocabulary, self._photos, city.model, self._positions)
        labels = {each.key: Label(each.id, each.name, each.position, each.names) for each in self.landmarks}
        return SearchableCity(city.id, city.language, city.centre, city.radius_km, labels, index)


def _json(record: PackedCity | PackedLandmark) -> bytes:
    return json.dumps(asdict(record), ensure_ascii=False, separators=(",", ":")).encode()
