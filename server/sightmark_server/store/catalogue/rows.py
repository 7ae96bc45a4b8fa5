"""Finding rows by the ids that users give, and paging through them."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, case, func

from sightmark.errors import InputError, NotFoundError
from sightmark.geo import Position
from sightmark_server.records import City, Landmark, LoggedQuery, OfferedPhoto, Page, StoredPhoto
from sightmark_server.store.catalogue.names import folded_city, storable
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, PhotoRow, cities, landmarks, photos

MAX_PAGE = 1000
Listed = TypeVar("Listed", City, Landmark, StoredPhoto, LoggedQuery, OfferedPhoto)


def find_city(sql: Connection, city: str) -> CityRow:
    for row in CityRow.where(sql, cities.c.folded_id == folded_city(city)):
        return row
    raise NotFoundError(f"there is no city {city!r}")


def landmark_or_none(sql: Connection, city: CityRow, landmark: str) -> LandmarkRow | None:
    found = LandmarkRow.where(sql, landmarks.c.city == city.key, landmarks.c.id == storable(landmark).strip())
    return found[0] if found else None


def find_landmark(sql: Connection, city: CityRow, landmark: str) -> LandmarkRow:
    if (row := landmark_or_none(sql, city, landmark)) is None:
        raise NotFoundError(f"{city.id} has no landmark {landmark!r}")
    return row


def squared_degrees_from(position: Position) -> ColumnElement[float]:
    """A landmark's distance, or NULL if it has no position. Within a city, the Earth is flat enough."""
    north, east = landmarks.c.lat - position.lat, func.abs(landmarks.c.lon - position.lon)
    across = case((east > 180, 360 - east), else_=east) * math.cos(math.radians(position.lat))
    return north * north + across * across


def find_photo(sql: Connection, city: CityRow, photo: str) -> PhotoRow:
    for row in PhotoRow.where(sql, photos.c.id == photo_number(photo), photos.c.city == city.key):
        return row
    raise NotFoundError(f"{city.id} has no photo {photo!r}")


def photo_number(text: str) -> int:
    """The number in a photo's id; 0, which no photo has, if it is none."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def photo_record(row: PhotoRow) -> StoredPhoto:
    return StoredPhoto(str(row.id), row.landmark_id, row.name, row.digest, row.keypoints, row.hidden)


def page_of(limit: int, first: Callable[[int], Iterable[Listed]]) -> Page[Listed]:
    """`first` gives so many items, in order. The last one's id is the cursor."""
    if not 1 <= limit <= MAX_PAGE:
        raise InputError(f"a page holds between 1 and {MAX_PAGE} items, not {limit}")
    items = list(first(limit + 1))
    return Page(items[:limit], items[limit - 1].id if len(items) > limit else None)
