"""Putting a backup in place of what is stored: first its files, then all its rows in one transaction."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from sightmark.errors import ConflictError, DamageError, InputError, MismatchError
from sightmark_server.catalogue.database import SQLITE_FILE, WAIT_SECONDS, Catalogue
from sightmark_server.catalogue.tables import cities
from sightmark_server.service.backup import MANIFEST, left_out_of
from sightmark_server.service.copying import copy_files, copy_rows
from sightmark_server.service.files import FILES_FOLDER, Files, open_storage
from sightmark_server.service.records import BackupReport, Progress
from sightmark_server.service.stores import open_catalogue
from sightmark_server.settings import Settings
from sightmark_server.storage import Folder, disk_errors, make_folder


def restore(
    settings: Settings, source: Path, *, replace: bool = False, progress: Progress | None = None
) -> BackupReport:
    """Running servers follow within a second. The backup is only read."""
    if not ((source / MANIFEST).is_file() and (source / SQLITE_FILE).is_file()):
        raise InputError(f"{source} is not a complete backup: it needs both {MANIFEST} and {SQLITE_FILE}")
    if source.resolve() == settings.data.resolve():
        raise InputError(f"{source} is the data folder itself")
    with disk_errors():
        make_folder(settings.data)
    with disk_errors(), tempfile.TemporaryDirectory(dir=settings.data) as scratch:
        shutil.copyfile(source / SQLITE_FILE, Path(scratch, SQLITE_FILE))  # an older schema is migrated in this copy
        try:
            with closing(Catalogue(Path(scratch))) as saved:
                saved.verify()
                return _restore(settings, saved, source, replace, progress)
        except DamageError as error:
            raise DamageError(f"the backup in {source} is unusable, and nothing was restored: {error}") from error


def _restore(
    settings: Settings, saved: Catalogue, source: Path, replace: bool, progress: Progress | None
) -> BackupReport:
    refusal = ConflictError("there is data here already, which a restore would replace")
    storage, saved_files, left_out = open_storage(settings), Folder(source / FILES_FOLDER), left_out_of(source)
    try:
        catalogue = _sound_catalogue(settings)
    except DamageError:
        if not replace:
            raise refusal from None
        with disk_errors():
            for path in settings.data.glob(f"{SQLITE_FILE}*"):
                path.replace(path.with_name(f"damaged-{path.name}"))
        catalogue = open_catalogue(settings)
    with closing(catalogue):
        files = Files(catalogue, storage)
        with files.alone(wait=WAIT_SECONDS), saved.read() as saved_sql:
            if not replace and _holds_data(catalogue, files):
                raise refusal
            report = copy_files(saved_sql, saved_files, storage, progress, may_lack=lambda key: key in left_out)
            with catalogue.write() as sql:
                copy_rows(saved_sql, sql)
            files.claim(force=True)
        files.sweep()
    return report


def _sound_catalogue(settings: Settings) -> Catalogue:
    catalogue = open_catalogue(settings)
    try:
        catalogue.verify()
    except DamageError:
        catalogue.close()
        raise
    return catalogue


def _holds_data(catalogue: Catalogue, files: Files) -> bool:
    try:
        files.claim()
    except MismatchError:
        return True
    with catalogue.read() as sql:
        return sql.scalar(select(cities.c.key).limit(1)) is not None
