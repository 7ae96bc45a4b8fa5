"""The service, put together from its parts."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Self

from sightmark_server.index.compiler import warm_up
from sightmark_server.maintenance.background import Background
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.manifest import Manifest
from sightmark_server.maintenance.boosting import Boosting
from sightmark_server.maintenance.check import CheckReport, check
from sightmark_server.maintenance.routine import Upkeep
from sightmark_server.records import Progress
from sightmark_server.service.access import Access
from sightmark_server.service.cities import Cities
from sightmark_server.service.imports import Imports
from sightmark_server.service.landmarks import Landmarks
from sightmark_server.service.models import Models
from sightmark_server.service.photos import Photos
from sightmark_server.service.pictures import Pictures
from sightmark_server.service.schemes import Schemes
from sightmark_server.service.searches import Searches
from sightmark_server.settings import Settings
from sightmark_server.store.files.storage import StorageError
from sightmark_server.store.query_log import QueryLog
from sightmark_server.store.stores import Stores

log = logging.getLogger(__name__)


class Service:
    """Every call blocks and is thread-safe, and any number of processes may share the same data.

    A server passes `background=True`, and then merges, links, repairs and writes its log by itself.
    """

    def __init__(self, settings: Settings, *, background: bool = False) -> None:
        self.settings = settings
        self._stores = stores = Stores(settings)
        stores.files.claim()
        self.access = Access(settings, stores.catalogue.spare_room)
        self.vocabularies = stores.vocabularies
        self.cities = Cities(stores)
        self.landmarks = Landmarks(stores)
        self.photos = Photos(stores)
        self.pictures = Pictures(stores)
        self.log = QueryLog(stores)
        self.boosting = Boosting(stores, self.log)
        self.imports = Imports(stores, self.boosting)
        self.schemes = Schemes(stores, self.boosting)
        self.models = Models(stores)
        self.upkeep = Upkeep(stores)
        self._background = Background(stores, self.log, self.boosting) if background else None
        on_damage = self._background.report_damage if self._background else lambda _: "run `sightmark check`"
        self.searches = Searches(stores, self.log, on_damage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def open_cities(self) -> int:
        """How many cities are in memory."""
        return len(self._stores.snapshots)

    def warm_up(self) -> None:
        """Load the compiled loops, so that the first search is not slow."""
        warm_up()

    def ping(self) -> None:
        """Raise StorageError unless both the catalogue and the storage answer."""
        self._stores.files.claim()

    def check(self, *, progress: Progress | None = None) -> CheckReport:
        return check(self._stores, self.boosting, progress)

    def backup(self, target: Path, *, progress: Progress | None = None) -> Manifest:
        with suppress(StorageError):  # a full disk is a reason to make one
            self.log.flush()
        return backup(self.settings, target, progress)

    def close(self) -> None:
        if self._background:
            self._background.stop()
        try:
            self.log.flush()
        except StorageError as error:
            log.warning("the last queries were not logged: %s", error)
        self._stores.catalogue.close()
