"""StoredSegment files: reading them from the storage, and writing new ones to it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.entry import IndexedPhoto
from sightmark_server.index.segment import StoredSegment, write_segment
from sightmark_server.store.catalogue.rows import CityRow
from sightmark_server.store.catalogue.tables import deletion_marks, photos, segments
from sightmark_server.store.files.files import new_index_key
from sightmark_server.store.files.storage import Storage


@dataclass(frozen=True)
class NewSegment:
    """A segment that is stored, but which the catalogue does not name yet."""

    file: str
    photo_ids: list[int]
    model_id: str | None
    uncoded: int


def segments_of(sql: Connection, city: CityRow) -> list[Any]:
    return list(sql.execute(select(segments).where(segments.c.city == city.key).order_by(segments.c.key)))


def deleted_in(sql: Connection, segment: Any) -> frozenset[int]:
    marks = select(deletion_marks.c.photo).where(deletion_marks.c.segment == segment.key)
    return frozenset(sql.scalars(marks) if segment.deleted else ())


def open_segment(storage: Storage, file: str) -> StoredSegment:
    return StoredSegment(storage.path(file))


def live_rows(segment: StoredSegment, deleted: Collection[int], model_id: str | None) -> Iterator[IndexedPhoto]:
    return (for_model(row, segment, model_id) for row in segment.photos(without=deleted))


def current_rows(sql: Connection, storage: Storage, city: CityRow, photo_ids: Collection[int]) -> list[IndexedPhoto]:
    """The rows that stand for these photos now, less those that have been deleted."""
    places = sql.execute(select(photos.c.id, segments.c.file).join(segments).where(photos.c.id.in_(photo_ids))).all()
    opened = {file: open_segment(storage, file) for file in {place.file for place in places}}
    return [
        for_model(opened[file].photo(photo), opened[file], city.model_id) for photo, file in sorted(map(tuple, places))
    ]


def for_model(row: IndexedPhoto, segment: StoredSegment, model_id: str | None) -> IndexedPhoto:
    """The row, less its code if that came from another model."""
    return row if segment.model_id == model_id else row._replace(entry=row.entry.with_code(None))


def store_segment(
    storage: Storage, written: list[str], rows: Iterable[IndexedPhoto], *, vocabulary: Vocabulary, model_id: str | None
) -> NewSegment:
    """Stream rows to a new file, whose key is added to `written`."""
    photo_ids: list[int] = []
    uncoded = 0

    def counted() -> Iterator[IndexedPhoto]:
        nonlocal uncoded
        for row in rows:
            photo_ids.append(row.photo_id)
            uncoded += row.entry.code is None
            yield row

    written.append(file := new_index_key("segment"))
    with storage.writing(file) as path:
        write_segment(path, counted(), vocabulary=vocabulary, model_id=model_id)
    return NewSegment(file, photo_ids, model_id, uncoded)
