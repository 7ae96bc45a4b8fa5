"""A memory-mapped file of named arrays, with a checksum for each block.

    arrays, each aligned | checksums | JSON | footer: bytes of checksums, bytes of JSON, their CRC, version, magic

A block is checked when it is first read, so opening is quick and what is never read takes no memory.
"""

import json
import mmap
import os
import struct
import weakref
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from zlib_ng.zlib_ng import crc32  # four times as fast as zlib's

from sightmark.arrays import Array, Bools, Ints
from sightmark.errors import DamageError
from sightmark.kernels import append, each, kernel

BLOCK = 16384
_FOOTER = struct.Struct("<QIIH4s")
_MAGIC = b"SMix"
_VERSION = 1
_ALIGNMENT = 64


class SegmentDamageError(DamageError):
    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(path, fault)
        self.path = path

    def __str__(self) -> str:
        return f"the index file {self.path.name} {self.args[1]}"


class BlockWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._checksums: list[int] = []
        self._arrays: dict[str, tuple[int, str, tuple[int, ...]]] = {}
        self.position = 0

    def write(self, data: bytes | memoryview) -> None:
        """Bytes for the part that comes before all arrays, which a reader finds as the array `records`."""
        self._file.write(data)
        rest = memoryview(data)
        while rest:
            filled = self.position % BLOCK
            piece, rest = rest[: BLOCK - filled], rest[BLOCK - filled :]
            self._checksums.append(crc32(piece, self._checksums.pop() if filled else 0))
            self.position += len(piece)

    def add(self, name: str, array: Array) -> None:
        self.write(bytes(-self.position % _ALIGNMENT))
        self._arrays[name] = self.position, array.dtype.str, array.shape
        self.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)

    def finish(self, facts: dict[str, Any]) -> None:
        self.write(bytes(-self.position % _ALIGNMENT))
        checksums = np.array(self._checksums, "<u4").tobytes()
        header = json.dumps({**facts, "arrays": self._arrays}).encode()
        footer = _FOOTER.pack(len(checksums), len(header), crc32(checksums + header), _VERSION, _MAGIC)
        self._file.write(checksums + header + footer)


class BlockFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        except FileNotFoundError:
            raise SegmentDamageError(path, "is missing") from None
        weakref.finalize(self, os.close, self._descriptor)
        status = os.fstat(self._descriptor)
        self._size, self._modified = status.st_size, status.st_mtime_ns
        if self._size < _FOOTER.size:
            raise SegmentDamageError(path, "is cut short")
        self._map = mmap.mmap(self._descriptor, 0, access=mmap.ACCESS_READ)
        table_bytes, header_bytes, checksum, version, magic = _FOOTER.unpack(self._map[-_FOOTER.size :])
        end = self._size - _FOOTER.size - header_bytes - table_bytes
        tail = self._map[end : -_FOOTER.size] if magic == _MAGIC and end >= 0 else b""
        if not tail or crc32(tail) != checksum or table_bytes != 4 * -(-end // BLOCK):
            raise SegmentDamageError(path, "is cut short or damaged")
        if version != _VERSION:
            raise SegmentDamageError(path, f"has format {version}, and this release reads {_VERSION}")
        self.facts: dict[str, Any] = json.loads(tail[table_bytes:])
        self.bytes = np.frombuffer(self._map, np.uint8, end)
        self._checksums = np.frombuffer(tail[:table_bytes], "<u4")
        self._unchecked = np.ones(len(self._checksums), bool)
        layout = {"records": (0, "|u1", (end,)), **self.facts["arrays"]}
        self._offsets = {name: start for name, (start, _, _) in layout.items()}
        self.arrays = {
            name: np.ndarray(shape, kind, self.bytes, start) for name, (start, kind, shape) in layout.items()
        }

    def checked(self, name: str, starts: Ints, ends: Ints) -> Array:
        """An array, with these ranges of its first axis checked."""
        array = self.arrays[name]
        self._check(starts, ends, self._offsets[name], array.strides[0])
        return array

    def _check(self, starts: Ints, ends: Ints, offset: int = 0, stride: int = 1) -> None:
        for block in set(marked_blocks(self._unchecked, starts, ends, offset, stride).tolist()):
            if crc32(self.bytes[block * BLOCK : (block + 1) * BLOCK].data) != self._checksums[block]:
                raise SegmentDamageError(self.path, "fails its checksum")
            self._unchecked[block] = False

    def check_unchanged(self) -> None:
        """Call before reading: a file that shrank under its mapping would kill the process."""
        status = os.fstat(self._descriptor)
        if status.st_size != self._size:
            raise SegmentDamageError(self.path, "is cut short")
        if status.st_mtime_ns != self._modified:
            self.verify()
            self._modified = status.st_mtime_ns

    def verify(self) -> None:
        """Check every block afresh."""
        self._unchecked[:] = True
        step = 4096 * BLOCK
        for start in range(0, len(self.bytes), step):
            end = min(start + step, len(self.bytes))
            self._check(np.array([start]), np.array([end]))
            self.release(start, end)

    def fetch(self, starts: Ints, ends: Ints) -> None:
        """Ask the disk for these ranges together. Faults would read them one by one, and much that lies round them."""
        if hasattr(mmap, "MADV_WILLNEED"):
            for start, end in zip((starts // BLOCK * BLOCK).tolist(), ends.tolist(), strict=True):
                self._map.madvise(mmap.MADV_WILLNEED, start, -(-end // BLOCK) * BLOCK - start)

    def release(self, start: int, end: int) -> None:
        """Let go of pages that will not be read again soon. The system maps whole runs of them, hence the margin."""
        if hasattr(mmap, "MADV_DONTNEED"):
            run = 1 << 21
            start = max(0, start - run) // run * run
            self._map.madvise(mmap.MADV_DONTNEED, start, min(end + run, self._size) - start)


@kernel
def marked_blocks(marked: Bools, starts: Ints, ends: Ints, offset: int, stride: int) -> Ints:
    """Those that these ranges of an array's rows touch, some of them several times."""
    firsts = (offset + starts * stride) // BLOCK
    counts = np.maximum(-(-(offset + ends * stride) // BLOCK) - firsts, 0)
    blocks, found = np.empty(counts.sum() + 1, np.int64), 0
    for step in range(counts.max() if len(counts) else 0):
        for span in each(len(counts)):
            block = np.minimum(firsts[span] + step, len(marked) - 1)
            found = append(blocks, found, block, (step < counts[span]) & marked[block])
    return blocks[:found]
