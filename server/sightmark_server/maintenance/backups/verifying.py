"""Proving a backup whole, before anything is replaced with it."""

import shutil
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, select

from sightmark.errors import DamageError, MismatchError
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.links import Links
from sightmark_server.maintenance.backups.copying import count_rows, named_files
from sightmark_server.maintenance.backups.manifest import HASHES, MANIFEST, Manifest, hash_of, read_manifest
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.store.batches import in_threads
from sightmark_server.store.catalogue.database import SQLITE_FILE, Catalogue
from sightmark_server.store.catalogue.names import folded_city, search_text
from sightmark_server.store.catalogue.tables import CityRow, SegmentRow, cities, landmarks, metadata, photos, state
from sightmark_server.store.files.files import without_checksum
from sightmark_server.store.files.keys import FILES_FOLDER, name_in
from sightmark_server.store.files.storage import DiskFullError, Folder, disk_errors
from sightmark_server.store.segments import deleted_in, open_segment
from sightmark_server.store.vocabularies import stored_list

DERIVED = ("index/", "thumbnails/")  # any other file is named by its hash


def verify_backup(source: Path, scratch: Path, progress: Progress | None) -> tuple[Manifest, list[str]]:
    """Also returns the keys of its files, and leaves its catalogue in `scratch`, brought up to the newest schema."""
    manifest, hashes = read_manifest(source)
    with disk_errors():
        for log in (source / f"{SQLITE_FILE}-wal", source / f"{SQLITE_FILE}-journal"):
            if log.exists() and log.stat().st_size:
                raise DamageError(f"{log.name} is no part of a backup, so its catalogue may have been changed")
        copy = shutil.copyfile(source / SQLITE_FILE, scratch / SQLITE_FILE)
    if not copy.stat().st_size:
        raise DamageError(f"{SQLITE_FILE} is empty")
    if hashes is not None and hashes.pop(SQLITE_FILE, None) != hash_of(copy):
        raise DamageError(f"{SQLITE_FILE} does not match its hash in {HASHES}")

    stored = Folder(source / FILES_FOLDER)
    keys = _verify_catalogue(scratch, manifest, stored, hashed=hashes is not None)

    def size_of(key: str) -> int:
        digest = verify_file(stored, key)
        if hashes is not None and hashes.get(f"{FILES_FOLDER}/{key}") != digest:
            raise DamageError(f"the stored file {key} does not match its hash in {HASHES}")
        return stored.path(key).stat().st_size

    if (size := sum(in_threads(size_of, keys, advance=counter(progress, len(keys))))) != manifest.bytes:
        raise DamageError(f"a file is missing or has changed: {size} bytes are stored, of {manifest.bytes} saved")
    return manifest, keys


def verify_file(folder: Folder, key: str) -> str:
    """Check what a stored file can tell of itself, and return its hash."""
    digest = hash_of(folder.path(key))
    if key.endswith(".segment"):
        open_segment(folder, key).verify()
    elif key.endswith(".links"):
        Links.from_bytes(folder.read(key))
    elif key.startswith(DERIVED):
        without_checksum(key, folder.read(key))
    elif not digest.startswith(name_in(key)):
        raise DamageError(f"the stored file {key} is damaged")
    return digest


def _verify_catalogue(scratch: Path, manifest: Manifest, stored: Folder, *, hashed: bool) -> list[str]:
    try:
        with closing(Catalogue(scratch)) as saved, saved.read() as sql:
            saved.verify()
            if (counts := count_rows(sql)) != (manifest.cities, manifest.photos):
                raise DamageError(f"{SQLITE_FILE} lists {counts[1]} photos in {counts[0]} cities, unlike {MANIFEST}")
            left_out = set(manifest.left_out)
            keys = [key for key in named_files(sql) if key not in left_out]
            if hashed:
                return keys
            _cross_check(sql, stored)
            # Format 1 does not list a derived file that was missing. The sum of the sizes tells if one was lost since.
            return [key for key in keys if not key.startswith(DERIVED) or (stored.root / key).exists()]
    except (DamageError, DiskFullError, MismatchError):
        raise
    except Exception as error:  # a changed byte can surface in SQLite, Alembic, JSON or any of our own readers
        raise DamageError(f"{SQLITE_FILE} cannot be read ({str(error).partition(chr(10))[0]})") from error


def _cross_check(sql: Connection, stored: Folder) -> None:
    """For want of a hash: read every row, and compare all that is recorded twice."""
    for table in metadata.sorted_tables:
        for _ in sql.execute(select(table)):
            pass
    held = select(func.count()).select_from(photos)
    agreed = [sql.execute(select(func.count()).select_from(state)).scalar_one() == 1]
    for table, owner in ((cities, photos.c.city), (landmarks, photos.c.landmark)):
        for row in sql.execute(select(table, held.where(owner == table.c.key).scalar_subquery().label("held"))):
            agreed.append((row.photos, row.search_text) == (row.held, search_text(row.id, row.name)))
    for city in CityRow.where(sql):
        agreed.append(city.folded_id == folded_city(city.id))
        stored_list(sql, city)
    for part in SegmentRow.where(sql):
        if (stored.root / part.file).exists():
            segment, deleted = open_segment(stored, part.file), deleted_in(sql, part)
            indexed = dict(zip(segment.photo_ids.tolist(), segment.landmark_ids.tolist(), strict=True))
            listed = select(photos.c.id, func.coalesce(photos.c.landmark, BACKGROUND)).filter_by(segment=part.key)
            live = {(photo, landmark) for photo, landmark in indexed.items() if photo not in deleted}
            agreed.append(live == set(map(tuple, sql.execute(listed))) and len(indexed) == part.size)
    if not all(agreed):
        raise DamageError(f"{SQLITE_FILE} disagrees with itself or with the index")
