"""Where photos and index files are kept: a folder, or an S3 bucket with a local cache.

A file is written once, whole, and is durable when the call returns. Keys are made by the program, never by a user.
"""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from sightmark.errors import DamageError, SightmarkError


class StorageError(SightmarkError):
    """The disk, the database or the object store cannot do the work just now. What was stored is intact."""

    code = "unavailable"


class DiskFullError(StorageError):
    def __init__(self) -> None:
        super().__init__("the disk is full, so the change was not made: free some space and try again")


class MissingFileError(DamageError):
    def __init__(self, key: str) -> None:
        super().__init__(f"the stored file {key} is missing")


class Storage(Protocol):
    def read(self, key: str) -> bytes: ...

    def read_if_any(self, key: str) -> bytes | None:
        with suppress(MissingFileError):
            return self.read(key)
        return None

    def write(self, key: str, data: bytes) -> None: ...

    def path(self, key: str) -> Path:
        """A local file with the content, for mapping into memory."""

    def writing(self, key: str) -> AbstractContextManager[Path]:
        """A local path to fill, which is stored if the block ends well."""

    def delete(self, key: str) -> None: ...

    def keys(self, folder: str) -> Iterator[str]: ...

    def cached(self) -> list[str]:
        """The keys of which this machine holds a disposable copy."""
        return []

    def uncache(self, key: str) -> None:
        return


class Folder(Storage):
    """Storage in a local folder. A file appears by a rename, after its content has reached the disk."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, key: str) -> bytes:
        with disk_errors():
            return self.path(key).read_bytes()

    def write(self, key: str, data: bytes) -> None:
        with self.writing(key) as path:
            path.write_bytes(data)

    def path(self, key: str) -> Path:
        if not (path := self.root / key).is_file():
            raise MissingFileError(key)
        return path

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        target = self.root / key
        partial = target.with_name(f"{uuid.uuid4().hex}.part")
        with disk_errors():
            make_folder(target.parent)
            try:
                yield partial
                with partial.open("rb+") as file:
                    os.fsync(file.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
            sync_folder(target.parent)

    def delete(self, key: str) -> None:
        with disk_errors():
            (self.root / key).unlink(missing_ok=True)

    def keys(self, folder: str) -> Iterator[str]:
        return (path.relative_to(self.root).as_posix() for path in (self.root / folder).rglob("*") if path.is_file())


def make_folder(path: Path) -> None:
    """Make a folder that only its owner can enter, and whose name survives a power cut."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError from error
        raise StorageError(f"the disk cannot be used: {error}") from error
