"""The stored files. One is stored before the catalogue names it, and removed after the catalogue has stopped."""

import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlalchemy import select

from sightmark.errors import DamageError, MismatchError
from sightmark_server.settings import Settings
from sightmark_server.store.batches import TRANSFERS, in_threads
from sightmark_server.store.catalogue.database import WAIT_SECONDS, Catalogue
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.files import keys
from sightmark_server.store.files.storage import Folder, Storage, StorageError
from sightmark_server.store.files.unused import LOCK, UnusedFiles


def open_storage(settings: Settings) -> Storage:
    if settings.storage_url is None:
        return Folder(settings.data / keys.FILES_FOLDER)
    from sightmark_server.store.files.bucket import Bucket

    return Bucket(settings.storage_url, settings)


def with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)


def without_checksum(key: str, data: bytes) -> bytes:
    if len(data) <= 4 or with_checksum(data[:-4]) != data:
        raise DamageError(f"the stored file {key} is damaged")
    return data[:-4]


class KeptFiles:
    """While this is held, no process removes a file. What is written through it goes again if the work fails."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.written: list[str] = []
        self.created: set[str] = set()  # the originals among those that were not there before
        self.deleted: set[str] = set()  # the originals that an operator has deleted

    def writing(self, key: str) -> AbstractContextManager[Path]:
        self.written.append(key)
        return self.storage.writing(key)

    def write(self, key: str, data: bytes) -> None:
        self.written.append(key)
        if keys.is_original(key):
            self.storage.delete(keys.tombstone_key(key))
            if self.storage.read_if_any(key) is None:
                self.created.add(key)
        self.storage.write(key, data)


class Files:
    def __init__(self, catalogue: Catalogue, storage: Storage) -> None:
        self._catalogue = catalogue
        self._storage = storage
        self.unused = UnusedFiles(catalogue, storage)

    @contextmanager
    def keep(self) -> Iterator[KeptFiles]:
        kept = KeptFiles(self._storage)
        try:
            with self._catalogue.locks.read_write(LOCK, write=False, wait=WAIT_SECONDS):
                yield kept
                with suppress(StorageError):  # then only the collection below knows of them
                    in_threads(lambda key: self._storage.write(keys.tombstone_key(key), b""), kept.deleted)
        except Exception:
            self.unused.take_back(kept.written, kept.created)
            self.unused.collect()  # what others deleted meanwhile, which a full disk is waiting for
            raise
        self.unused.collect(kept.deleted)

    def claim(self, *, force: bool = False) -> None:
        if force or not self.is_claimed():
            self._storage.write(keys.OWNER_KEY, self._catalogue.state().id.encode())

    def is_claimed(self) -> bool:
        """Refuse another catalogue's storage, whose every file would look unused, and a mistyped bucket."""
        owner = self._storage.read_if_any(keys.OWNER_KEY)
        if owner not in (None, self._catalogue.state().id.encode()):
            raise MismatchError(
                "the stored photos belong to another catalogue than this one: check SIGHTMARK_DATABASE_URL and "
                "SIGHTMARK_STORAGE_URL or, if the catalogue was lost, restore a backup"
            )
        if owner is None and not isinstance(self._storage, Folder):
            sample = self._catalogue.values(select(photos.c.digest).limit(TRANSFERS))
            if sample and not any(in_threads(self._storage.read_if_any, map(keys.photo_key, sample))):
                raise MismatchError(
                    "the catalogue lists photos that the bucket does not hold: check the bucket and the prefix in "
                    "SIGHTMARK_STORAGE_URL or, if the files were lost, restore a backup"
                )
        return owner is not None

    def photo(self, digest: str) -> bytes:
        if digest_of(data := self._storage.read(key := keys.photo_key(digest))) != digest:
            raise DamageError(f"the stored file {key} is damaged")
        return data

    def mend_photo(self, data: bytes) -> None:
        """Put the original back, if the stored copy is damaged."""
        if self._storage.read_if_any(key := keys.photo_key(digest_of(data))) != data:
            self._storage.write(key, data)

    def thumbnail(self, digest: str) -> bytes:
        return without_checksum(key := keys.thumbnail_key(digest), self._storage.read(key))

    def model_is_sound(self, model_id: str) -> bool:
        self._storage.uncache(key := keys.model_key(model_id))  # this machine's copy may differ
        return digest_of(self._storage.read_if_any(key) or b"") == model_id
