"""The stored files: their keys, their checks, and their removal once nothing uses them.

An original is destroyed only if an operator deleted it. The catalogue's word is not enough for that, since a catalogue
can be older than the files. So a deletion also leaves a tombstone in the storage, and adding the photo removes it.
"""

import logging
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection, select, union_all

from sightmark.errors import DamageError, MismatchError
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import WAIT_SECONDS, Catalogue, insert_if_new
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.catalogue.tables import cities, garbage, photos, segments, state
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.files.set_aside import set_aside
from sightmark_server.store.files.storage import Folder, MissingFileError, Storage, StorageError

log = logging.getLogger(__name__)

FOLDERS = ("photos", "thumbnails", "index", "vocabularies", "models", "deleted")
FILES_FOLDER = "files"
OWNER_KEY = "catalogue-id"
LOCK = "the stored files"
BATCH = 500
TRANSFERS = 8  # files in flight at once: each mostly waits, for the disk or the network


@dataclass(frozen=True)
class _Originals:
    """What one piece of work has done to originals, by key."""

    created: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)


_originals: ContextVar[_Originals] = ContextVar("originals")  # of the `Files.kept` block under way


class Swept(NamedTuple):
    removed: int  # files left by interrupted work
    set_aside: int  # originals that the catalogue does not list
    unlisted: int  # more of those, left in place because other work is keeping the files


def open_storage(settings: Settings) -> Storage:
    if settings.storage_url is None:
        return Folder(settings.data / FILES_FOLDER)
    from sightmark_server.store.files.bucket import Bucket

    return Bucket(settings.storage_url, settings)


def photo_key(digest: str) -> str:
    return f"photos/{digest[:2]}/{digest}"


def thumbnail_key(digest: str) -> str:
    return f"thumbnails/{digest[:2]}/{digest}"


def vocabulary_key(vocabulary_id: str) -> str:
    return f"vocabularies/{vocabulary_id}"


def model_key(model_id: str) -> str:
    return f"models/{model_id}"


def new_index_key(suffix: str) -> str:
    return f"index/{uuid.uuid4().hex}.{suffix}"


def with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)


def without_checksum(key: str, data: bytes) -> bytes:
    if len(data) <= 4 or with_checksum(data[:-4]) != data:
        raise DamageError(f"the stored file {key} is damaged")
    return data[:-4]


def discard(sql: Connection, keys: Iterable[str | None]) -> None:
    """Note, in the transaction that lets go of them, that these files may now be unused."""
    if rows := [{"file": key} for key in keys if key]:
        sql.execute(insert_if_new(sql, garbage), rows)


def discard_photos(sql: Connection, digests: Iterable[str | None]) -> None:
    """For photos that are deleted or replaced, within `Files.kept`."""
    stored = list(filter(None, digests))
    discard(sql, (key(digest) for digest in stored for key in (photo_key, thumbnail_key)))
    _originals.get().deleted.update(map(photo_key, stored))


