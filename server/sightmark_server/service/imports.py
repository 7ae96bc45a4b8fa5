"""An import into one city. Every batch is a commit, so a repeat adds only what is missing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from sightmark.errors import ConflictError
from sightmark.geo import Position
from sightmark_server.maintenance.merging import merge
from sightmark_server.maintenance.repair import repairing
from sightmark_server.maintenance.routine import catch_up
from sightmark_server.records import BoostReport, Holdings, KnownPhoto, LandmarkFields, Outcome
from sightmark_server.service import cities
from sightmark_server.service.adding import Offer, add_photos, clean_label, move_photos, reuse, standing_of, was_deleted
from sightmark_server.service.imported import news_in, noted
from sightmark_server.service.landmarks import add_landmark, set_fields
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.names import clean_id, name_from_id
from sightmark_server.store.catalogue.rows import landmark_or_none
from sightmark_server.store.catalogue.tables import CityRow, PhotoRow, RemovalRow, landmarks, photos, removals
from sightmark_server.store.copies import fill_fingerprints
from sightmark_server.store.extraction import Extracted
from sightmark_server.store.files.keys import model_key
from sightmark_server.store.placing import slips_among
from sightmark_server.store.stores import Maintenance, Stores

__all__ = ["ImportJob", "Imports", "Offer"]


class Imports:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    @contextmanager
    def begin(self, city: str, centre: Position | None = None, language: str | None = None) -> Iterator["ImportJob"]:
        """Make the city if it is new. Other long work on it waits for the block to end; live edits do not."""
        fields = {name: value for name, value in (("centre", centre), ("language", language)) if value}
        with suppress(ConflictError):
            cities.Cities(self._stores).add(city)
        with self._stores.maintenance(city) as maintenance:
            if news := news_in(fields, self._stores.city(city).imported):
                with self._stores.edit(city) as edit, edit.commit() as change:
                    cities.set_fields(change, news)
                    change.set_city(imported=noted(news, change.city.imported))
            yield ImportJob(maintenance)

    def folders(self, city: str) -> dict[str, str]:
        """The name of each landmark's folder, by id."""
        return self._stores.catalogue.ask(_folders, self._stores.city(city))


class ImportJob:
    def __init__(self, maintenance: Maintenance) -> None:
        self._maintenance = maintenance
        self._stores = maintenance.stores
        self._row = self._stores.city(maintenance.city)
        self.city, self.language = self._row.id, self._row.language
        self.vocabulary = self._stores.vocabularies.get(self._row.vocabulary_id)

    @property
    def model_path(self) -> Path | None:
        return self._stores.storage.path(model_key(self._row.model_id)) if self._row.model_id else None

    def holdings(self) -> Holdings:
        fill_fingerprints(self._stores, ours := photos.c.city == self._row.key)
        with self._stores.catalogue.read() as sql:
            known = [
                KnownPhoto(str(row.id), row.landmark_id, row.digest, row.fingerprint, row.name, row.position)
                for batch in batched(sql.scalars(select(photos.c.id).where(ours).order_by(photos.c.id)).all())
                for row in PhotoRow.where(sql, photos.c.id.in_(batch))
            ]
            removed = RemovalRow.where(sql, removals.c.city == self._row.key)
            known += (KnownPhoto(None, r.landmark_id or None, r.digest, r.fingerprint) for r in removed if r.digest)
            deleted = {row.landmark_id: row.folder or row.landmark_id for row in removed if not row.digest}
            return Holdings(known, _folders(sql, self._row), deleted)

    def remember(self, removed: Iterable[KnownPhoto]) -> None:
        """Complete the removals of an earlier version, which noted no fingerprint, nor a deleted landmark's photos."""
        with self._stores.edit(self.city) as edit, edit.commit() as change:
            for photo in removed:
                known = removals.update().filter_by(city=change.city.key, digest=photo.digest)
                if not change.sql.execute(known.values(fingerprint=photo.fingerprint)).rowcount:
                    change.note_removal(photo.landmark, photo.digest, fingerprint=photo.fingerprint, with_landmark=True)

    def follow(self, folders: Mapping[str, str]) -> None:
        """Note these landmarks' new folders. A name that only came from the old folder follows."""
        with self._stores.edit(self.city) as edit, edit.commit() as change:
            for landmark, folder in folders.items():
                if row := landmark_or_none(change.sql, change.city, landmark):
                    change.set_landmark(row.key, folder=folder)
                    if row.name == name_from_id(row.folder or row.id) and "name" not in row.imported:
                        set_fields(change, row, {"name": name_from_id(folder)})
                elif was_deleted(change.sql, change.city, landmark):
                    change.note_removal(landmark, "", folder=folder)

    def move(self, labels: Mapping[str, str]) -> None:
        """Put photos, by id, under the landmarks to whose folders their files were moved."""
        for batch in batched(map(int, labels)):
            with self._stores.edit(self.city) as edit:
                rows = self._stores.catalogue.ask(PhotoRow.where, photos.c.id.in_(batch))
                move_photos(edit, {row: labels[str(row.id)] for row in rows}, importing=True)

    def place(self, positions: Mapping[str, Position]) -> None:
        """Give photos, by id, new positions."""
        with self._stores.edit(self.city) as edit, edit.commit() as change:
            for photo, position in positions.items():
                change.place_photo(int(photo), position)

    def describe(self, described: Mapping[str, LandmarkFields]) -> dict[str, str]:
        """Set the fields that differ from the last import's, so that a repeat keeps the edits made since.

        Returns the landmarks whose positions were refused, and why.
        """
        with self._stores.edit(self.city) as edit, edit.commit() as change:
            changed = []
            for label, fields in described.items():
                landmark = clean_id(label, "landmark")
                row = landmark_or_none(change.sql, change.city, landmark)
                if row is None:
                    if was_deleted(change.sql, change.city, landmark):
                        continue
                    row = add_landmark(change, landmark)
                if news := news_in(fields, row.imported):
                    changed.append((row, news))
            typed = {row.key: position for row, fields in changed if (position := fields.get("position"))}
            slips = slips_among(change.sql, change.city, typed)
            for row, fields in changed:
                if row.key in slips:
                    del fields["position"]
                set_fields(change, row, fields)
                change.set_landmark(row.key, imported=noted(fields, row.imported))
        return {row.id: slips[row.key] for row, _ in changed if row.key in slips}

    def standing(self, digest: str, landmark: str | None) -> Outcome:
        return self._stores.catalogue.ask(standing_of, self._row, digest, clean_label(landmark), importing=True)

    def reuse(self, digest: str) -> Extracted | None:
        return reuse(self._stores, self._row, digest)

    def add(self, offers: Sequence[Offer]) -> list[Outcome]:
        """All of the batch, or none of it."""
        repairing(self._maintenance, partial(merge, bulk=True))
        return add_photos(self._stores, self.city, offers, importing=True)

    def finish(self) -> BoostReport | None:
        """Merge and link, and boost if labelled photos came in, now or in an import that was interrupted."""
        return catch_up(self._maintenance)


def _folders(sql: Connection, city: CityRow) -> dict[str, str]:
    rows = sql.execute(select(*landmarks.c["id", "folder"]).where(landmarks.c.city == city.key))
    return {landmark: folder or landmark for landmark, folder in rows}
