"""Copying a catalogue's rows, and the files that they name, to another catalogue and storage."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection, func, select

from sightmark.errors import DamageError
from sightmark_server.catalogue import tables
from sightmark_server.service import files
from sightmark_server.service.extraction import digest_of
from sightmark_server.service.progress import counter
from sightmark_server.service.records import BackupReport, Progress
from sightmark_server.storage import MissingFileError, Storage, store_file

ROWS_AT_ONCE = 5000
COUNTERS = ("last_serial", "last_landmark", "last_photo")
MODEL_COLUMNS = ("model_id", "model_bytes", "model_ready")
CONTENT = [table for table in tables.metadata.sorted_tables if table not in (tables.state, tables.garbage)]


def named_files(sql: Connection) -> Iterator[str]:
    for digest in sql.scalars(select(tables.photos.c.digest).distinct()):
        if digest:
            yield from (files.photo_key(digest), files.thumbnail_key(digest))
    yield from sql.scalars(select(tables.segments.c.file))
    yield from filter(None, sql.scalars(select(tables.cities.c.links_file)))
    yield from map(files.vocabulary_key, sql.scalars(select(tables.cities.c.vocabulary_id).distinct()))
    yield from map(files.model_key, filter(None, sql.scalars(select(tables.state.c.model_id))))


def copy_files(
    sql: Connection, source: Storage, target: Storage, progress: Progress | None, *, may_lack: Callable[[str], bool]
) -> BackupReport:
    """A damaged file is left out if `may_lack` says so of its key, and otherwise stops the copying."""
    keys, left_out = list(named_files(sql)), []

    def copy(key: str) -> int:
        try:
            return _copy_file(source, target, key)
        except DamageError:
            if not may_lack(key):
                raise
            left_out.append(key)
            return 0

    advance, size = counter(progress, len(keys)), 0
    with ThreadPoolExecutor(files.TRANSFERS) as pool:
        for start in range(0, len(keys), files.BATCH):
            for copied in pool.map(copy, keys[start : start + files.BATCH]):
                size += copied
                advance(1)
    cities, photos = (sql.scalar(select(func.count()).select_from(t)) or 0 for t in (tables.cities, tables.photos))
    return BackupReport(cities, photos, size, sorted(left_out))


def copy_rows(source: Connection, target: Connection) -> None:
    """Replace the target's content. It keeps its identity and its secret, and its counters never go back."""
    old = target.execute(select(tables.state).with_for_update()).mappings().one()
    new = source.execute(select(tables.state)).mappings().one()
    for table in reversed(CONTENT):
        target.execute(table.delete())
    for table in CONTENT:
        for rows in source.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
    counters = {name: max(old[name], new[name]) + 1 for name in COUNTERS}
    target.execute(tables.state.update().values(counters | {name: new[name] for name in MODEL_COLUMNS}))
    for table in (tables.cities, tables.landmarks, tables.segments):  # so that running servers read all of it afresh
        target.execute(table.update().values(generation=counters["last_serial"]))


def _copy_file(source: Storage, target: Storage, key: str) -> int:
    """What cannot be rebuilt must match the hash in its name. The rest is checked where it is used."""
    folder, name = key.partition("/")[0], key.rpartition("/")[2]
    derived = folder in ("index", "thumbnails")
    try:
        if folder == "index":
            store_file(target, key, path := source.path(key))
            return path.stat().st_size
        data = source.read(key)
    except MissingFileError:
        if derived:
            return 0
        raise
    if not derived and not digest_of(data).startswith(name):
        raise DamageError(f"the stored file {key} is damaged")
    target.write(key, data)
    return len(data)
