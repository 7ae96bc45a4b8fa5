"""The stored files: their keys, their checks, and their removal once nothing uses them."""

import logging
import uuid
import zlib
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice

from sqlalchemy import Connection, select, union_all

from sightmark.errors import DamageError, MismatchError
from sightmark_server.catalogue.database import WAIT_SECONDS, Catalogue, insert_if_new
from sightmark_server.catalogue.locks import BusyError
from sightmark_server.catalogue.tables import cities, garbage, photos, segments, state
from sightmark_server.service.extraction import digest_of
from sightmark_server.settings import Settings
from sightmark_server.storage import Folder, MissingFileError, Storage, StorageError

log = logging.getLogger(__name__)

FOLDERS = ("photos", "thumbnails", "index", "vocabularies", "models")
FILES_FOLDER = "files"
OWNER_KEY = "catalogue-id"
LOCK = "the stored files"
BATCH = 500
TRANSFERS = 8  # files in flight at once: each mostly waits, for the disk or the network


def open_storage(settings: Settings) -> Storage:
    if settings.storage_url is None:
        return Folder(settings.data / FILES_FOLDER)
    from sightmark_server.bucket import Bucket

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


def discard(sql: Connection, keys: Iterable[str | None]) -> None:
    """Note, in the transaction that lets go of them, that these files may now be unused."""
    if rows := [{"file": key} for key in keys if key]:
        sql.execute(insert_if_new(sql, garbage), rows)


def discard_photos(sql: Connection, digests: Iterable[str | None]) -> None:
    discard(sql, (key(digest) for digest in digests if digest for key in (photo_key, thumbnail_key)))


class Files:
    """A file is stored before the catalogue names it, and removed after the catalogue has stopped naming it."""

    def __init__(self, catalogue: Catalogue, storage: Storage) -> None:
        self._catalogue = catalogue
        self._storage = storage

    def claim(self, *, force: bool = False) -> None:
        """Refuse another catalogue's storage, whose every file would look unused."""
        with self._catalogue.read() as sql:
            own = sql.execute(select(state.c.id)).scalar_one().encode()
        try:
            owner = self._storage.read(OWNER_KEY)
        except MissingFileError:
            owner = None
        if owner is None or force:
            self._storage.write(OWNER_KEY, own)
        elif owner != own:
            raise MismatchError(
                "the stored photos belong to another catalogue than this one: check SIGHTMARK_DATABASE_URL and "
                "SIGHTMARK_STORAGE_URL or, if the catalogue was lost, restore a backup"
            )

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
        data = self._storage.read(thumbnail_key(digest))
        if len(data) <= 4 or with_checksum(data[:-4]) != data:
            raise DamageError(f"the stored file {thumbnail_key(digest)} is damaged")
        return data[:-4]

    def model_is_sound(self, model_id: str) -> bool:
        self._storage.uncache(model_key(model_id))  # this machine's copy may differ
        try:
            return digest_of(self._storage.read(model_key(model_id))) == model_id
        except DamageError:
            return False

    def write_all(self, contents: dict[str, bytes]) -> None:
        with ThreadPoolExecutor(TRANSFERS) as pool:
            list(pool.map(self._storage.write, contents, contents.values()))

    @contextmanager
    def kept(self) -> Iterator[list[str]]:
        """No process removes a file during this block. Keys put in the list are removed after it, if unused."""
        written: list[str] = []
        try:
            with self._catalogue.locks.read_write(LOCK, write=False, wait=WAIT_SECONDS):
                yield written
        except Exception:
            with suppress(StorageError), self.alone(wait=0):  # else they wait for the next check
                self._remove_unused(written)
            raise
        self.collect()

    @contextmanager
    def alone(self, *, wait: float) -> Iterator[None]:
        """No change and no backup is under way during this block."""
        with self._catalogue.locks.read_write(LOCK, write=True, wait=wait):
            yield

    def collect(self) -> None:
        """Remove what changes have discarded. If other work is keeping the files, that work does it when it ends."""
        try:
            while keys := self._discarded():
                with self.alone(wait=0):
                    self._remove_unused(keys)
                    with self._catalogue.write() as sql:
                        sql.execute(garbage.delete().where(garbage.c.file.in_(keys)))
        except BusyError:
            pass
        except StorageError as error:
            log.warning("unused files will be removed later: %s", error)

    def sweep(self) -> int:
        """Remove what interrupted work left behind, and count it."""
        removed = 0
        for keys in _batches(key for folder in FOLDERS for key in self._storage.keys(folder)):
            if suspects := self._unused(keys):
                with suppress(BusyError), self.alone(wait=1):
                    removed += self._remove_unused(suspects)
        return removed

    def trim_cache(self) -> None:
        """Drop this machine's copies of files that another machine has removed."""
        for keys in _batches(key for key in self._storage.cached() if not key.endswith(".part")):
            for key in self._unused(keys):
                self._storage.uncache(key)

    def _discarded(self) -> list[str]:
        with self._catalogue.read() as sql:
            return list(sql.scalars(select(garbage.c.file).limit(BATCH)))

    def _remove_unused(self, keys: Collection[str]) -> int:
        unused = [key for batch in _batches(keys) for key in self._unused(batch)]
        with ThreadPoolExecutor(TRANSFERS) as pool:
            list(pool.map(self._storage.delete, unused))
        return len(unused)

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


def _batches(keys: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(keys)
    while batch := list(islice(remaining, BATCH)):
        yield batch
