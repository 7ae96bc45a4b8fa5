"""Replacing what is stored with a backup: first its files, then all its rows in one transaction."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import select

from sightmark.errors import ConflictError, DamageError, InputError, MismatchError
from sightmark_server.maintenance.backups.copying import copy_file, copy_rows, work_in_rows
from sightmark_server.maintenance.backups.manifest import MANIFEST
from sightmark_server.maintenance.backups.verifying import verify_backup
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.settings import Settings
from sightmark_server.store.batches import in_threads
from sightmark_server.store.catalogue.database import SQLITE_FILE, WAIT_SECONDS, Catalogue
from sightmark_server.store.catalogue.faults import RESTORE_IT
from sightmark_server.store.catalogue.tables import cities
from sightmark_server.store.files.files import Files, open_storage
from sightmark_server.store.files.keys import FILES_FOLDER
from sightmark_server.store.files.storage import Folder, Storage, disk_errors, make_folder
from sightmark_server.store.files.unused import Swept
from sightmark_server.store.stores import open_catalogue

OCCUPIED = "there is data here already, which a restore would replace"


@dataclass(frozen=True)
class RestoreReport:
    cities: int
    photos: int
    left_out: list[str]  # the keys of the files that the backup was made without
    swept: Swept  # of what was here, and is not in the backup


def restore(
    settings: Settings, source: Path, *, replace: bool = False, progress: Progress | None = None
) -> RestoreReport:
    """Running servers follow within a second. The backup is only read."""
    if not ((source / MANIFEST).is_file() and (source / SQLITE_FILE).is_file()):
        raise InputError(f"{source} is not a complete backup: it needs both {MANIFEST} and {SQLITE_FILE}")
    if source.resolve() == settings.data.resolve():
        raise InputError(f"{source} is the data folder itself")
    storage = open_storage(settings)
    if not replace:  # ask before the long reading
        with closing(_sound_catalogue(settings, replace=False)) as catalogue:
            _refuse_data(catalogue, storage)
    with disk_errors():
        make_folder(settings.data)
    with disk_errors(), tempfile.TemporaryDirectory(dir=settings.data) as scratch:
        try:
            manifest, keys = verify_backup(source, Path(scratch), _half(progress, 0))
        except DamageError as error:
            cause = str(error).removesuffix(RESTORE_IT)
            raise DamageError(f"the backup in {source} is damaged, and nothing was restored: {cause}") from error
        with closing(Catalogue(Path(scratch))) as saved, closing(_sound_catalogue(settings, replace)) as catalogue:
            files = Files(catalogue, storage)
            with files.unused.alone(wait=WAIT_SECONDS):
                if not replace:
                    _refuse_data(catalogue, storage)
                copy = partial(copy_file, Folder(source / FILES_FOLDER), storage)
                advance = counter(_half(progress, 1), len(keys) + saved.ask(work_in_rows))
                in_threads(copy, keys, advance=advance)
                with saved.read() as saved_sql, catalogue.write() as sql:
                    copy_rows(saved_sql, sql, advance)
                files.claim(force=True)
            swept = files.unused.sweep(wait=WAIT_SECONDS)
    return RestoreReport(manifest.cities, manifest.photos, manifest.left_out, swept)


def _half(progress: Progress | None, which: int) -> Progress | None:
    return progress and (lambda done, total: progress(which * total + done, 2 * total))


def _sound_catalogue(settings: Settings, replace: bool) -> Catalogue:
    try:
        with closing(open_catalogue(settings)) as catalogue:
            catalogue.verify()
    except DamageError:
        if not replace:
            raise ConflictError(OCCUPIED) from None
        with disk_errors():
            for path in settings.data.glob(f"{SQLITE_FILE}*"):
                path.replace(path.with_name(f"damaged-{path.name}"))
    return open_catalogue(settings)


def _refuse_data(catalogue: Catalogue, storage: Storage) -> None:
    try:
        Files(catalogue, storage).is_claimed()
    except MismatchError:
        raise ConflictError(OCCUPIED) from None
    if catalogue.values(select(cities.c.key).limit(1)):
        raise ConflictError(OCCUPIED)
