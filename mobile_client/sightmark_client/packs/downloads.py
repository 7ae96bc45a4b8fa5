"""Fetching a pack: its table of contents, and then the parts that neither the old pack nor a stopped download holds."""

import io
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from sightmark.errors import FormatError, SightmarkError
from sightmark.geo import Position
from sightmark.packs.container import PREAMBLE_BYTES, Part, Preamble, read_contents, read_preamble, sound_parts
from sightmark_client.cache import Cache, unfinished
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import DownloadError
from sightmark_client.files import write_atomically
from sightmark_client.packs.pack import Pack
from sightmark_client.ranges import ChangedError, Progress, RemoteFile
from sightmark_client.records import PackOffer, folded

NEAR_BYTES = 2500  # A gap that is quicker to fetch again than to skip: a round trip of 400 ms at 50 kbit/s.
CHANGES = 3  # Times that a download starts over, with what it has, because the operator has changed the city.
PATIENCE = 5  # Timeouts that the first reply may take: the server makes a pack when it is first asked for it.


class Downloads:
    def __init__(self, connection: Connection, cache: Cache) -> None:
        self._connection = connection
        self._cache = cache
        self._heads: dict[str, bytes] = {}  # The newest of each city, which an offer has paid for.
        self._downloading = threading.Lock()

    def offer(self, city: str, at: Position | None) -> PackOffer:
        preamble, remote = self._remote(city, at)
        held, missing = _held(self._cache.pack_path(city)), preamble.bytes
        if any(held):
            gaps = _gaps(read_contents(self._head(city, preamble, remote, held)), _sound(held))
            # An update that only takes parts away is an update all the same.
            missing = sum(end - start for start, end in gaps) or PREAMBLE_BYTES * (not _is_whole(held[0], preamble))
        return PackOffer(missing, preamble.bytes, preamble.landmarks, preamble.district)

    def download(self, city: str, at: Position | None, progress: Progress | None) -> None:
        """Until the new pack is whole and checked, the cache keeps the one that it had."""
        path = self._cache.pack_path(city)
        with self._downloading:
            try:
                for _ in range(CHANGES):
                    with suppress(ChangedError):
                        return self._fetch(city, at, path, progress)
                return self._fetch(city, at, path, progress)
            except FormatError as error:
                raise DownloadError(f"the pack that arrived cannot be used: {error}") from error
            except OSError as error:
                raise SightmarkError(f"cannot save the pack in {path.parent}: {error.strerror}") from error

    def _fetch(self, city: str, at: Position | None, path: Path, progress: Progress | None) -> None:
        (preamble, remote), held = self._remote(city, at), _held(path)
        if _is_whole(held[0], preamble):
            return unfinished(path).unlink(missing_ok=True)
        head, known = self._head(city, preamble, remote, held), _sound(held)
        parts = read_contents(head)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished(path).touch(0o600)
        with unfinished(path).open("r+b") as file:
            file.write(head)
            for part in parts:
                if part.digest in known:
                    file.seek(part.start)
                    file.write(known[part.digest])
            _fill(file, remote, _gaps(parts, known), progress)
            file.seek(0)
            data = file.read(preamble.bytes)
        if folded(arrived := Pack(data).city.id) != folded(city):
            raise FormatError(f"it is another city's, {arrived}")
        write_atomically(path, data)  # Not by renaming, as another process may still be writing to that file.
        return unfinished(path).unlink(missing_ok=True)

    def _remote(self, city: str, at: Position | None) -> tuple[Preamble, RemoteFile]:
        path, params = api_path("cities", city, "pack"), vars(at.rounded()) if at else {}
        headers = {"Range": f"bytes=0-{PREAMBLE_BYTES - 1}"}
        reply = self._connection.get(path, params=params, headers=headers, patience=PATIENCE)
        if "ETag" not in reply.headers:
            raise reply.unexpected()
        preamble = read_preamble(reply.body)
        return preamble, RemoteFile(self._connection, "pack", path, preamble.bytes, params, preamble.id)

    def _head(self, city: str, preamble: Preamble, remote: RemoteFile, held: list[bytes]) -> bytes:
        heads = [data for data in (*held, self._heads.get(city, b"")) if _has_head(data, preamble)]
        if not heads:
            remote.read_into(fetched := io.BytesIO(), preamble.head_bytes, lambda _: None)
            heads = [fetched.getvalue()]
        self._heads[city] = heads[0][: preamble.head_bytes]
        return self._heads[city]


def _held(path: Path) -> list[bytes]:
    """The old pack, and what a download that was stopped has left. Either may be empty."""
    held = [b"", b""]
    for number, each in enumerate([path, unfinished(path)]):
        with suppress(OSError):
            held[number] = each.read_bytes()
    return held


def _sound(held: list[bytes]) -> dict[bytes, bytes]:
    return {digest: part for data in held for digest, part in sound_parts(data).items()}


def _has_head(data: bytes, preamble: Preamble) -> bool:
    try:
        return read_preamble(data) == preamble and bool(read_contents(data))
    except FormatError:
        return False


def _is_whole(data: bytes, preamble: Preamble) -> bool:
    return (
        len(data) == preamble.bytes and _has_head(data, preamble) and not _gaps(read_contents(data), sound_parts(data))
    )


def _gaps(parts: list[Part], known: dict[bytes, bytes]) -> list[tuple[int, int]]:
    gaps: list[tuple[int, int]] = []
    for part in (each for each in parts if each.digest not in known):
        start = gaps.pop()[0] if gaps and part.start - gaps[-1][1] <= NEAR_BYTES else part.start
        gaps.append((start, part.end))
    return gaps


def _fill(file: BinaryIO, remote: RemoteFile, gaps: list[tuple[int, int]], progress: Progress | None) -> None:
    done, total = 0, sum(end - start for start, end in gaps)

    def reached(offset: int) -> None:
        file.flush()  # A phone may end the app at any time.
        if progress:
            progress(min(max(0, done + offset - start), total), total)

    for start, end in gaps:
        if file.tell() < remote.size or not done:  # Else a proxy has ignored the range, and sent all.
            file.seek(start)
            remote.read_into(file, end, reached)
        done += end - start
