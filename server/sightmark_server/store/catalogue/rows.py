"""Finding rows by the ids and names that users give, and paging through them."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, Table, case, func, or_, select

from sightmark.errors import InputError, NotFoundError
from sightmark.geo import Position
from sightmark_server.records import City, Landmark, LoggedQuery, OfferedPhoto, Page, StoredPhoto
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.names import folded_city, name_from_id, search_text, storable
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, PhotoRow, cities, landmarks, photos

MAX_PAGE = 1000
IDS_SHOWN = 10  # in an error message
Listed = TypeVar("Listed", City, Landmark, StoredPhoto, LoggedQuery, OfferedPhoto)


def city_or_none(sql: Connection, city: str) -> CityRow | None:
    return next(iter(CityRow.where(sql, cities.c.folded_id == folded_city(city))), None)


def find_city(sql: Connection, city: str) -> CityRow:
    if (row := city_or_none(sql, city)) is None:
        raise NotFoundError(f"there is no city {city!r}{_hint(_ids_named(sql, cities, city))}")
    return row


def city_called(sql: Connection, text: str) -> CityRow:
    """By its id or else, if only one has it, by its name."""
    if row := city_or_none(sql, text):
        return row
    named = _ids_named(sql, cities, text)
    return find_city(sql, named[0] if len(named) == 1 else text)


def landmark_or_none(sql: Connection, city: CityRow, landmark: str) -> LandmarkRow | None:
    found = LandmarkRow.where(sql, landmarks.c.city == city.key, landmarks.c.id == storable(landmark).strip())
    return found[0] if found else None


def find_landmark(sql: Connection, city: CityRow, landmark: str) -> LandmarkRow:
    if (row := landmark_or_none(sql, city, landmark)) is None:
        raise NotFoundError(f"{city.name} has no landmark {landmark!r}{_hint(landmarks_named(sql, city, landmark))}")
    return row


def landmark_called(sql: Connection, city: CityRow, text: str) -> LandmarkRow:
    """By its id or else, if only one has it, by its name."""
    if row := landmark_or_none(sql, city, text):
        return row
    named = landmarks_named(sql, city, text)
    return find_landmark(sql, city, named[0] if len(named) == 1 else text)


def landmarks_named(sql: Connection, city: CityRow, name: str) -> list[str]:
    return _ids_named(sql, landmarks, name, landmarks.c.city == city.key)


def _ids_named(sql: Connection, table: Table, text: str, *which: ColumnElement[bool]) -> list[str]:
    """Of those that have this name in any case, or the name that a new one with this id would get."""
    if not text.strip():
        return []
    names = {folded_city(text), folded_city(name_from_id(text))}
    holding = or_(*(table.c.search_text.contains(search_text(name), autoescape=True) for name in names))
    rows = sql.execute(select(*table.c["id", "name"]).where(holding, *which).order_by(table.c.id))
    return [id for id, name in rows if folded_city(name) in names]


def _hint(named: list[str]) -> str:
    return f" (give the id of one with that name: {', '.join(map(repr, named[:IDS_SHOWN]))})" if named else ""


def squared_degrees_from(position: Position) -> ColumnElement[float]:
    """A landmark's distance, or NULL if it has no position. Within a city, the Earth is flat enough."""
    north, east = landmarks.c.lat - position.lat, func.abs(landmarks.c.lon - position.lon)
    across = case((east > 180, 360 - east), else_=east) * math.cos(math.radians(position.lat))
    return north * north + across * across


def find_photo(sql: Connection, city: CityRow, photo: str) -> PhotoRow:
    return find_photos(sql, city, [photo])[0]


def find_photos(sql: Connection, city: CityRow, ids: Iterable[str]) -> list[PhotoRow]:
    """Each once."""
    wanted, ours = {photo_number(photo): photo for photo in ids}, photos.c.city + 0 == city.key  # by the ids' index
    found = {row.id: row for batch in batched(wanted) for row in PhotoRow.where(sql, photos.c.id.in_(batch), ours)}
    for number, photo in wanted.items():
        if number not in found:
            raise NotFoundError(f"{city.name} has no photo {photo!r}")
    return [found[number] for number in wanted]


def photo_number(text: str) -> int:
    """The number in a photo's id; 0, which no photo has, if it is none."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def photo_record(row: PhotoRow) -> StoredPhoto:
    return StoredPhoto(str(row.id), row.landmark_id, row.name, row.digest, row.keypoints, row.hidden, row.landmark_name)


def page_of(limit: int, first: Callable[[int], Iterable[Listed]]) -> Page[Listed]:
    """`first` gives so many items, in order. The last one's id is the cursor."""
    if not 1 <= limit <= MAX_PAGE:
        raise InputError(f"a page holds between 1 and {MAX_PAGE} items, not {limit}")
    items = list(first(limit + 1))
    return Page(items[:limit], items[limit - 1].id if len(items) > limit else None)
