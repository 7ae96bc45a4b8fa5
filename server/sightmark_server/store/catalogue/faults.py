"""The database's failures, as errors that an operator can act on."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, OperationalError

from sightmark.errors import DamageError
from sightmark_server.store.files.storage import DiskFullError, StorageError

POSTGRES_DISK_FULL = "53100"
RESTORE_IT = ": restore it from a backup"


@contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        name = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
        reason = str(cause).partition("\n")[0]
        if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", POSTGRES_DISK_FULL):
            raise DiskFullError from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamageError(f"the catalogue is damaged ({reason}){RESTORE_IT}") from error
        if isinstance(error, OperationalError | sqlite3.OperationalError):
            raise StorageError(f"the catalogue cannot be used: {reason}") from error
        raise
