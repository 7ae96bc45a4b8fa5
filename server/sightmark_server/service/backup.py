"""A backup is a data folder with SQLite and plain files, whatever the server runs on."""

import json
import shutil
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from sightmark.errors import ConflictError, DamageError
from sightmark_server.catalogue.database import Catalogue
from sightmark_server.service.copying import copy_files, copy_rows
from sightmark_server.service.files import FILES_FOLDER
from sightmark_server.service.records import BackupReport, Progress
from sightmark_server.service.stores import Stores
from sightmark_server.storage import Folder, disk_errors, make_folder

MANIFEST = "backup.json"  # written last, so a backup without it is incomplete


def backup(stores: Stores, target: Path, progress: Progress | None) -> BackupReport:
    """Copy one moment's state, while searches and changes go on. A damaged file is left out, and reported."""
    with disk_errors():
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise ConflictError(f"{target} already exists: a backup needs a new or empty folder")
        if target.resolve().is_relative_to((stores.settings.data / FILES_FOLDER).resolve()):
            raise ConflictError(f"{target} is among the server's own files: choose a folder outside them")
        make_folder(target)
    try:
        with stores.files.kept(), stores.catalogue.read() as sql:
            report = copy_files(sql, stores.storage, Folder(target / FILES_FOLDER), progress, may_lack=lambda _: True)
            with closing(Catalogue(target)) as copy, copy.write() as copy_sql:
                copy_rows(sql, copy_sql)
        Folder(target).write(MANIFEST, json.dumps(asdict(report)).encode())
    except BaseException as error:
        for made in target.iterdir():
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        if isinstance(error, DamageError):
            raise DamageError(f"no backup was made, because {error}: run `sightmark check`") from error
        raise
    return report


def left_out_of(source: Path) -> set[str]:
    """The files that a backup is known to lack."""
    try:
        return set(json.loads(Folder(source).read(MANIFEST)).get("left_out", []))
    except (ValueError, TypeError, AttributeError) as error:
        raise DamageError(f"{MANIFEST} cannot be read") from error
