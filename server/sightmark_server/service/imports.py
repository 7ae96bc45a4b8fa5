"""An import into one city. Every batch is a commit, so a repeat adds only what is missing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, select

from sightmark.errors import ConflictError
from sightmark.geo import Position
from sightmark.search.index.entry import BACKGROUND, Entry, IndexedPhoto
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.maintenance.boosting import Boosting
from sightmark_server.maintenance.merging import merge
from sightmark_server.maintenance.repair import repairing
from sightmark_server.maintenance.routine import tend
from sightmark_server.records import BoostReport, Holdings, KnownPhoto, LandmarkFields, Outcome
from sightmark_server.service import cities as city_fields
from sightmark_server.service.adding import Offer, add_photos, clean_label, reuse, standing_of, was_deleted
from sightmark_server.service.landmarks import add_landmark, set_fields
from sightmark_server.service.photos import moving
from sightmark_server.store.catalogue.names import clean_id, name_from_id
from sightmark_server.store.catalogue.rows import PHOTOS, CityRow, find_city, landmark_or_none, position_of
from sightmark_server.store.catalogue.tables import cities, landmarks, photos, removals, state
from sightmark_server.store.extraction import Extracted
from sightmark_server.store.files.files import model_key
from sightmark_server.store.fingerprints import fill_fingerprints
from sightmark_server.store.placing import slips_among
from sightmark_server.store.stores import Stores

__all__ = ["ImportJob", "Imports", "Offer"]

KEYS_AT_ONCE = 256  # landmark keys that a stream of ready-made entries takes ahead of need
AT_ONCE = 256  # stored photos in one transaction, so that live edits do not wait long


class Imports:
    def __init__(self, stores: Stores, boosting: Boosting) -> None:
        self._stores = stores
        self._boosting = boosting

    @contextmanager
    def begin(self, city: str, centre: Position | None = None) -> Iterator["ImportJob"]:
        """Make the city if it is new. Other long work on it waits for the block to end; live edits do not."""
        with suppress(ConflictError):
            city_fields.Cities(self._stores).add(city)
        with self._stores.tending(city):
            if centre is not None:
                with self._stores.change(city) as change:
                    last = change.sql.execute(select(cities.c.imported).where(cities.c.key == change.city.key))
                    if (given := _as_json({"centre": centre})) != last.scalar_one():
                        city_fields.set_fields(change, {"centre": centre})
                        change.set_city(imported=given)
            yield ImportJob(self._stores, self._boosting, city)

    def folders(self, city: str) -> dict[str, str]:
        """The name of each landmark's folder, by id."""
        with self._stores.catalogue.read() as sql:
            return _folders(sql, find_city(sql, city))


