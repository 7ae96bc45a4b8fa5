"""The service, put together from its parts."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from sightmark.geo import Position
from sightmark.photos import Photo
from sightmark_server.maintenance.background import Background
from sightmark_server.maintenance.boosting import boost_city
from sightmark_server.maintenance.check import CheckReport, check
from sightmark_server.maintenance.routine import catch_up, cities_due, update_index
from sightmark_server.records import Boosting, BoostReport, PastBoost, Progress
from sightmark_server.service.cities import Cities
from sightmark_server.service.imports import Imports
from sightmark_server.service.landmarks import Landmarks
from sightmark_server.service.misses import MissReports
from sightmark_server.service.models import Models
from sightmark_server.service.offers import Offers
from sightmark_server.service.packs import Packs
from sightmark_server.service.photos import Photos
from sightmark_server.service.pictures import Pictures
from sightmark_server.service.schemes import Schemes
from sightmark_server.service.searches import Searches
from sightmark_server.settings import Settings
from sightmark_server.store.access import Access
from sightmark_server.store.catalogue.database import WAIT_SECONDS
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.catalogue.names import folded_city
from sightmark_server.store.files.storage import StorageError
from sightmark_server.store.log_reading import moment
from sightmark_server.store.stores import Stores

log = logging.getLogger(__name__)


class Service:
    """Every call blocks and is thread-safe, and any number of processes may share the same data.

    A server passes `background=True`, and then merges, links, repairs and writes its log by itself.
    """

    def __init__(self, settings: Settings, *, background: bool = False) -> None:
        self.settings = settings
        self._stores = stores = Stores(settings)
        self.access = Access(settings, stores.catalogue.spare_room)
        self.vocabularies = stores.vocabularies
        self.cities = Cities(stores)
        self.landmarks = Landmarks(stores)
        self.photos = Photos(stores)
        self.pictures = Pictures(stores)
        self.packs = Packs(stores)
        self.log = stores.log
        self.offers = Offers(stores, settings.offers_waiting)
        self.imports = Imports(stores)
        self.schemes = Schemes(stores)
        self.models = Models(stores)
        self._background = Background(stores) if background else None
        on_damage = self._background.report_damage if self._background else lambda _: "run `sightmark check`"
        self.searches = Searches(stores, self.log, on_damage)
        self.misses = MissReports(self.log, self.searches)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def open_cities(self) -> int:
        """How many cities are in memory."""
        return len(self._stores.snapshots)

    def ping(self) -> None:
        """Raise StorageError unless both the catalogue and the storage answer."""
        self._stores.files.claim()

    def cities_due(self) -> list[str]:
        """Those for which a server would have work in the background."""
        return list(cities_due(self._stores))

    def catch_up(self, where: str | Position) -> None:
        """Do now what a server does after an edit, unless that means waiting for another's work or for room on disk."""
        if not (due := set(self.cities_due())):
            return
        searched = [where] if isinstance(where, str) else [city.id for city in self.cities.covering(where)]
        for city in due.intersection(searched):
            with suppress(BusyError, StorageError), self._stores.maintenance(city, wait=0) as maintenance:
                catch_up(maintenance)

    def boost(self, city: str, examples: Iterable[tuple[str, Photo]] = ()) -> BoostReport:
        running = self._stores.catalogue.locks.read_write(_boosting_of(city), write=True, wait=WAIT_SECONDS)
        with running, self._stores.maintenance(city, wait=WAIT_SECONDS) as maintenance:
            update_index(maintenance)
            return boost_city(maintenance, examples)

    def boosting(self, city: str) -> Boosting:
        """A lock tells whether it is running, since that cannot outlive a process that is killed."""
        running, lock = True, _boosting_of(self.cities.get(city).id)
        with suppress(BusyError), self._stores.catalogue.locks.read_write(lock, write=False, wait=0):
            running = False
        last = self._stores.city(city).last_boost  # read second, so that it is that of a boost that has just ended
        return Boosting(running, PastBoost(time=moment(last["time"]), **last["report"]) if last else None)

    def check(self, *, progress: Progress | None = None) -> CheckReport:
        return check(self._stores, progress)

    def close(self) -> None:
        if self._background:
            self._background.stop()
        try:
            self.log.flush()
        except StorageError as error:
            log.warning("the last queries were not logged: %s", error)
        self._stores.catalogue.close()


def _boosting_of(city: str) -> str:
    return f"the boosting of {folded_city(city)!r}"
