"""The catalogue and the storage together, and the steps by which anything in them changes.

Each city has two locks. `tending` is for long work (import, merging, boosting, rebuilding) and `editing` for the
moments of a change, so that a live edit never waits for long work. Whoever needs both takes `tending` first.
"""

import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Column

from sightmark.errors import DamageError, FormatError, NotFoundError
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.search.index.entry import IndexedPhoto
from sightmark_server.index.compiler import compile_kernels
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import WAIT_SECONDS, Catalogue, take_numbers
from sightmark_server.store.catalogue.names import folded_city
from sightmark_server.store.catalogue.rows import CityRow, find_city
from sightmark_server.store.change import Change
from sightmark_server.store.files.files import Files, model_key, open_storage, vocabulary_key
from sightmark_server.store.files.storage import DiskFullError
from sightmark_server.store.segments import NewSegment, store_segment
from sightmark_server.store.snapshots import Snapshots
from sightmark_server.store.vocabularies import Vocabularies

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    """Work on a city before its commit. The files that it writes are removed again if it fails."""

    city: CityRow
    written: list[str]


def open_catalogue(settings: Settings) -> Catalogue:
    url = settings.database_url.get_secret_value() if settings.database_url else None
    return Catalogue(settings.data, url, reserve=True)


class Stores:
    def __init__(self, settings: Settings) -> None:
        compile_kernels()
        self.settings = settings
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
        self.vocabularies = Vocabularies(self.catalogue, self.storage)
        self.snapshots = Snapshots(settings, self.catalogue, self.storage, self.vocabularies)
        self._models = lru_cache(1)(self._load_model)

    def city(self, city: str) -> CityRow:
        with self.catalogue.read() as sql:
            return find_city(sql, city)

    def model(self, model_id: str | None) -> Model | None:
        return self._models(model_id) if model_id else None

    def take_numbers(self, counter: Column[int], count: int) -> range:
        if not count:
            return range(0)
        with self.catalogue.write() as sql:
            return take_numbers(sql, counter, count)

    @contextmanager
    def tending(self, city: str, *, wait: float = math.inf) -> Iterator[None]:
        with self.catalogue.locks.exclusive(f"the index of {folded_city(city)!r}", wait=wait):
            yield

    @contextmanager
    def drafting(self, city: str) -> Iterator[Draft]:
        """Files stay in place, but others may edit the city."""
        with self.files.kept() as written:
            yield Draft(self.city(city), written)

    @contextmanager
    def editing(self, city: str) -> Iterator[Draft]:
        """Files stay in place, and no one else changes the city. On a full disk there is room to delete."""
        with (
            self.catalogue.spare_room(),
            self.files.kept() as written,
            self.catalogue.locks.exclusive(f"the city {folded_city(city)!r}", wait=WAIT_SECONDS),
        ):
            yield Draft(self.city(city), written)

    def write_segment(self, draft: Draft, rows: Iterable[IndexedPhoto]) -> NewSegment:
        self._require_room()
        vocabulary = self.vocabularies.get(draft.city.vocabulary_id)
        return store_segment(self.storage, draft.written, rows, vocabulary=vocabulary, model_id=draft.city.model_id)

    @contextmanager
    def commit(self, draft: Draft) -> Iterator[Change]:
        """The transaction of an edit. This process's searches see it at once."""
        if draft.written:
            self._require_room()
        with self.catalogue.write() as sql:
            yield (change := Change(sql, draft.city))
            change.finish()
        self.snapshots.expire(draft.city.id)

    @contextmanager
    def change(self, city: str) -> Iterator[Change]:
        """An edit that has no files to write first."""
        with self.editing(city) as draft, self.commit(draft) as change:
            yield change

    @contextmanager
    def conclude(self, draft: Draft) -> Iterator[Change]:
        """The transaction that ends long work, during which the city may have been edited, or even deleted."""
        with self.change(draft.city.id) as change:
            if change.city.key != draft.city.key:
                raise NotFoundError(f"the city {draft.city.id!r} was deleted meanwhile")
            yield change

    def _require_room(self) -> None:
        if self.catalogue.reserve:
            self.catalogue.reserve.require_room()

    def _load_model(self, model_id: str) -> Model:
        damage = DamageError("the stored model is damaged: run `sightmark model install` again")
        try:
            model = Model.load(self.storage.path(model_key(model_id)))
        except FormatError as error:
            raise damage from error
        if model.id != model_id:
            raise damage
        return model