class ImportJob:
    def __init__(self, stores: Stores, boosting: Boosting, city: str) -> None:
        self._stores = stores
        self._boosting = boosting
        self._row = stores.city(city)
        self.city = self._row.id
        self.vocabulary = stores.vocabularies.get(self._row.vocabulary_id)

    @property
    def model_path(self) -> Path | None:
        return self._stores.storage.path(model_key(self._row.model_id)) if self._row.model_id else None

    def holdings(self) -> Holdings:
        stores, ours = self._stores, photos.c.city == self._row.key
        with stores.catalogue.read() as sql:
            lacking = sql.scalars(select(photos.c.id).where(ours, photos.c.fingerprint.is_(None))).all()
        for start in range(0, len(lacking), AT_ONCE):
            with stores.catalogue.write() as sql:
                fill_fingerprints(sql, stores.files, photos.c.id.in_(lacking[start : start + AT_ONCE]))
        with stores.catalogue.read() as sql:
            known = [
                KnownPhoto(str(row.id), row.landmark_id, row.digest, row.fingerprint, row.name, position_of(row))
                for row in sql.execute(PHOTOS.where(ours, photos.c.digest.is_not(None)).order_by(photos.c.id))
            ]
            removed = sql.execute(select(removals).where(removals.c.city == self._row.key)).all()
            known += (KnownPhoto(None, r.landmark_id or None, r.digest, r.fingerprint) for r in removed if r.digest)
            deleted = {row.landmark_id: row.folder or row.landmark_id for row in removed if not row.digest}
            return Holdings(known, _folders(sql, self._row), deleted)

    def remember(self, removed: Iterable[KnownPhoto]) -> None:
        """Complete the removals of an earlier version, which noted no fingerprint, nor a deleted landmark's photos."""
        with self._stores.change(self.city) as change:
            for photo in removed:
                which = {"city": change.city.key, "digest": photo.digest}
                if not change.sql.execute(
                    removals.update().filter_by(**which).values(fingerprint=photo.fingerprint)
                ).rowcount:
                    change.note_removal(photo.landmark, photo.digest, fingerprint=photo.fingerprint, with_landmark=True)

    def follow(self, folders: Mapping[str, str]) -> None:
        """Note these landmarks' new folders. A name that only came from the old folder follows."""
        with self._stores.change(self.city) as change:
            for landmark, folder in folders.items():
                if row := landmark_or_none(change.sql, change.city, landmark):
                    change.set_landmark(row.key, folder=folder)
                    if row.name == name_from_id(row.folder or row.id) and "name" not in row.imported:
                        set_fields(change, row, {"name": name_from_id(folder)})
                elif was_deleted(change.sql, change.city, landmark):
                    change.note_removal(landmark, "", folder=folder)

    def move(self, labels: Mapping[str, str]) -> None:
        """Put photos, by id, under the landmarks to whose folders their files were moved."""
        ids = list(map(int, labels))
        for start in range(0, len(ids), AT_ONCE):
            with self._stores.editing(self.city) as draft:
                with self._stores.catalogue.read() as sql:
                    rows = sql.execute(PHOTOS.where(photos.c.id.in_(ids[start : start + AT_ONCE]))).all()
                with moving(self._stores, draft, [(row, labels[str(row.id)]) for row in rows]) as change:
                    change.set_city(boost_due=True)

    def place(self, positions: Mapping[str, Position]) -> None:
        """Give photos, by id, new positions."""
        with self._stores.change(self.city) as change:
            for photo, position in positions.items():
                change.place_photo(int(photo), position)

    def describe(self, described: Mapping[str, LandmarkFields]) -> dict[str, str]:
        """Set the fields that differ from the last import's, so that a repeat keeps the edits made since.

        Returns the landmarks whose positions were refused, and why.
        """
        with self._stores.change(self.city) as change:
            changed = []
            for label, fields in described.items():
                landmark = clean_id(label, "landmark")
                row = landmark_or_none(change.sql, change.city, landmark)
                if row is None:
                    if was_deleted(change.sql, change.city, landmark):
                        continue
                    row = add_landmark(change, landmark)
                given = _as_json(fields)
                if news := {name: value for name, value in fields.items() if given[name] != row.imported.get(name)}:
                    changed.append((row, cast(LandmarkFields, news)))
            typed = {row.key: position for row, fields in changed if (position := fields.get("position"))}
            slips = slips_among(change.sql, change.city, typed)
            for row, fields in changed:
                if row.key in slips:
                    del fields["position"]
                set_fields(change, row, fields)
                change.set_landmark(row.key, imported=row.imported | _as_json(fields))
        return {row.id: slips[row.key] for row, _ in changed if row.key in slips}

    def standing(self, digest: str, landmark: str | None) -> Outcome:
        with self._stores.catalogue.read() as sql:
            return standing_of(sql, self._row, digest, clean_label(landmark), importing=True)

    def reuse(self, digest: str) -> Extracted | None:
        """What was extracted from the same bytes before, for any city with this vocabulary."""
        return reuse(self._stores, self._row, digest)

    def add(self, offers: Sequence[Offer]) -> list[Outcome]:
        """All of the batch, or none of it."""
        repairing(self._stores, self.city, lambda: merge(self._stores, self.city, bulk=True))
        return add_photos(self._stores, self.city, offers, importing=True)

    def add_rows(self, entries: Iterable[tuple[str | None, Entry]]) -> list[int]:
        """Stream ready-made entries, each with its landmark, and return their photo ids.

        This is for benchmarks: with no photos behind them, such rows cannot be rebuilt.
        """
        remaining, added = iter(entries), list[int]()
        for first in remaining:
            added += self._add_segment(chain([first], islice(remaining, MAX_PHOTOS - 1)))
        return added

    def finish(self, *, learn: bool = True) -> BoostReport | None:
        """Merge and link, and boost if labelled photos came in, now or in an import that was interrupted."""
        if learn:
            return self._boosting.catch_up(self.city)
        tend(self._stores, self.city, link=False)
        return None

    def _add_segment(self, entries: Iterable[tuple[str | None, Entry]]) -> list[int]:
        stores = self._stores
        keys: dict[str | None, int | None] = {None: None}
        new: dict[str, int] = {}
        spare: list[int] = []
        columns: list[dict[str, Any]] = []

        def key_of(landmark: str) -> int:
            with stores.catalogue.read() as sql:
                if row := landmark_or_none(sql, self._row, landmark):
                    return int(row.key)
            if not spare:
                spare.extend(reversed(stores.take_numbers(state.c.last_landmark, KEYS_AT_ONCE)))
            return new.setdefault(clean_id(landmark, "landmark"), spare.pop())

        def rows() -> Iterator[IndexedPhoto]:
            numbers = stores.take_numbers(state.c.last_photo, MAX_PHOTOS)
            for (landmark, entry), number in zip(entries, numbers, strict=False):
                if landmark is not None and landmark not in keys:
                    keys[landmark] = key_of(landmark)
                columns.append({"id": number, "landmark": keys[landmark], "keypoints": entry.keypoint_count})
                yield IndexedPhoto(number, keys[landmark] or BACKGROUND, entry)

        with stores.editing(self.city) as draft:
            segment = stores.write_segment(draft, rows())
            with stores.commit(draft) as change:
                change.add_landmarks(new)
                change.add_photos(segment, columns)
                change.set_city(boost_due=True)
        return segment.photo_ids


def _folders(sql: Connection, city: CityRow) -> dict[str, str]:
    rows = sql.execute(select(*landmarks.c["id", "folder"]).where(landmarks.c.city == city.key))
    return {landmark: folder or landmark for landmark, folder in rows}


def _as_json(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: [value.lat, value.lon] if isinstance(value, Position) else value for name, value in fields.items()}
