"""The learned model, which all cities share. Clients are offered it once every stored photo has its code."""

import math
import shutil
from functools import partial
from pathlib import Path

from sightmark.errors import NotFoundError
from sightmark.features.model import Model
from sightmark_server.maintenance.coding import add_codes, uncoded_photos
from sightmark_server.maintenance.repair import repairing
from sightmark_server.maintenance.routine import in_every_city, update_index
from sightmark_server.progress import counter
from sightmark_server.records import InstalledModel, Progress
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.tables import StateRow, cities, state
from sightmark_server.store.files.keys import model_key
from sightmark_server.store.files.unused import discard
from sightmark_server.store.stores import Stores


class Models:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._alone = partial(stores.catalogue.locks.exclusive, "the model", wait=math.inf)

    def current(self) -> InstalledModel | None:
        return _model_of(row) if (row := self._stores.catalogue.state()).model_ready else None

    def path(self, model_id: str) -> Path:
        if (current := self.current()) is None or current.id != model_id:
            raise NotFoundError(f"there is no model {model_id!r}")
        return self._stores.storage.path(model_key(model_id))

    def install(self, prepared: Path, *, progress: Progress | None = None) -> InstalledModel:
        """Store a model file, and give every photo its code while the server goes on answering."""
        model = InstalledModel(Model.load(prepared).id, prepared.stat().st_size)
        with self._alone():
            with self._stores.files.keep() as files:
                with files.writing(model_key(model.id)) as path:
                    shutil.copyfile(prepared, path)
                if self._stores.catalogue.state().model_id != model.id:
                    self._publish(model, ready=False)
            return self._complete(model, progress)

    def resume(self, *, progress: Progress | None = None) -> InstalledModel | None:
        """Go on with the stored model, if there is a sound one."""
        with self._alone():
            model = _model_of(self._stores.catalogue.state())
            return self._complete(model, progress) if model and self._stores.files.model_is_sound(model.id) else None

    def remove(self) -> bool:
        """Remove the model and its codes. Returns whether there was one."""
        with self._alone():
            if self._stores.catalogue.state().model_id is None:
                return False
            with self._stores.files.keep():
                self._publish(None, ready=False)
            in_every_city(self._stores, update_index)
        return True

    def _complete(self, model: InstalledModel, progress: Progress | None) -> InstalledModel:
        total = sum(in_every_city(self._stores, lambda maintenance: len(repairing(maintenance, uncoded_photos))))
        advance = counter(progress, total)
        in_every_city(self._stores, partial(repairing, work=partial(add_codes, advance=advance)))
        advance(total)
        if self.current() is None:
            self._publish(model, ready=True)
        in_every_city(self._stores, update_index)
        return model

    def _publish(self, model: InstalledModel | None, *, ready: bool) -> None:
        with self._stores.catalogue.write() as sql:
            generation = take_numbers(sql, state.c.last_serial)[0]
            discard(sql, [model_key(old.model_id) for old in StateRow.where(sql) if old.model_id])
            columns = {"model_id": model and model.id, "model_bytes": model and model.bytes, "model_ready": ready}
            sql.execute(state.update().values(columns))
            sql.execute(cities.update().values(generation=generation))
            if ready or model is None:
                sql.execute(cities.update().values(edited=generation))
        self._stores.snapshots.expire()


def _model_of(row: StateRow) -> InstalledModel | None:
    return InstalledModel(row.model_id, row.model_bytes) if row.model_id and row.model_bytes else None
