"""The learned model, which all cities share. Clients are offered it once every stored photo has its code."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import select

from sightmark.errors import NotFoundError
from sightmark.features.model import Model
from sightmark_server.maintenance.coding import add_codes, uncoded_photos
from sightmark_server.maintenance.repair import repairing
from sightmark_server.maintenance.routine import tend
from sightmark_server.progress import counter
from sightmark_server.records import InstalledModel, Progress
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.tables import cities, state
from sightmark_server.store.files.files import discard, model_key
from sightmark_server.store.files.storage import store_file
from sightmark_server.store.stores import Stores


class Models:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def current(self) -> InstalledModel | None:
        row = self._state()
        return InstalledModel(row.model_id, row.model_bytes) if row.model_ready else None

    def path(self, model_id: str) -> Path:
        if (current := self.current()) is None or current.id != model_id:
            raise NotFoundError(f"there is no model {model_id!r}")
        return self._stores.storage.path(model_key(model_id))

    def install(self, prepared: Path, *, progress: Progress | None = None) -> InstalledModel:
        """Store a model file, and give every photo its code while the server goes on answering."""
        model = InstalledModel(Model.load(prepared).id, prepared.stat().st_size)
        with self._alone():
            with self._stores.files.kept() as written:
                written.append(model_key(model.id))
                store_file(self._stores.storage, model_key(model.id), prepared)
                if self._state().model_id != model.id:
                    self._publish(model, ready=False)
            self._complete(model, progress)
        return model

    def resume(self, *, progress: Progress | None = None) -> InstalledModel | None:
        """Go on with the stored model, if there is a sound one."""
        with self._alone():
            if (row := self._state()).model_id is None or not self._stores.files.model_is_sound(row.model_id):
                return None
            self._complete(model := InstalledModel(row.model_id, row.model_bytes), progress)
        return model

    def remove(self) -> bool:
        """Remove the model and its codes. Returns whether there was one."""
        with self._alone():
            if self._state().model_id is None:
                return False
            with self._stores.files.kept():
                self._publish(None, ready=False)
            self._tend_all()
        return True

    def _complete(self, model: InstalledModel, progress: Progress | None) -> None:
        stores, total = self._stores, 0
        for city in self._cities():
            with self._tending(city):
                total += len(repairing(stores, city, partial(uncoded_photos, stores, city)))
        advance = counter(progress, total)
        for city in self._cities():
            with self._tending(city):
                repairing(stores, city, partial(add_codes, stores, city, advance=advance))
        advance(total)
        if not self._state().model_ready:
            self._publish(model, ready=True)
        self._tend_all()

    def _publish(self, model: InstalledModel | None, *, ready: bool) -> None:
        with self._stores.catalogue.write() as sql:
            generation = take_numbers(sql, state.c.last_serial)[0]
            old = sql.execute(select(state)).one()
            discard(sql, [old.model_id and model_key(old.model_id)])
            sql.execute(state.update().values(model_id=model and model.id, model_bytes=model and model.bytes))
            sql.execute(state.update().values(model_ready=ready))
            sql.execute(cities.update().values(generation=generation))
            if ready or model is None:
                sql.execute(cities.update().values(edited=generation))
            if old.model_ready:  # the links were learned with its codes
                discard(sql, sql.scalars(select(cities.c.links_file)).all())
                sql.execute(cities.update().values(links_file=None, edited=generation))
        self._stores.snapshots.expire()

    def _tend_all(self) -> None:
        for city in self._cities():
            with self._tending(city):
                tend(self._stores, city)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._stores.catalogue.locks.exclusive("the model", wait=math.inf):
            yield

    @contextmanager
    def _tending(self, city: str) -> Iterator[None]:
        with self._stores.tending(city), suppress(NotFoundError):  # deleted meanwhile
            yield

    def _cities(self) -> list[str]:
        with self._stores.catalogue.read() as sql:
            return list(sql.scalars(select(cities.c.id).order_by(cities.c.key)))

    def _state(self) -> Any:
        with self._stores.catalogue.read() as sql:
            return sql.execute(select(state)).one()
