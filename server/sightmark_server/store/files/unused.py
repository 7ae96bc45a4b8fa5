"""Removing the stored files that the catalogue has stopped naming.

An original is destroyed only if an operator deleted it. The catalogue's word is not enough for that, since a catalogue
can be older than the files. So a deletion also leaves a tombstone in the storage, and adding the photo removes it.
"""

import logging
import re
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, select, union_all

from sightmark_server.store.batches import BATCH, batched, in_threads
from sightmark_server.store.catalogue.database import Catalogue, insert_into
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.catalogue.tables import cities, garbage, photos, segments, state
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.files.keys import FOLDERS, SET_ASIDE, is_original, name_in, tombstone_key
from sightmark_server.store.files.storage import MissingFileError, Storage, StorageError

log = logging.getLogger(__name__)

LOCK = "the stored files"  # shared by all who need them to stay
EXTENSIONS = {  # by how the file starts
    rb"\xff\xd8": "jpg",
    rb"\x89PNG": "png",
    rb"RIFF": "webp",
    rb"II|MM": "tif",
    rb"....ftyp.{0,40}avi[fs]": "avif",
    rb"....ftyp": "heic",
}


class Swept(NamedTuple):
    removed: int  # files left by interrupted work
    set_aside: int  # originals that the catalogue does not list
    unlisted: int  # more of those, left where they are because other work is keeping the files


def discard(sql: Connection, keys: Iterable[str | None]) -> None:
    """Note, in the transaction that lets go of them, that these files may now be unused."""
    if rows := [{"file": key} for key in keys if key]:
        sql.execute(insert_into(sql, garbage).on_conflict_do_nothing(), rows)


def set_aside(storage: Storage, key: str) -> None:
    """Copy a stored original to a name that a viewer opens and an import takes."""
    data = storage.read(key)
    extension = next((name for start, name in EXTENSIONS.items() if re.match(start, data, re.DOTALL)), "bin")
    storage.write(f"{SET_ASIDE}/{digest_of(data)}.{extension}", data)


@dataclass(frozen=True)
class UnusedFiles:
    catalogue: Catalogue
    storage: Storage

    def alone(self, *, wait: float) -> AbstractContextManager[None]:
        """No change and no backup is under way during this block."""
        return self.catalogue.locks.read_write(LOCK, write=True, wait=wait)

    def take_back(self, written: Collection[str], created: Collection[str]) -> None:
        """Remove what failed work has written, or else leave it to the next check."""
        with suppress(StorageError), self.alone(wait=0):
            self._remove(written, doomed=created)

    def collect(self, deleted: Collection[str] = ()) -> None:
        """Remove what changes have discarded. If other work is keeping the files, that work does it when it ends."""
        try:
            while keys := self.catalogue.values(select(garbage.c.file).limit(BATCH)):
                with self.catalogue.spare_room(), self.alone(wait=0):
                    self._remove(keys, doomed=deleted)
                    in_threads(self.storage.delete, map(tombstone_key, filter(is_original, keys)))
                    with self.catalogue.write() as sql:
                        sql.execute(garbage.delete().where(garbage.c.file.in_(keys)))
        except BusyError:
            pass
        except StorageError as error:
            log.warning("unused files will be removed later: %s", error)

    def sweep(self, *, wait: float = 1) -> Swept:
        """Clear away all that the catalogue does not name. Originals that no operator deleted are set aside."""
        self.collect()
        removed = saved = unlisted = 0
        batches = (batch for folder in FOLDERS for batch in batched(self.storage.keys(folder)))
        for keys in filter(None, map(self._among, batches)):
            try:
                with self.alone(wait=wait):
                    removed += len(gone := self._remove(keys))
                    for key in set(self._among(keys)) - gone:
                        with suppress(MissingFileError):  # collected since it was listed
                            set_aside(self.storage, key)
                            self.catalogue.locks.confirm()
                            self.storage.delete(key)
                            saved += 1
            except BusyError:
                unlisted += sum(map(self._is_spared, self._among(keys)))
        return Swept(removed, saved, unlisted)

    def trim_cache(self) -> None:
        """Drop this machine's copies of files that another machine has removed."""
        for keys in batched(key for key in self.storage.cached() if not key.endswith(".part")):
            for key in self._among(keys):
                self.storage.uncache(key)

    def _is_spared(self, key: str) -> bool:
        return is_original(key) and self.storage.read_if_any(tombstone_key(key)) is None

    def _remove(self, keys: Collection[str], *, doomed: Collection[str] = ()) -> set[str]:
        """An original stays unless it is `doomed` or has a tombstone. Returns what was removed."""
        removed = set()

        def remove(key: str) -> None:
            if key in doomed or not self._is_spared(key):
                self.storage.delete(key)
                removed.add(key)

        for unused in map(self._among, batched(keys)):
            self.catalogue.locks.confirm()
            in_threads(remove, unused)
        return removed

    def _among(self, keys: Collection[str]) -> list[str]:
        by_name = photos.c.digest, cities.c.vocabulary_id, state.c.model_id
        users = [select(column).where(column.in_(list(map(name_in, keys)))) for column in by_name]
        users += [select(column).where(column.in_(keys)) for column in (segments.c.file, cities.c.links_file)]
        used = set(self.catalogue.values(union_all(*users)))
        return [key for key in keys if key not in used and name_in(key) not in used]
