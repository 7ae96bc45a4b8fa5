"""Disk space that is held back, because SQLite needs some to open a catalogue and to delete from it."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sightmark_server.store.catalogue.locks import BusyError, Locks
from sightmark_server.store.files.storage import DiskFullError, StorageError, disk_errors

RESERVE_FILE = "reserve"
LOCK = "the reserve of disk space"
STEP = 1 << 20
CATALOGUES = 3  # deleting the only city logs every page, and about as many again for the list of files to remove


class Reserve(threading.local):
    """A file of ballast. What it knows is each thread's own, since one thread at a time may borrow the space."""

    def __init__(self, folder: Path, locks: Locks) -> None:
        self._path = folder / RESERVE_FILE
        self._locks = locks
        self._wanted = STEP
        self.borrowed = False

    def needed(self) -> bool:
        """Whether the disk is nearly full, or another has the space just now."""
        with disk_errors():
            return not self.borrowed and not STEP <= self._held() <= self._free()

    @contextmanager
    def lent(self, *, wait: float) -> Iterator[None]:
        with self._locks.exclusive(LOCK, wait=wait):
            with disk_errors():
                self._wanted = max(self._wanted, self._held())
                self._path.unlink(missing_ok=True)
            self.borrowed = True
            try:
                yield
            finally:
                self.borrowed = False
                with suppress(StorageError):  # the rest is taken before the next ordinary write
                    self._fill()

    def keep(self, catalogue_bytes: int) -> None:
        """Before each write: only a borrower may write while the reserve is short."""
        self._wanted = STEP * (1 + CATALOGUES * catalogue_bytes // STEP)
        with disk_errors():
            if self.borrowed or self._held() >= self._wanted:
                return
            try:
                with self._locks.exclusive(LOCK, wait=0):
                    self._fill()
            except BusyError:
                if self._free() < 2 * self._wanted:
                    raise DiskFullError from None

    def require_room(self) -> None:
        """Stored files must not take the reserve's room, whether this thread or another has borrowed it."""
        with disk_errors():
            if self._free() < self._wanted if self.borrowed else self.needed():
                raise DiskFullError

    def _fill(self) -> None:
        with disk_errors(), self._path.open("ab", buffering=0) as file:
            while (lacking := self._wanted - file.tell()) > 0:
                file.write(os.urandom(min(lacking, STEP)))  # zeros take no room on a disk that compresses

    def _held(self) -> int:
        try:
            return self._path.stat().st_size
        except FileNotFoundError:
            return 0

    def _free(self) -> int:
        return shutil.disk_usage(self._path.parent).free
