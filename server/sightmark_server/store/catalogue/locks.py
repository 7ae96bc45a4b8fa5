"""Locks between processes, which end with their holder even after `kill -9`."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock, ReadWriteLock, Timeout
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from sightmark_server.store.catalogue.faults import database_errors
from sightmark_server.store.files.storage import StorageError, disk_errors, make_folder

POLL_SECONDS = 0.01


class BusyError(StorageError):
    def __init__(self, name: str) -> None:
        super().__init__(f"other work is still holding {name}: try again when it has ended")


class Locks(Protocol):
    """A lock's name says what it guards, in words for an error message. `wait` is in seconds. None is re-entrant."""

    def exclusive(self, name: str, *, wait: float) -> AbstractContextManager[None]: ...

    def read_write(self, name: str, *, write: bool, wait: float) -> AbstractContextManager[None]:
        """Many readers or one writer. A waiting writer never holds up a reader, so readers may nest."""

    def confirm(self, transaction: Connection | None = None) -> None:
        """Fail if this thread has lost a lock. If not, no writer gets one of its locks before the transaction ends."""


class FileLocks:
    def __init__(self, folder: Path) -> None:
        with disk_errors():
            make_folder(folder)
        self._folder = folder

    @contextmanager
    def exclusive(self, name: str, *, wait: float) -> Iterator[None]:
        lock = FileLock(self._path(name), thread_local=False)
        _wait_for(name, wait, lambda: _took(lock.acquire))
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def read_write(self, name: str, *, write: bool, wait: float) -> Iterator[None]:
        with disk_errors(), database_errors():
            lock = ReadWriteLock(self._path(name), is_singleton=False)
        with closing(lock):
            _wait_for(name, wait, lambda: _took(lock.acquire_write if write else lock.acquire_read))
            yield

    def confirm(self, transaction: Connection | None = None) -> None:
        """A living process never loses a file lock."""

    def _path(self, name: str) -> Path:
        return self._folder / _hash(name).hex()


class AdvisoryLocks:
    """PostgreSQL's session locks. Each is held on a connection of its own, and is lost if that breaks.

    Each has a second lock as a fence. A commit holds it shared, and a new writer waits once for it to be free.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._held: dict[Connection, tuple[int, str]] = {}  # the thread, and the name

    def exclusive(self, name: str, *, wait: float) -> AbstractContextManager[None]:
        return self.read_write(name, write=True, wait=wait)

    @contextmanager
    def read_write(self, name: str, *, write: bool, wait: float) -> Iterator[None]:
        take = func.pg_try_advisory_lock if write else func.pg_try_advisory_lock_shared
        with database_errors(), self._engine.connect() as sql:
            _wait_for(name, wait, lambda: sql.scalar(select(take(_number(name)))))
            self._held[sql] = threading.get_ident(), name
            try:
                if write:
                    sql.execute(select(func.pg_advisory_xact_lock(_fence(name))))
                yield
            finally:
                del self._held[sql]
                with suppress(SQLAlchemyError):  # the session has ended, and its locks with it
                    sql.execute(select(func.pg_advisory_unlock_all()))

    def confirm(self, transaction: Connection | None = None) -> None:
        for holder, (thread, name) in self._held.copy().items():
            if thread == threading.get_ident():
                if transaction is not None:
                    transaction.execute(select(func.pg_advisory_xact_lock_shared(_fence(name))))
                try:
                    holder.execute(select(1))
                except SQLAlchemyError as error:
                    raise StorageError(f"the connection that held {name} was lost: try again") from error


def _number(name: str) -> int:
    return int.from_bytes(_hash(name), signed=True)


def _fence(name: str) -> int:
    return _number(f"the fence of {name}")


def _hash(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()[:8]


def _wait_for(name: str, wait: float, took: Callable[[], object]) -> None:
    deadline = time.monotonic() + wait
    while not took():
        if time.monotonic() >= deadline:
            raise BusyError(name)
        time.sleep(POLL_SECONDS)


def _took(acquire: Callable[..., object]) -> bool:
    with disk_errors(), database_errors(), suppress(Timeout):
        acquire(timeout=0)
        return True
    return False
