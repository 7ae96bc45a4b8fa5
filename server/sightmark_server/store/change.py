"""One transaction on one city. The methods keep counts, positions, deletion marks and generations in step."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from sightmark.geo import Position
from sightmark.signature.word_list import WordList
from sightmark_server.store.catalogue import tables
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.names import name_from_id, search_text
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, PhotoRow, cities, landmarks, photos, segments
from sightmark_server.store.files.files import KeptFiles
from sightmark_server.store.files.keys import photo_key, thumbnail_key, vocabulary_key
from sightmark_server.store.files.unused import discard
from sightmark_server.store.placing import place_city, place_landmarks
from sightmark_server.store.segments import NewSegment


class Change:
    def __init__(self, sql: Connection, city: CityRow, files: KeptFiles) -> None:
        self.sql = sql
        self.city = city
        self._files = files
        self.generation = take_numbers(sql, tables.state.c.last_serial)[0]
        self.to_place: set[int] = set()  # landmarks whose photos' positions have changed
        self.extent_changed = False
        self._photos: Counter[int | None] = Counter()  # gained, by landmark
        self._landmarks = 0

    def set_city(self, **columns: Any) -> None:
        self.sql.execute(cities.update().where(cities.c.key == self.city.key).values(columns))

    def delete_city(self) -> None:
        ours = photos.c.city == self.city.key
        for digests in self.sql.scalars(select(photos.c.digest).where(ours)).partitions(10_000):
            self._discard_photos(digests, destroy=True)
        self.sql.execute(photos.delete().where(ours))
        self._drop_segments(segments.c.city == self.city.key)
        discard(self.sql, [self.city.links_file, vocabulary_key(self.city.vocabulary_id)])
        self.sql.execute(cities.delete().filter_by(key=self.city.key))

    def set_links(self, file: str | None) -> None:
        discard(self.sql, [self.city.links_file])
        self.set_city(links_file=file)

    def set_word_list(self, word_list: WordList | None) -> None:
        self.sql.execute(tables.word_lists.delete().filter_by(city=self.city.key))
        if word_list is not None:
            row = {"city": self.city.key, "id": word_list.id, "data": word_list.to_bytes()}
            self.sql.execute(tables.word_lists.insert(), row)

    def set_landmark(self, key: int, **columns: Any) -> None:
        self.sql.execute(landmarks.update().where(landmarks.c.key == key).values(generation=self.generation, **columns))

    def add_landmarks(self, keys: dict[str, int]) -> None:
        """By id. A landmark that was deleted starts afresh, and an import may bring back what went with it."""
        rows, removals = [], tables.removals
        undone = removals.delete().where(removals.c.with_landmark | (removals.c.digest == ""))
        for landmark, key in keys.items():
            removed = self.sql.execute(undone.filter_by(city=self.city.key, landmark_id=landmark).returning(removals))
            folder = next((row.folder for row in removed.all() if not row.digest), None)
            name = name_from_id(folder or landmark)
            text = {"name": name, "search_text": search_text(landmark, name)}
            rows.append({"key": key, "id": landmark, "folder": folder, **text})
        if rows:
            self.sql.execute(landmarks.insert().values(city=self.city.key, generation=self.generation), rows)
        self._landmarks += len(rows)

    def delete_landmark(self, landmark: LandmarkRow) -> None:
        for photo in self.delete_photos(photos.c.landmark == landmark.key, destroy=True):
            self.note_removal(landmark.id, photo.digest, fingerprint=photo.fingerprint, with_landmark=True)
        self.sql.execute(landmarks.delete().where(landmarks.c.key == landmark.key))
        self.note_removal(landmark.id, "", folder=landmark.folder)
        self._landmarks -= 1
        self.extent_changed |= landmark.lat is not None

    def add_photos(self, segment: NewSegment, rows: Sequence[dict[str, Any]]) -> None:
        self.sql.execute(photos.insert().values(city=self.city.key, segment=self._add_segment(segment)), rows)
        for row in rows:
            self._count(row["landmark"], 1, placed=row["lat"] is not None)
        self.needs_maintenance()

    def move_photo(self, photo: PhotoRow, landmark: int | None) -> None:
        self.sql.execute(photos.update().where(photos.c.id == photo.id).values(landmark=landmark))
        self._count(photo.landmark, -1, placed=photo.lat is not None)
        self._count(landmark, 1, placed=photo.lat is not None)

    def place_photo(self, photo: int, position: Position) -> None:
        placing = photos.update().where(photos.c.id == photo).values(tables.position_columns(position))
        self._count(self.sql.scalar(placing.returning(photos.c.landmark)), 0, placed=True)
        self._renew_viewpoints(photos.c.id == photo)

    def hide_photos(self, which: ColumnElement[bool], *, hidden: bool) -> None:
        self.sql.execute(photos.update().where(which).values(hidden=hidden))
        self._renew_viewpoints(which)
        for landmark in self.sql.scalars(select(photos.c.landmark).where(which, photos.c.lat.is_not(None)).distinct()):
            self._count(landmark, 0, placed=True)

    def delete_photos(self, which: ColumnElement[bool], *, destroy: bool) -> Sequence[PhotoRow]:
        """Only an operator's deletion may `destroy` originals. Otherwise a check sets them aside."""
        rows = PhotoRow.where(self.sql, which)
        self.sql.execute(photos.delete().where(which))
        self._discard_photos([row.digest for row in rows], destroy=destroy)
        for row in rows:
            self._count(row.landmark, -1, placed=row.lat is not None)
        self._mark_deleted([(row.segment, row.id) for row in rows])
        self.needs_maintenance()
        return rows

    def note_removal(self, landmark_id: str | None, digest: str, **columns: Any) -> None:
        row = {"city": self.city.key, "landmark_id": landmark_id or "", "digest": digest}
        self.sql.execute(tables.removals.delete().filter_by(**row))
        self.sql.execute(tables.removals.insert().values(**row, **columns))

    def _add_segment(self, segment: NewSegment) -> int:
        key = take_numbers(self.sql, tables.state.c.last_serial)[0]
        contents = {"size": len(segment.photo_ids), "model_id": segment.model_id, "uncoded": segment.uncoded}
        where = {"key": key, "city": self.city.key, "file": segment.file, "generation": self.generation}
        self.sql.execute(segments.insert().values(**where, **contents))
        return key

    def refile(self, segment: NewSegment) -> None:
        """Let a new segment stand for these few photos, instead of what the index held of them."""
        which = photos.c.id.in_(segment.photo_ids)
        old = [(row.segment, row.id) for row in self.sql.execute(select(*photos.c["segment", "id"]).where(which))]
        self.sql.execute(photos.update().where(which).values(segment=self._add_segment(segment)))
        self._mark_deleted(old)
        self.needs_maintenance()

    def replace_segments(self, old: Collection[int], new: NewSegment) -> None:
        """Swap in a merged or rebuilt segment. Photos that left the old ones while it was written stay deleted."""
        in_old = photos.c.segment.in_(old)
        live, written = set(self.sql.scalars(select(photos.c.id).where(in_old))), set(new.photo_ids)
        for photo in live - written:
            self.sql.execute(photos.update().where(photos.c.id == photo).values(segment=None))
        key = self._add_segment(new)
        self.sql.execute(photos.update().where(in_old).values(segment=key))
        self._drop_segments(segments.c.key.in_(old))
        self._mark_deleted([(key, photo) for photo in written - live])

    def needs_maintenance(self) -> None:
        self.set_city(edited=self.generation)

    def finish(self) -> None:
        for key, gained in self._photos.items():
            if key is not None:
                self.sql.execute(landmarks.update().filter_by(key=key).values(photos=landmarks.c.photos + gained))
        if place_landmarks(self.sql, self.city, self.to_place, self.generation) or self.extent_changed:
            place_city(self.sql, self.city, self.generation)
        counts = {"photos": cities.c.photos + self._photos.total(), "landmarks": cities.c.landmarks + self._landmarks}
        self.set_city(generation=self.generation, **counts)

    def _discard_photos(self, digests: Sequence[str], *, destroy: bool) -> None:
        discard(self.sql, [*map(photo_key, digests), *map(thumbnail_key, digests)])
        if destroy:
            self._files.deleted.update(map(photo_key, digests))

    def _count(self, landmark: int | None, gained: int, *, placed: bool) -> None:
        self._photos[landmark] += gained
        if placed and landmark is not None:
            self.to_place.add(landmark)

    def _renew_viewpoints(self, which: ColumnElement[bool]) -> None:
        holding = segments.c.key.in_(select(photos.c.segment).where(which))
        self.sql.execute(segments.update().where(holding).values(generation=self.generation))

    def _mark_deleted(self, rows: Sequence[tuple[int | None, int]]) -> None:
        marks = [{"segment": segment, "photo": photo} for segment, photo in rows if segment is not None]
        if marks:
            self.sql.execute(tables.deletion_marks.insert(), marks)
        for key, count in Counter(mark["segment"] for mark in marks).items():
            marked = {"deleted": segments.c.deleted + count, "generation": self.generation}
            self.sql.execute(segments.update().where(segments.c.key == key).values(marked))
        self._drop_segments((segments.c.city == self.city.key) & (segments.c.deleted == segments.c.size))

    def _drop_segments(self, which: ColumnElement[bool]) -> None:
        discard(self.sql, self.sql.scalars(segments.delete().where(which).returning(segments.c.file)).all())
