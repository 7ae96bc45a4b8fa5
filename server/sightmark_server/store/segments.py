"""Segment files: reading them from the storage, and writing new ones to it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.entry import IndexedPhoto
from sightmark_server.index.segment import StoredSegment, write_segment
from sightmark_server.store.catalogue.tables import CityRow, PhotoRow, SegmentRow, deletion_marks, segments
from sightmark_server.store.files.files import KeptFiles
from sightmark_server.store.files.keys import new_index_key
from sightmark_server.store.files.storage import Storage


@dataclass(frozen=True)
class NewSegment:
    """A segment that is stored, but which the catalogue does not name yet."""

    file: str
    photo_ids: list[int]
    model_id: str | None
    uncoded: int


def segments_of(sql: Connection, city: CityRow) -> Sequence[SegmentRow]:
    return SegmentRow.where(sql, segments.c.city == city.key)


def deleted_in(sql: Connection, segment: SegmentRow) -> frozenset[int]:
    marks = select(deletion_marks.c.photo).where(deletion_marks.c.segment == segment.key)
    return frozenset(sql.scalars(marks) if segment.deleted else ())


def open_segment(storage: Storage, file: str) -> StoredSegment:
    return StoredSegment(storage.path(file))


def indexed_photos(storage: Storage, rows: Sequence[PhotoRow], model_id: str | None) -> list[IndexedPhoto]:
    """What the index holds of these photos."""
    opened = {file: open_segment(storage, file) for file in {row.file for row in rows} if file}
    return [for_model(opened[row.file].photo(row.id), opened[row.file], model_id) for row in rows if row.file]


def for_model(photo: IndexedPhoto, segment: StoredSegment, model_id: str | None) -> IndexedPhoto:
    """The photo, less its code if that came from another model."""
    return photo if segment.model_id == model_id else photo._replace(entry=photo.entry.with_code(None))


def store_segment(
    files: KeptFiles, photos: Iterable[IndexedPhoto], *, vocabulary: Vocabulary, model_id: str | None
) -> NewSegment:
    """Stream photos to a new file."""
    uncoded: dict[int, bool] = {}

    def counted() -> Iterator[IndexedPhoto]:
        for photo in photos:
            uncoded[photo.photo_id] = photo.entry.code is None
            yield photo

    with files.writing(file := new_index_key("segment")) as path:
        write_segment(path, counted(), vocabulary=vocabulary, model_id=model_id)
    return NewSegment(file, list(uncoded), model_id, sum(uncoded.values()))
