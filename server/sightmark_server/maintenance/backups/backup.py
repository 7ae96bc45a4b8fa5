"""A backup is a data folder with SQLite and plain files, whatever the server runs on."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sightmark.errors import ConflictError, DamageError
from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.maintenance.backups.copying import copy_file, copy_rows, count_rows, named_files, work_in_rows
from sightmark_server.maintenance.backups.manifest import Manifest, hash_of, write_manifest
from sightmark_server.maintenance.backups.verifying import verify_file
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.settings import Settings
from sightmark_server.store.batches import in_threads
from sightmark_server.store.catalogue.database import SQLITE_FILE, Catalogue, copy_sqlite
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.files.files import Files, open_storage
from sightmark_server.store.files.keys import FILES_FOLDER, vocabulary_key
from sightmark_server.store.files.storage import DiskFullError, Folder, Storage, StorageError, disk_errors, make_folder
from sightmark_server.store.stores import open_catalogue


def backup(settings: Settings, target: Path, progress: Progress | None = None) -> Manifest:
    """Copy one moment's state, while searches and changes go on. A damaged file is left out, and reported."""
    with disk_errors():
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise ConflictError(f"{target} already exists: a backup needs a new or empty folder")
        if target.resolve().is_relative_to((settings.data / FILES_FOLDER).resolve()):
            raise ConflictError(f"{target} is among the server's own files: choose a folder outside them")
        make_folder(target)
    try:
        return _save(settings, target, progress)
    except BaseException as error:
        for made in target.iterdir():
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        if isinstance(error, DamageError):
            raise DamageError(f"no backup was made, because {error}") from error
        if isinstance(error, DiskFullError):
            raise StorageError(f"no backup was made, because the disk is full at {target}") from error
        raise


def _save(settings: Settings, target: Path, progress: Progress | None) -> Manifest:
    storage, saved, vocabulary = open_storage(settings), Folder(target / FILES_FOLDER), default_vocabulary()
    hashes, left_out = {}, []

    def save(key: str) -> int:
        try:
            if key == vocabulary_key(vocabulary.id):  # the stored copy may have made way on a full disk
                saved.write(key, vocabulary.to_bytes())
            else:
                copy_file(storage, saved, key)
            hashes[f"{FILES_FOLDER}/{key}"] = verify_file(saved, key)
        except DamageError:
            saved.delete(key)
            left_out.append(key)
            return 0
        return saved.path(key).stat().st_size

    with _source(settings, storage, target) as catalogue, catalogue.read() as sql:
        keys = list(named_files(sql))
        advance = counter(progress, len(keys) + work_in_rows(sql))
        size = sum(in_threads(save, keys, advance=advance))
        with closing(Catalogue(target)) as copy:
            with copy.write() as copy_sql:
                copy_rows(sql, copy_sql, advance)
            copy.checkpoint()  # closing does so too, but keeps quiet if the disk is full
        cities, photos = count_rows(sql)
    manifest = Manifest(format=2, cities=cities, photos=photos, bytes=size, left_out=sorted(left_out))
    write_manifest(target, manifest, {SQLITE_FILE: hash_of(target / SQLITE_FILE), **dict(sorted(hashes.items()))})
    return manifest


@contextmanager
def _source(settings: Settings, storage: Storage, target: Path) -> Iterator[Catalogue]:
    """The catalogue, with its files kept. Where that takes a write which the disk refuses, a copy of it."""
    with ExitStack() as stack:
        try:
            catalogue = stack.enter_context(closing(open_catalogue(settings)))
            with catalogue.spare_room():  # on some file systems, even a lock takes room
                stack.enter_context(Files(catalogue, storage).keep())
        except StorageError as error:
            if settings.database_url or isinstance(error, BusyError):
                raise
            stack.close()
            with disk_errors():
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=target)))
            copy_sqlite(settings.data, scratch)
            catalogue = stack.enter_context(closing(Catalogue(scratch)))
        Files(catalogue, storage).is_claimed()
        yield catalogue
