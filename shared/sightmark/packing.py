"""The file format of vocabularies, word lists and links: named arrays behind a version and a checksum.

    magic (4 bytes) | version (2) | zlib stream: a line of JSON, then each array's bytes, little-endian, in C order

The JSON holds the plain fields, and under `arrays` a list of [name, numpy type, shape]. zlib brings the checksum.
"""

import hashlib
import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightmark.errors import FormatError

_TYPES = ("|b1", "|u1", "|i1", "<u2", "<i4", "<i8", "<f2", "<f4")
_MAX_HEADER_BYTES = 1024


def identity(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def tag_of(full_id: str) -> int:
    """The 16 bits by which a signature names a vocabulary or a model."""
    return int(full_id[:4], 16)


def require(condition: object, fault: str) -> None:
    """For checks inside `Format.unpacking`."""
    if not condition:
        raise ValueError(fault)


@dataclass(frozen=True)
class Format:
    name: str
    magic: bytes
    version: int
    max_bytes: int  # once inflated
    level: int = 9  # of compression

    def pack(self, fields: Mapping[str, Any]) -> bytes:
        arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        header = {name: value for name, value in fields.items() if name not in arrays}
        header["arrays"] = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
        body = b"".join([json.dumps(header).encode(), b"\n", *(array.tobytes() for array in arrays.values())])
        return self.magic + self.version.to_bytes(2) + zlib.compress(body, self.level)

    @contextmanager
    def unpacking(self, data: bytes) -> Iterator[dict[str, Any]]:
        """The fields. If the block finds them missing or ill-formed, that is a FormatError too."""
        if data[:4] != self.magic or len(data) < 6:
            raise FormatError(f"this is not a Sightmark {self.name}")
        if (version := int.from_bytes(data[4:6])) != self.version:
            raise FormatError(f"the {self.name} has format {version}, and this release reads {self.version}: upgrade")
        try:
            yield self._fields(data[6:])
        except (zlib.error, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise FormatError(f"the {self.name} is cut short or damaged ({error})") from error

    def _fields(self, stream: bytes) -> dict[str, Any]:
        inflater = zlib.decompressobj()
        body = inflater.decompress(stream, self.max_bytes)
        require(inflater.eof and not inflater.unused_data, "it has the wrong length")
        start = body.index(b"\n", 0, _MAX_HEADER_BYTES) + 1
        fields: dict[str, Any] = json.loads(body[:start])
        for name, kind, shape in fields.pop("arrays"):
            require(kind in _TYPES and all(type(side) is int and side >= 0 for side in shape), "an array is ill-formed")
            fields[name] = np.frombuffer(body, kind, math.prod(shape), start).reshape(shape)
            start += fields[name].nbytes
        require(start == len(body), "it has bytes to spare")
        return fields
