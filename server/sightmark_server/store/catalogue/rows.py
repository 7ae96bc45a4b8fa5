"""Finding rows in the catalogue, and paging through them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from sightmark.errors import InputError, NotFoundError
from sightmark.geo import Position
from sightmark.scheme_names import Measure, SchemeName
from sightmark_server.records import Page, StoredPhoto, T
from sightmark_server.store.catalogue.names import folded_city, storable
from sightmark_server.store.catalogue.tables import cities, landmarks, photos, state

MAX_PAGE = 1000


@dataclass(frozen=True)
class CityRow:
    """What work on a city needs to know of it, and of the model, which all cities share."""

    key: int
    id: str
    vocabulary_id: str
    scheme: SchemeName
    measure: Measure
    links_file: str | None
    generation: int
    edited: int
    boost_due: bool
    model_id: str | None
    model_ready: bool

    @property
    def served_model_id(self) -> str | None:
        return self.model_id if self.model_ready else None


_CITY = select(
    *(cities.c[name] for name in CityRow.__annotations__ if name in cities.c),
    select(state.c.model_id).scalar_subquery(),
    select(state.c.model_ready).scalar_subquery(),
).where(cities.c.folded_id == bindparam("folded"))

PHOTOS = select(photos, landmarks.c.id.label("landmark_id")).outerjoin(landmarks)


def find_city(sql: Connection, city: str) -> CityRow:
    if (row := sql.execute(_CITY, {"folded": folded_city(city)}).first()) is None:
        raise NotFoundError(f"there is no city {city!r}")
    return CityRow(*row)


def landmark_or_none(sql: Connection, city: CityRow, landmark: str) -> Any:
    named = landmarks.c.id == storable(landmark).strip()
    return sql.execute(select(landmarks).where(landmarks.c.city == city.key, named)).first()


def find_landmark(sql: Connection, city: CityRow, landmark: str) -> Any:
    if (row := landmark_or_none(sql, city, landmark)) is None:
        raise NotFoundError(f"{city.id} has no landmark {landmark!r}")
    return row


def find_photo(sql: Connection, city: CityRow, photo: str) -> Any:
    row = sql.execute(PHOTOS.where(photos.c.id == photo_number(photo), photos.c.city == city.key)).first()
    if row is None:
        raise NotFoundError(f"{city.id} has no photo {photo!r}")
    return row


def photo_number(text: str) -> int:
    """The number in a photo's id; 0, which no photo has, if it is none."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def photo_record(row: Any) -> StoredPhoto:
    return StoredPhoto(str(row.id), row.landmark_id, row.name, row.digest or "", row.keypoints, row.hidden)


def position_of(row: Any) -> Position | None:
    return None if row.lat is None else Position(row.lat, row.lon)


def position_columns(position: Position | None) -> dict[str, float | None]:
    return {"lat": position.lat, "lon": position.lon} if position else {"lat": None, "lon": None}


def page_of(sql: Connection, query: Select[*tuple[Any, ...]], limit: int, record: Callable[[Any], T]) -> Page[T]:
    """The first rows of an ordered query. The last one's id is the cursor."""
    if not 1 <= limit <= MAX_PAGE:
        raise InputError(f"a page holds between 1 and {MAX_PAGE} items, not {limit}")
    rows = sql.execute(query.limit(limit + 1)).all()
    return Page([record(row) for row in rows[:limit]], str(rows[limit - 1].id) if len(rows) > limit else None)
