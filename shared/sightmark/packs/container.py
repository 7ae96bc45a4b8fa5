"""A pack as a file: a preamble, a table of contents, and parts that each go by their hash.

Whoever holds an older pack, or the start of this one, fetches only the parts that it lacks.
"""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from sightmark.errors import FormatError

MAGIC, VERSION = b"SMpk", 1
MAX_BYTES = 2**27
MAX_PARTS = 2**15
_START = struct.Struct(">4sH16s")  # magic, version, and the id: a hash of the counts and the table
_COUNTS = struct.Struct(">III?")  # bytes, parts, landmarks, and whether it is a district
_ENTRY = struct.Struct(">BI8s")  # a part's kind, size and hash
PREAMBLE_BYTES = _START.size + _COUNTS.size


class Kind(IntEnum):
    """A reader passes over parts of other kinds."""

    CITY = 1
    LANDMARK = 2
    COVER = 3
    REFERENCE = 4


class Preamble(NamedTuple):
    id: str
    bytes: int
    parts: int
    landmarks: int
    district: bool

    @property
    def head_bytes(self) -> int:
        """Where the table of contents ends."""
        return PREAMBLE_BYTES + self.parts * _ENTRY.size


class Part(NamedTuple):
    kind: int
    digest: bytes
    start: int
    end: int


def assemble(parts: Sequence[tuple[int, bytes]], *, district: bool) -> bytes:
    table = b"".join(_ENTRY.pack(kind, len(data), _digest(data)) for kind, data in parts)
    size = PREAMBLE_BYTES + len(table) + sum(len(data) for _, data in parts)
    counts = _COUNTS.pack(size, len(parts), sum(kind == Kind.LANDMARK for kind, _ in parts), district)
    start = _START.pack(MAGIC, VERSION, hashlib.sha256(counts + table).digest()[:16])
    return b"".join([start, counts, table, *(data for _, data in parts)])


def read_preamble(data: bytes) -> Preamble:
    """From the first PREAMBLE_BYTES. Only `read_contents` can vouch for it."""
    if not data.startswith(MAGIC):
        raise FormatError("this is not a Sightmark pack")
    if len(data) < PREAMBLE_BYTES:
        raise damaged("it is cut short")
    _, version, digest = _START.unpack_from(data)
    if version != VERSION:
        raise FormatError(f"the pack has format {version}, and this release reads {VERSION}: upgrade")
    preamble = Preamble(digest.hex(), *_COUNTS.unpack_from(data, _START.size))
    if preamble.parts > MAX_PARTS or not preamble.head_bytes <= preamble.bytes <= MAX_BYTES:
        raise damaged(f"it is past the limit of {MAX_BYTES >> 20} MB or {MAX_PARTS} parts")
    return preamble


def read_contents(data: bytes) -> list[Part]:
    """From the first `Preamble.head_bytes`."""
    preamble = read_preamble(data)
    parts, end = [], preamble.head_bytes
    if len(data) < end or not hashlib.sha256(data[_START.size : end]).hexdigest().startswith(preamble.id):
        raise damaged("its table of contents does not match its checksum")
    for kind, size, digest in _ENTRY.iter_unpack(data[PREAMBLE_BYTES:end]):
        parts.append(Part(kind, digest, end, end := end + size))
    if end != preamble.bytes:
        raise damaged("its parts do not add up to its length")
    return parts


def read_parts(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each part's kind and bytes, checked as it is reached."""
    if len(data) != read_preamble(data).bytes:
        raise damaged("it has the wrong length")
    for part in read_contents(data):
        if _digest(held := data[part.start : part.end]) != part.digest:
            raise damaged("a part does not match its checksum")
        yield part.kind, held


def sound_parts(data: bytes) -> dict[bytes, bytes]:
    """By hash, all that can be saved of a pack which may be unfinished or damaged."""
    with suppress(FormatError):
        held = ((part.digest, data[part.start : part.end]) for part in read_contents(data))
        return {digest: each for digest, each in held if _digest(each) == digest}
    return {}


def damaged(fault: object) -> FormatError:
    return FormatError(f"the pack is damaged ({fault})")


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:8]
