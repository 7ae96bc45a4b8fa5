"""Segment files: reading them from the storage, and writing new ones to it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from sightmark.vocabulary import Vocabulary
from sightmark_server.catalogue.tables import deletion_marks, photos, segments
from sightmark_server.index.segment import Row, Segment, write_segment
from sightmark_server.service.files import new_index_key
from sightmark_server.service.rows import CityRow
from sightmark_server.storage import Storage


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


def open_segment(storage: Storage, file: str) -> Segment:
    return Segment.open(storage.path(file))


def live_rows(segment: Segment, deleted: Collection[int], model_id: str | None) -> Iterator[Row]:
    return (for_model(row, segment, model_id) for row in segment.rows(without=deleted))


def current_rows(sql: Connection, storage: Storage, city: CityRow, photo_ids: Collection[int]) -> list[Row]:
    """The rows that stand for these photos now, less those that have been deleted."""
    places = sql.execute(select(photos.c.id, segments.c.file).join(segments).where(photos.c.id.in_(photo_ids))).all()
    opened = {file: open_segment(storage, file) for file in {place.file for place in places}}
    return [
        for_model(opened[file].row(photo), opened[file], city.model_id) for photo, file in sorted(map(tuple, places))
    ]


def for_model(row: Row, segment: Segment, model_id: str | None) -> Row:
    """The row, less its code if that came from another model."""
    return row if segment.model_id == model_id else row._replace(entry=row.entry.with_code(None))


def store_segment(
    storage: Storage, written: list[str], rows: Iterable[Row], *, vocabulary: Vocabulary, model_id: str | None
) -> NewSegment:
    """Stream rows to a new file, whose key is added to `written`."""
    photo_ids: list[int] = []
    uncoded = 0

    def counted() -> Iterator[Row]:
        nonlocal uncoded
        for row in rows:
            photo_ids.append(row.photo_id)
            uncoded += row.entry.code is None
            yield row

    written.append(file := new_index_key("segment"))
    with storage.writing(file) as path:
        write_segment(path, counted(), vocabulary=vocabulary, model_id=model_id)
    return NewSegment(file, photo_ids, model_id, uncoded)
