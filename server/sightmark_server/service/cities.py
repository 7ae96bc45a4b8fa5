"""Cities: listing, finding by position, adding, editing and deleting."""

import math
from typing import Any, Unpack

from sqlalchemy import ColumnElement, Connection, func, select, true

from sightmark.errors import ConflictError, NotFoundError
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.geo import EARTH_RADIUS_KM, Position
from sightmark_server.records import City, CityFields, EditedCity, Page, ServedList
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.languages import clean_language
from sightmark_server.store.catalogue.names import clean_id, clean_name, folded_city, free_id, name_from_id, search_text
from sightmark_server.store.catalogue.rows import city_called, city_or_none, find_city, page_of, squared_degrees_from
from sightmark_server.store.catalogue.tables import CityRow, cities, landmarks, position_columns, state
from sightmark_server.store.change import Change
from sightmark_server.store.extent import RADIUS_KM
from sightmark_server.store.placing import doubts_on_centre
from sightmark_server.store.stores import Stores
from sightmark_server.store.vocabularies import current_list, store_vocabulary

KM_PER_DEGREE = math.radians(EARTH_RADIUS_KM)
MAX_CITIES = 32  # searched for one photo, which bounds the work that one request can ask for


class Cities:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def page(self, *, q: str | None = None, limit: int = 100, after: str | None = None) -> Page[City]:
        """In order of id. `q` keeps those whose id or name holds it, whatever the case and accents."""
        which = _matching(q) & (cities.c.folded_id > folded_city(after or ""))
        ask, order = self._stores.catalogue.ask, [cities.c.folded_id]
        return page_of(limit, lambda count: map(city_record, ask(CityRow.where, which, by=order, limit=count)))

    def covering(self, position: Position, *, q: str | None = None) -> list[City]:
        """The cities whose extent holds the position, nearest landmark first. Without one, the centre stands in."""
        in_band = func.abs(cities.c.lat - position.lat) * KM_PER_DEGREE <= cities.c.radius_km
        with self._stores.catalogue.read() as sql:
            rows = CityRow.where(sql, in_band, _matching(q))
            to_centre = {row.key: position.km_to(row.position) for row in rows if row.position}
            rows = [row for row in rows if to_centre[row.key] <= row.radius_km]
            km = to_centre | (_km_to_landmarks(sql, position, [row.key for row in rows]) if len(rows) > 1 else {})
        rows.sort(key=lambda row: (not row.landmarks, km[row.key], to_centre[row.key]))
        return list(map(city_record, rows))

    def groups_at(self, position: Position) -> list[list[City]]:
        """The cities to search from a position, nearest first, in groups that share a vocabulary."""
        groups: dict[str, list[City]] = {}
        for city in self.covering(position)[:MAX_CITIES]:
            groups.setdefault(city.vocabulary, []).append(city)
        if not groups:
            raise NotFoundError("no city on this server covers that position")
        return list(groups.values())

    def get(self, city: str) -> City:
        return city_record(self._stores.city(city))

    def called(self, city: str) -> City:
        """By its id or else, if only one has it, by the name that visitors see."""
        return city_record(self._stores.catalogue.ask(city_called, city))

    def add(self, city: str | None, **fields: Unpack[CityFields]) -> City:
        """With None, it gets an id that is free, after its name."""
        if city is None:
            city = free_id(fields.get("name", ""), "city", lambda id: self._stores.catalogue.ask(city_or_none, id))
        city, vocabulary = clean_id(city, "city"), default_vocabulary()
        with self._stores.files.keep() as files:
            store_vocabulary(files, vocabulary)
            with self._stores.catalogue.write() as sql:
                key = take_numbers(sql, state.c.last_serial)[0]
                if taken := sql.scalar(select(cities.c.id).where(cities.c.folded_id == folded_city(city))):
                    raise ConflictError(f"there is already a city {taken!r}")
                index = {"vocabulary_id": vocabulary.id, "scheme": vocabulary.scheme, "measure": "chi-square"}
                columns = _columns(city, {"name": name_from_id(city), **fields})
                identity = {"key": key, "id": city, "folded_id": folded_city(city), "generation": key}
                sql.execute(cities.insert().values(radius_km=RADIUS_KM, **identity, **index, **columns))
        self._stores.snapshots.expire(city)
        return self.get(city)

    def edit(self, city: str, **fields: Unpack[CityFields]) -> EditedCity:
        with self._stores.edit(city) as edit, edit.commit() as change:
            set_fields(change, fields)
        return EditedCity(**vars(self.get(city)), warnings=self.doubts_on_centre(city) if "centre" in fields else [])

    def doubts_on_centre(self, city: str) -> list[str]:
        return self._stores.catalogue.ask(doubts_on_centre, self._stores.city(city))

    def delete(self, city: str) -> None:
        """With its landmarks, photos, query log and offered photos."""
        with self._stores.edit(city) as edit, edit.commit() as change:
            change.delete_city()
        self._stores.snapshots.forget(city)

    def vocabulary(self, city: str) -> Vocabulary:
        return self._stores.vocabularies.get(self._stores.city(city).vocabulary_id)

    def word_list(self, city: str) -> ServedList:
        with self._stores.catalogue.read() as sql:
            row = find_city(sql, city)
            word_list = current_list(sql, row, self._stores.vocabularies.get(row.vocabulary_id))
        return ServedList(row.id, row.name, word_list.id, word_list.to_bytes(), row.served_model_id)


def set_fields(change: Change, fields: CityFields) -> None:
    if fields:
        change.set_city(**_columns(change.city.id, fields))
    change.extent_changed |= "centre" in fields


def _columns(city: str, fields: CityFields) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    if "name" in fields:
        name = clean_name(fields["name"], "city")
        columns |= {"name": name, "search_text": search_text(city, name)}
    if "language" in fields:
        columns["language"] = clean_language(fields["language"]) if fields["language"] else None
    if "takes_offers" in fields:
        columns["takes_offers"] = bool(fields["takes_offers"])
    if "centre" in fields:
        columns |= {"centre_given": fields["centre"] is not None, **position_columns(fields["centre"])}
    return columns


def _matching(q: str | None) -> ColumnElement[bool]:
    return cities.c.search_text.contains(search_text(q), autoescape=True) if q else true()


def _km_to_landmarks(sql: Connection, position: Position, keys: list[int]) -> dict[int, float]:
    """To each city's nearest landmark that has a position."""
    placed = landmarks.c.city.in_(keys), landmarks.c.lat.is_not(None)
    nearest = select(landmarks.c.city, func.min(squared_degrees_from(position))).where(*placed)
    return {key: KM_PER_DEGREE * math.sqrt(square) for key, square in sql.execute(nearest.group_by(landmarks.c.city))}


def city_record(row: CityRow) -> City:
    index, counts = (row.scheme, row.measure), (row.landmarks, row.photos)
    return City(
        row.id,
        row.name,
        row.position,
        row.radius_km,
        *index,
        *counts,
        row.vocabulary_id,
        row.language,
        row.takes_offers,
    )
