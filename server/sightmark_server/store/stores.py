"""The catalogue and the storage together, and the two locks under which a city changes. Holding one is a value.

An `Edit` is the short lock, for the moments of a change. A `Maintenance` is the long one, for an import, a merge, a
boost or a rebuild, beside which live edits go on. Whoever needs both takes the long one first.
"""

import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from sightmark.errors import DamageError, FormatError, NotFoundError
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.search.index.entry import IndexedPhoto
from sightmark_server.index.compiler import compile_kernels
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import WAIT_SECONDS, Catalogue
from sightmark_server.store.catalogue.names import folded_city
from sightmark_server.store.catalogue.rows import find_city
from sightmark_server.store.catalogue.tables import CityRow
from sightmark_server.store.change import Change
from sightmark_server.store.files.files import Files, KeptFiles, open_storage
from sightmark_server.store.files.keys import model_key, vocabulary_key
from sightmark_server.store.files.storage import DiskFullError
from sightmark_server.store.query_log import QueryLog
from sightmark_server.store.segments import NewSegment, store_segment
from sightmark_server.store.snapshots import Snapshots
from sightmark_server.store.vocabularies import Vocabularies

log = logging.getLogger(__name__)

DAMAGED_MODEL = "the stored model is damaged: run `sightmark model install` again"


def open_catalogue(settings: Settings) -> Catalogue:
    url = settings.database_url.get_secret_value() if settings.database_url else None
    return Catalogue(settings.data, url, reserve=True)


class Stores:
    def __init__(self, settings: Settings) -> None:
        compile_kernels()
        self.storage = open_storage(settings)
        try:
            self.catalogue = open_catalogue(settings)
        except DiskFullError:
            if settings.database_url or settings.storage_url:
                raise
            # There was no reserve. This is the one file that nothing reads, as the program has its own copy.
            self.storage.delete(vocabulary_key(default_vocabulary().id))
            self.catalogue = open_catalogue(settings)
            log.warning("the disk is full, so a spare file was removed: run `sightmark check` when there is room")
        self.files = Files(self.catalogue, self.storage)
        try:
            self.files.claim()
        except BaseException:
            self.catalogue.close()
            raise
        self.vocabularies = Vocabularies(self.catalogue, self.storage)
        self.snapshots = Snapshots(settings, self.catalogue, self.storage, self.vocabularies)
        self.log = QueryLog(settings, self.catalogue)
        self._models = lru_cache(1)(self._load_model)

    def city(self, city: str) -> CityRow:
        return self.catalogue.ask(find_city, city)

    def model(self, model_id: str | None) -> Model | None:
        return self._models(model_id) if model_id else None

    @contextmanager
    def edit(self, city: str) -> Iterator["Edit"]:
        """No one else changes the city. On a full disk there is room to delete."""
        lock = self.catalogue.locks.exclusive(f"the city {folded_city(city)!r}", wait=WAIT_SECONDS)
        with self.catalogue.spare_room(), self.files.keep() as files, lock:
            yield Edit(self, self.city(city), files)

    @contextmanager
    def maintenance(self, city: str, *, wait: float = math.inf) -> Iterator["Maintenance"]:
        with self.catalogue.locks.exclusive(f"the index of {folded_city(city)!r}", wait=wait):
            yield Maintenance(self, city)

    def _load_model(self, model_id: str) -> Model:
        with suppress(FormatError):
            if (model := Model.load(self.storage.path(model_key(model_id)))).id == model_id:
                return model
        raise DamageError(DAMAGED_MODEL)


@dataclass(frozen=True)
class Edit:
    """The right to change a city: first write the new files, then commit."""

    stores: Stores
    city: CityRow  # as the edit found it
    files: KeptFiles

    def write_segment(self, photos: Iterable[IndexedPhoto]) -> NewSegment:
        self.stores.catalogue.require_room()
        vocabulary = self.stores.vocabularies.get(self.city.vocabulary_id)
        return store_segment(self.files, photos, vocabulary=vocabulary, model_id=self.city.model_id)

    @contextmanager
    def commit(self) -> Iterator[Change]:
        """One transaction, which this process's searches see at once."""
        if self.files.written:
            self.stores.catalogue.require_room()
        with self.stores.catalogue.write() as sql:
            yield (change := Change(sql, self.city, self.files))
            change.finish()
        self.stores.snapshots.expire(self.city.id)


class _LongEdit(Edit):
    @contextmanager
    def commit(self) -> Iterator[Change]:
        with self.stores.edit(self.city.id) as edit, edit.commit() as change:
            if change.city.key != self.city.key:
                raise NotFoundError(f"the city {self.city.id!r} was deleted meanwhile")
            yield change


@dataclass(frozen=True)
class Maintenance:
    """The right to do long work on a city's index, which one holder has at a time."""

    stores: Stores
    city: str

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """One that keeps other edits out only while it commits. Its `Change` has the city as it is by then."""
        with self.stores.files.keep() as files:
            yield _LongEdit(self.stores, self.stores.city(self.city), files)
