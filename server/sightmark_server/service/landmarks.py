"""Landmarks: listing, adding, editing and deleting."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Unpack

from sqlalchemy import func, select, tuple_

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.languages import choose_text
from sightmark_server.records import Landmark, LandmarkFields, Page
from sightmark_server.store.catalogue import names
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.languages import clean_language, name_of
from sightmark_server.store.catalogue.rows import (
    find_landmark,
    find_photo,
    landmark_called,
    landmark_or_none,
    page_of,
    squared_degrees_from,
)
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, landmarks, photos, position_columns, state
from sightmark_server.store.change import Change
from sightmark_server.store.copies import fill_fingerprints
from sightmark_server.store.placing import slips_among
from sightmark_server.store.stores import Stores

_NOWHERE = 360**2  # squared degrees: farther than any landmark that has a position
_clean_name = partial(names.clean_name, kind="landmark")
_clean_description = partial(names.clean_text, what="a description", limit=names.MAX_DESCRIPTION)


class Landmarks:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def page(
        self,
        city: str,
        *,
        q: str | None = None,
        near: Position | None = None,
        languages: Sequence[str] = (),
        limit: int = 100,
        after: str | None = None,
    ) -> Page[Landmark]:
        """In order of id, or nearest first. `q` keeps those with it in the id or a name, whatever case and accents."""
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
        record = partial(_record, row, languages)
        return page_of(limit, lambda count: map(record, ask(LandmarkRow.where, which, by=order, limit=count)))

    def get(self, city: str, landmark: str, languages: Sequence[str] = ()) -> Landmark:
        """In the best of the reader's `languages`, field by field."""
        row = self._stores.city(city)
        return _record(row, languages, self._stores.catalogue.ask(find_landmark, row, landmark))

    def called(self, city: str, landmark: str, languages: Sequence[str] = ()) -> Landmark:
        """By its id or else, if only one has it, by its name."""
        row = self._stores.city(city)
        return _record(row, languages, self._stores.catalogue.ask(landmark_called, row, landmark))

    def add(self, city: str, landmark: str | None, **fields: Unpack[LandmarkFields]) -> Landmark:
        """With None, it gets an id that is free, after its name."""
        with self._stores.edit(city) as edit, edit.commit() as change:
            holder = partial(landmark_or_none, change.sql, change.city)
            if landmark is None:
                landmark = names.free_id(fields.get("name", ""), "landmark", holder)
            if holder(landmark := names.clean_id(landmark, "landmark")):
                raise ConflictError(f"{change.city.name} already has a landmark {landmark!r}")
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
        cleaned["name"] = _clean_name(fields["name"])
    if "description" in fields:
        cleaned["description"] = _clean_description(fields["description"])
    if "names" in fields:
        cleaned["names"] = _clean_translations(fields["names"], _clean_name)
    if "descriptions" in fields:
        cleaned["descriptions"] = _clean_translations(fields["descriptions"], _clean_description)
    if "link" in fields:
        cleaned["link"] = names.clean_link(fields["link"])
    return cleaned


def add_landmark(change: Change, landmark: str) -> LandmarkRow:
    change.add_landmarks({landmark: take_numbers(change.sql, state.c.last_landmark)[0]})
    return find_landmark(change.sql, change.city, landmark)


def set_fields(change: Change, landmark: LandmarkRow, fields: LandmarkFields) -> None:
    columns: dict[str, Any] = dict(clean_fields(fields))
    for default, field, stored in (
        ("name", "names", landmark.names),
        ("description", "descriptions", landmark.descriptions),
    ):
        if default in columns and change.city.language in stored:  # that translation would hide the new text
            columns[field] = {change.city.language: ""} | columns.get(field, {})
        if field in columns:
            columns[field] = {tag: text for tag, text in sorted((stored | columns[field]).items()) if text}
    if columns.keys() & {"name", "names"}:
        translated = map(names.search_text, columns.get("names", landmark.names).values())
        columns["search_text"] = "\n".join(
            [names.search_text(landmark.id, columns.get("name", landmark.name)), *translated]
        )
    if "cover" in columns:
        columns["chosen_cover"] = _fit_cover(change, landmark, photo) if (photo := columns.pop("cover")) else None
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


def _clean_translations(texts: Mapping[str, str | None], clean: Callable[[str], str]) -> dict[str, str | None]:
    if not (isinstance(texts, Mapping) and all(isinstance(each or "", str) for pair in texts.items() for each in pair)):
        raise InputError(f'translations are texts by language, such as {{"nl": "Stadhuis"}}, not {texts!r:.50}')
    cleaned: dict[str, str | None] = {}
    for language, text in texts.items():
        if (tag := clean_language(language or "")) in cleaned:
            raise InputError(f"{name_of(tag)} ({tag}) is given twice")
        cleaned[tag] = clean(text) if text and text.strip() else ""
    return cleaned


def _fit_cover(change: Change, landmark: LandmarkRow, photo: str) -> int:
    row = find_photo(change.sql, change.city, photo)
    if row.landmark != landmark.key:
        raise InputError(f"photo {row.id} cannot be the cover of {landmark.name}: it is not one of its photos")
    if row.hidden:
        raise InputError(f"photo {row.id} cannot be a cover: it is hidden from visitors")
    return row.id


def _record(city: CityRow, languages: Sequence[str], row: LandmarkRow) -> Landmark:
    name, name_language = choose_text(languages, row.name, city.language, row.names)
    description, description_language = choose_text(languages, row.description, city.language, row.descriptions)
    return Landmark(
        row.id,
        name,
        description,
        row.link,
        row.position,
        row.photos,
        cover=str(row.cover) if row.cover else None,
        cover_chosen=row.cover is not None and row.cover == row.chosen_cover,
        name_language=name_language,
        description_language=description_language,
        names=row.names,
        descriptions=row.descriptions,
    )
