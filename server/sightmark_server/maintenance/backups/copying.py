"""Copying a catalogue's rows, and the files that they name, to another catalogue and storage."""

import math
import shutil
from collections.abc import Callable, Iterator

from sqlalchemy import Connection, func, select

from sightmark_server.store.catalogue import tables
from sightmark_server.store.files import keys
from sightmark_server.store.files.storage import Folder, Storage

ROWS_AT_ONCE = 1000  # an offered photo's row has about 100 KB
ROWS_A_FILE = 20  # that take as long to copy, for a progress bar
COUNTERS = ("last_serial", "last_landmark", "last_photo")
MODEL_COLUMNS = ("model_id", "model_bytes", "model_ready")
CONTENT = [table for table in tables.metadata.sorted_tables if table not in (tables.state, tables.garbage)]


def named_files(sql: Connection) -> Iterator[str]:
    for digest in sql.scalars(select(tables.photos.c.digest).distinct()):
        yield from (keys.photo_key(digest), keys.thumbnail_key(digest))
    yield from sql.scalars(select(tables.segments.c.file))
    yield from filter(None, sql.scalars(select(tables.cities.c.links_file)))
    yield from map(keys.vocabulary_key, sql.scalars(select(tables.cities.c.vocabulary_id).distinct()))
    yield from map(keys.model_key, filter(None, sql.scalars(select(tables.state.c.model_id))))


def copy_file(source: Storage, target: Storage, key: str) -> None:
    """A segment is large, so it is streamed. But a bucket is read past its cache, which may be stale or full."""
    if key.endswith(".segment") and isinstance(source, Folder):
        with target.writing(key) as path:
            shutil.copyfile(source.path(key), path)
    else:
        target.write(key, source.read(key))


def count_rows(sql: Connection) -> tuple[int, int]:
    """Of cities, and of photos."""
    cities, photos = (sql.scalar(select(func.count()).select_from(t)) or 0 for t in (tables.cities, tables.photos))
    return cities, photos


def work_in_rows(sql: Connection) -> int:
    """About what `copy_rows` will report, in files. A long query log takes longer than all the photos."""
    return sum(sql.scalar(select(func.count()).select_from(table)) or 0 for table in CONTENT) // ROWS_A_FILE


def copy_rows(source: Connection, target: Connection, advance: Callable[[int], None]) -> None:
    """Replace the target's content. It keeps its identity and its secret, and its counters never go back."""
    old = target.execute(select(tables.state).with_for_update()).mappings().one()
    new = source.execute(select(tables.state)).mappings().one()
    for table in reversed(CONTENT):
        target.execute(table.delete())
    for table in CONTENT:
        columns = table.c.keys()
        for rows in source.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE)).partitions():
            target.execute(table.insert(), [dict(zip(columns, row, strict=True)) for row in rows])
            advance(math.ceil(len(rows) / ROWS_A_FILE))
    counters = {name: max(old[name], new[name]) + 1 for name in COUNTERS}
    target.execute(tables.state.update().values(counters | {name: new[name] for name in MODEL_COLUMNS}))
    for table in (tables.cities, tables.landmarks, tables.segments):  # so that running servers read all of it afresh
        target.execute(table.update().values(generation=counters["last_serial"]))
