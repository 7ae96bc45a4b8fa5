"""A server's own chores: writing the query log, maintaining edited cities, repairing damaged ones, and tidying."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from sightmark.errors import NotFoundError, SightmarkError
from sightmark_server.maintenance.repair import repair
from sightmark_server.maintenance.routine import catch_up, cities_due
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.catalogue.names import folded_city
from sightmark_server.store.stores import Stores

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5
TIDY_SECONDS = 60
RETRY_SECONDS = 30
REPAIR_SECONDS = 2  # between repairs of one city, should searches go on meeting damage
STOP_SECONDS = 5  # longer work is abandoned, which is as safe as a kill


class Background:
    """Two threads, so that a long merge never holds up the log."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._damaged: set[str] = set()
        self._not_before: dict[str, float] = {}
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=[chores], name=f"sightmark{chores.__name__}", daemon=True)
            for chores in (self._short_chores, self._long_chores)
        ]
        for thread in self._threads:
            thread.start()

    def report_damage(self, city: str) -> str:
        self._damaged.add(folded_city(city))
        return "a repair has begun, so try again shortly"

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(STOP_SECONDS)

    def _repeat(self, chores: Callable[[], None]) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            chores()

    def _short_chores(self) -> None:
        self._attempt("writing the query log", self._stores.log.flush)
        self._attempt("pruning the query log", self._stores.log.prune, every=TIDY_SECONDS)
        self._stores.snapshots.evict()

    def _long_chores(self) -> None:
        for city in self._damaged.copy():
            self._attempt(f"repairing {city!r}", partial(self._repair, city), every=REPAIR_SECONDS)
        self._attempt("finding edited cities", self._maintain_due)
        self._attempt("removing unused files", self._stores.files.unused.collect, every=TIDY_SECONDS)
        self._attempt("trimming the cache", self._stores.files.unused.trim_cache, every=TIDY_SECONDS)

    def _maintain_due(self) -> None:
        for city in cities_due(self._stores):
            if not self._stopping.is_set():
                self._attempt(f"maintaining {city!r}", partial(self._maintain, city))

    def _maintain(self, city: str) -> None:
        with self._stores.maintenance(city, wait=0) as maintenance:
            catch_up(maintenance)

    def _repair(self, city: str) -> None:
        with self._stores.maintenance(city, wait=0) as maintenance:
            try:
                for finding in repair(maintenance):
                    log.warning("repaired: %s", finding.problem)
            finally:
                self._damaged.discard(city)

    def _attempt(self, chore: str, work: Callable[[], None], *, every: float = 0) -> None:
        if time.monotonic() < self._not_before.get(chore, 0):
            return
        try:
            work()
        except (BusyError, NotFoundError):  # another process has the city, or has deleted it
            return
        except Exception as error:
            log.error("%s failed: %s", chore, error, exc_info=not isinstance(error, SightmarkError))
            every = RETRY_SECONDS
        if every:
            self._not_before[chore] = time.monotonic() + every