class Files:
    """A file is stored before the catalogue names it, and removed after the catalogue has stopped naming it."""

    def __init__(self, catalogue: Catalogue, storage: Storage) -> None:
        self._catalogue = catalogue
        self._storage = storage

    def claim(self, *, force: bool = False) -> None:
        if force or not self.is_claimed():
            self._storage.write(OWNER_KEY, self._identity())

    def is_claimed(self) -> bool:
        """Refuse another catalogue's storage, whose every file would look unused."""
        own = self._identity()
        if (owner := self._read(OWNER_KEY)) not in (None, own):
            raise MismatchError(
                "the stored photos belong to another catalogue than this one: check SIGHTMARK_DATABASE_URL and "
                "SIGHTMARK_STORAGE_URL or, if the catalogue was lost, restore a backup"
            )
        return owner is not None

    def photo(self, digest: str) -> bytes:
        if digest_of(data := self._storage.read(photo_key(digest))) != digest:
            raise DamageError(f"the stored file {photo_key(digest)} is damaged")
        return data

    def mend_photo(self, data: bytes) -> None:
        """Put the original back, if the stored copy is damaged."""
        try:
            self.photo(digest := digest_of(data))
        except DamageError:
            self._storage.write(photo_key(digest), data)

    def thumbnail(self, digest: str) -> bytes:
        return without_checksum(key := thumbnail_key(digest), self._storage.read(key))

    def model_is_sound(self, model_id: str) -> bool:
        self._storage.uncache(model_key(model_id))  # this machine's copy may differ
        try:
            return digest_of(self._storage.read(model_key(model_id))) == model_id
        except DamageError:
            return False

    def write_all(self, contents: dict[str, bytes]) -> None:
        """Within `kept`."""
        created = _originals.get().created

        def write(key: str) -> None:
            if _is_original(key):
                self._storage.delete(_tombstone(key))
                if self._read(key) is None:
                    created.add(key)
            self._storage.write(key, contents[key])

        _each(write, contents)

    @contextmanager
    def kept(self) -> Iterator[list[str]]:
        """No process removes a file during this block. Keys put in the list are removed if it fails, and are unused."""
        written: list[str] = []
        outer = _originals.set(originals := _Originals())
        try:
            with self._catalogue.locks.read_write(LOCK, write=False, wait=WAIT_SECONDS):
                yield written
                if any(map(_is_original, written)):  # it replaced photos, and no operator deleted those
                    originals.deleted.clear()
                with suppress(StorageError):  # then only the collection below knows of them
                    _each(lambda key: self._storage.write(_tombstone(key), b""), originals.deleted)
        except Exception:
            with suppress(StorageError), self.alone(wait=0):  # else they wait for the next check
                self._remove_unused(written, doomed=originals.created)
            self.collect()  # what others deleted meanwhile, which a full disk is waiting for
            raise
        finally:
            _originals.reset(outer)
        self.collect(originals.deleted)

    @contextmanager
    def alone(self, *, wait: float) -> Iterator[None]:
        """No change and no backup is under way during this block."""
        with self._catalogue.locks.read_write(LOCK, write=True, wait=wait):
            yield

    def collect(self, deleted: Collection[str] = ()) -> None:
        """Remove what changes have discarded. If other work is keeping the files, that work does it when it ends."""
        try:
            while keys := self._discarded():
                with self._catalogue.spare_room(), self.alone(wait=0):
                    self._remove_unused(keys, doomed=deleted)
                    _each(self._storage.delete, map(_tombstone, filter(_is_original, keys)))
                    with self._catalogue.write() as sql:
                        sql.execute(garbage.delete().where(garbage.c.file.in_(keys)))
        except BusyError:
            pass
        except StorageError as error:
            log.warning("unused files will be removed later: %s", error)

    def sweep(self, *, wait: float = 1) -> Swept:
        """Clear away all that the catalogue does not name. Originals that no operator deleted are set aside."""
        removed = saved = unlisted = 0
        for keys in (batch for folder in FOLDERS for batch in _batches(self._storage.keys(folder))):
            if not (suspects := self._unused(keys)):
                continue
            try:
                with self.alone(wait=wait):
                    removed += len(gone := self._remove_unused(suspects))
                    for key in set(self._unused(suspects)) - gone:
                        with suppress(MissingFileError):  # collected since it was listed
                            set_aside(self._storage, key)
                            self._catalogue.locks.confirm()
                            self._storage.delete(key)
                            saved += 1
            except BusyError:
                unlisted += sum(_is_original(key) and not self._is_deleted(key) for key in self._unused(suspects))
        return Swept(removed, saved, unlisted)

    def trim_cache(self) -> None:
        """Drop this machine's copies of files that another machine has removed."""
        for keys in _batches(key for key in self._storage.cached() if not key.endswith(".part")):
            for key in self._unused(keys):
                self._storage.uncache(key)

    def _discarded(self) -> list[str]:
        with self._catalogue.read() as sql:
            return list(sql.scalars(select(garbage.c.file).limit(BATCH)))

    def _identity(self) -> bytes:
        with self._catalogue.read() as sql:
            return str(sql.execute(select(state.c.id)).scalar_one()).encode()

    def _read(self, key: str) -> bytes | None:
        try:
            return self._storage.read(key)
        except MissingFileError:
            return None

    def _is_deleted(self, key: str) -> bool:
        return self._read(_tombstone(key)) is not None

    def _remove_unused(self, keys: Collection[str], *, doomed: Collection[str] = ()) -> set[str]:
        """An original stays unless it is `doomed` or has a tombstone. Returns what was removed."""
        removed = set()

        def remove(key: str) -> None:
            if not _is_original(key) or key in doomed or self._is_deleted(key):
                self._storage.delete(key)
                removed.add(key)

        for batch in _batches(keys):
            unused = self._unused(batch)
            self._catalogue.locks.confirm()
            _each(remove, unused)
        return removed

    def _unused(self, keys: Collection[str]) -> list[str]:
        # A file's name alone identifies it: a hash of its content, or a random number.
        names = [key.rpartition("/")[2] for key in keys]
        by_name = photos.c.digest, cities.c.vocabulary_id, state.c.model_id
        by_key = segments.c.file, cities.c.links_file
        users = [select(column).where(column.in_(names)) for column in by_name]
        users += [select(column).where(column.in_(keys)) for column in by_key]
        with self._catalogue.read() as sql:
            used = set(sql.scalars(union_all(*users)))
        return [key for key, name in zip(keys, names, strict=True) if key not in used and name not in used]


def _is_original(key: str) -> bool:
    return key.startswith("photos/") and not key.endswith(".part")


def _tombstone(key: str) -> str:
    return f"deleted/{key.rpartition('/')[2]}"


def _each(work: Callable[[str], None], keys: Iterable[str]) -> None:
    for batch in _batches(keys):
        with ThreadPoolExecutor(TRANSFERS) as pool:
            list(pool.map(work, batch))


def _batches(keys: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(keys)
    while batch := list(islice(remaining, BATCH)):
        yield batch
