"""Landmarks: listing, adding, editing and deleting."""

from typing import Any, Unpack

from sqlalchemy import func, select, tuple_

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark_server.records import Landmark, LandmarkFields, Page
from sightmark_server.store.catalogue import names
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.rows import find_landmark, landmark_or_none, page_of, squared_degrees_from
from sightmark_server.store.catalogue.tables import LandmarkRow, landmarks, photos, position_columns, state
from sightmark_server.store.change import Change
from sightmark_server.store.copies import fill_fingerprints
from sightmark_server.store.placing import slips_among
from sightmark_server.store.stores import Stores

_NOWHERE = 360**2  # squared degrees: farther than any landmark that has a position


class Landmarks:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def page(
        self,
        city: str,
        *,
        q: str | None = None,
        near: Position | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> Page[Landmark]:
        """In order of id, or nearest first. `q` keeps those whose id or name holds it, whatever case and accents."""
        row, ask = self._stores.city(city), self._stores.catalogue.ask
        order = [func.coalesce(squared_degrees_from(near), _NOWHERE), landmarks.c.id] if near else [landmarks.c.id]
        which = landmarks.c.city == row.key
        if near and after:
            last = select(*order).where(landmarks.c.key == ask(find_landmark, row, after).key)
            which &= tuple_(*order) > last.correlate(None).scalar_subquery()
        elif after:
            which &= landmarks.c.id > names.storable(after)
        if q:
            which &= landmarks.c.search_text.contains(names.search_text(q), autoescape=True)
        return page_of(limit, lambda count: map(_record, ask(LandmarkRow.where, which, by=order, limit=count)))

    def get(self, city: str, landmark: str) -> Landmark:
        return _record(self._stores.catalogue.ask(find_landmark, self._stores.city(city), landmark))

    def add(self, city: str, landmark: str, **fields: Unpack[LandmarkFields]) -> Landmark:
        landmark = names.clean_id(landmark, "landmark")
        with self._stores.edit(city) as edit, edit.commit() as change:
            if landmark_or_none(change.sql, change.city, landmark):
                raise ConflictError(f"{change.city.id} already has a landmark {landmark!r}")
            _set_typed(change, add_landmark(change, landmark), fields)
        return self.get(city, landmark)

    def edit(self, city: str, landmark: str, **fields: Unpack[LandmarkFields]) -> Landmark:
        with self._stores.edit(city) as edit, edit.commit() as change:
            _set_typed(change, find_landmark(change.sql, change.city, landmark), fields)
        return self.get(city, landmark)

    def delete(self, city: str, landmark: str) -> None:
        """With its photos."""
        with self._stores.edit(city) as edit:
            row = self._stores.catalogue.ask(find_landmark, edit.city, landmark)
            fill_fingerprints(self._stores, photos.c.landmark == row.key)
            with edit.commit() as change:
                change.delete_landmark(row)


def clean_fields(fields: LandmarkFields) -> LandmarkFields:
    cleaned = fields.copy()
    if "name" in fields:
        cleaned["name"] = names.clean_name(fields["name"], "landmark")
    if "description" in fields:
        cleaned["description"] = names.clean_text(fields["description"], "a description", names.MAX_DESCRIPTION)
    if "link" in fields:
        cleaned["link"] = names.clean_link(fields["link"])
    return cleaned


def add_landmark(change: Change, landmark: str) -> LandmarkRow:
    change.add_landmarks({landmark: take_numbers(change.sql, state.c.last_landmark)[0]})
    return find_landmark(change.sql, change.city, landmark)


def set_fields(change: Change, landmark: LandmarkRow, fields: LandmarkFields) -> None:
    columns: dict[str, Any] = dict(clean_fields(fields))
    if "name" in columns:
        columns["search_text"] = names.search_text(landmark.id, columns["name"])
    if "position" in columns:
        position = columns.pop("position")
        columns |= {"position_given": position is not None, "witnesses": 0, **position_columns(position)}
        change.to_place.add(landmark.key)
        change.extent_changed = True
    change.set_landmark(landmark.key, **columns)


def _set_typed(change: Change, landmark: LandmarkRow, fields: LandmarkFields) -> None:
    position = fields.get("position")
    if position and (slips := slips_among(change.sql, change.city, {landmark.key: position})):
        raise InputError(slips[landmark.key])
    set_fields(change, landmark, fields)


def _record(row: LandmarkRow) -> Landmark:
    cover = str(row.cover) if row.cover else None
    return Landmark(row.id, row.name, row.description, row.link, row.position, row.photos, cover)
