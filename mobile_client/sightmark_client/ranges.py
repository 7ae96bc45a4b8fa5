"""Downloading part of a file over a link that may break."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO, TypeAlias

import httpx

from sightmark_client.connection import Connection
from sightmark_client.errors import DownloadError, UnreachableError

Progress: TypeAlias = Callable[[int, int], None]  # Bytes so far, and in all. It may raise, to stop the download.


class ChangedError(DownloadError):
    """The server has another version of the file by now."""


@dataclass(frozen=True)
class RemoteFile:
    connection: Connection
    name: str  # For messages.
    path: str
    size: int
    params: Mapping[str, float] = field(default_factory=dict)
    version: str | None = None  # Its ETag, if it can change. A change is a ChangedError.

    def read_into(self, file: BinaryIO, end: int, reached: Callable[[int], None]) -> None:
        """From the file's position up to `end`, each byte at its own offset."""
        while file.tell() < end:
            self.connection.retrying(lambda: self._continue(file, end, reached))

    def _continue(self, file: BinaryIO, end: int, reached: Callable[[int], None]) -> None:
        """A connection that breaks after making headway is no failure."""
        start, last = file.tell(), end - 1 if end < self.size else ""
        headers = {"Range": f"bytes={start}-{last}"} if start or last else {}
        headers |= {"If-Range": f'"{self.version}"'} if self.version else {}
        try:
            with self.connection.stream(self.path, params=self.params, headers=headers) as response:
                if self.version and self.version not in response.headers.get("ETag", ""):
                    raise ChangedError(f"the {self.name} changed while it was being fetched: try again")
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    file.seek(0)
                for chunk in response.iter_raw():
                    if file.tell() + len(chunk) > self.size:
                        raise DownloadError(f"the {self.name} is larger than the server said")
                    file.write(chunk)
                    reached(file.tell())
        except UnreachableError:
            if file.tell() <= start:
                raise
        if file.tell() <= start:
            raise DownloadError(f"the {self.name} is smaller than the server said")
