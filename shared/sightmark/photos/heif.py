"""The boxes of a HEIC or AVIF file (ISO/IEC 23008-12). Its pixels are left to the decoders."""

import re
import struct
from collections.abc import Iterator
from itertools import islice

_MOST_PARTS = 10_000  # boxes in a box, pieces of all items, or OBUs in an item
_LARGEST_FRAME = 16384**2  # that libavif accepts


class _Bits:
    def __init__(self, data: bytes | memoryview) -> None:
        self._data, self._at = data, 0

    def read(self, count: int) -> int:
        start, self._at = self._at // 8, self._at + count
        if self._at > 8 * len(self._data):
            raise ValueError("a header is cut short")
        return int.from_bytes(self._data[start : (self._at + 7) // 8]) >> -self._at % 8 & (1 << count) - 1


def without_exif(data: bytes) -> bytes:
    """A decoder passes over an item of an unknown type."""
    return re.sub(rb"(?s)(infe\x02.{7})Exif", rb"\1skip", data)


def has_other_codec(data: bytes) -> bool:
    listed = bytes(_meta(data).get(b"iinf", b""))
    return not re.search(b"hvc1|av01", listed) and bool(re.search(b"jpeg|avc1|vvc1|j2k1|unci", listed))


def turns_itself(data: bytes) -> bool:
    """Whether the file states its orientation in the format's own way, which overrules EXIF."""
    return re.search(rb"\0\0\0\x09i(rot|mir)", _meta(data).get(b"iprp", b"")) is not None


def largest_image(data: bytes) -> int:
    """The pixels of the largest image. It can be larger than what is shown: cropped, or a tile that overhangs."""
    sizes = re.finditer(rb"(?s)ispe\0{4}(.{8})", _meta(data).get(b"iprp", b""))
    return max((w * h for w, h in (struct.unpack(">LL", found[1]) for found in sizes)), default=0)


def av1_pixels(data: bytes) -> int:
    """The pixels of all of an AVIF's frames. The decoder believes their own headers, whatever the boxes say."""
    if b"moov" in _boxes(memoryview(data)):  # an animation keeps its frames elsewhere
        return _LARGEST_FRAME
    return sum(max(_frame_sizes(memoryview(item)), default=0) for item in items(data, b"av01"))


def items(data: bytes, kind: bytes) -> Iterator[bytes]:
    """The contents of the items of one type, such as `Exif`."""
    meta = _meta(data)
    entries = re.finditer(rb"(?s)infe(?:\x02...(..)|\x03...(....)).." + kind, meta.get(b"iinf", b""))
    wanted = {int.from_bytes(entry[1] or entry[2]) for entry in entries}
    if not wanted:
        return
    read, parts, size = _Bits(meta[b"iloc"]).read, 0, 0
    version, _ = read(8), read(24)
    offset_bits, length_bits, base_bits, index_bits = (8 * read(4) for _ in range(4))
    id_bits = 32 if version == 2 else 16
    for _ in range(read(id_bits)):
        item, in_meta, _, base, count = read(id_bits), version and read(16) & 15, read(16), read(base_bits), read(16)
        if (parts := parts + count + 1) > 2 * _MOST_PARTS:
            raise ValueError("it has too many parts")
        source = meta[b"idat"] if in_meta else memoryview(data)
        spans = [(version and read(index_bits), base + read(offset_bits), read(length_bits)) for _ in range(count)]
        if item in wanted:
            pieces = [source[start : start + length if length else None] for _, start, length in spans]
            if (size := size + sum(map(len, pieces))) > 100 * len(data) or sum(map(len, pieces)) > len(data):
                raise ValueError("its parts overlap")
            yield b"".join(pieces)


def _meta(data: bytes) -> dict[bytes, memoryview]:
    return _boxes(_boxes(memoryview(data)).get(b"meta", memoryview(b""))[4:])


def _boxes(data: memoryview) -> dict[bytes, memoryview]:
    boxes: dict[bytes, memoryview] = {}
    for _ in range(_MOST_PARTS):
        if len(data) < 8:
            return boxes
        size, header = int.from_bytes(data[:4]) or len(data), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        boxes.setdefault(bytes(data[4:8]), data[header:size])
        data = data[max(size, header) :]
    raise ValueError("it has too many parts")


def _frame_sizes(item: memoryview) -> Iterator[int]:
    """By each sequence header among the item's OBUs (AV1 specification, 5.3 and 5.5)."""
    while item:
        kind, at, size = item[0] >> 3 & 15, 2 if item[0] & 4 else 1, len(item)
        if item[0] & 2:
            size = 0
            for digit, byte in enumerate(islice(item[at:], 8)):
                size, at = size | (byte & 127) << 7 * digit, at + 1
                if byte < 128:
                    break
        if kind == 1:
            yield _frame_size(_Bits(item[at : at + size]))
        item = item[at + size :]


def _frame_size(header: _Bits) -> int:
    read = header.read
    if read(5) & 1:  # the reduced header of a still picture
        read(5)
    elif read(1):  # it has timing, as only a video needs
        return _LARGEST_FRAME
    else:
        delays = read(1)
        for _ in range(read(5) + 1):  # operating points
            if read(17) & 31 > 7:
                read(1)
            if delays and read(1):
                read(4)
    width_bits, height_bits = read(4) + 1, read(4) + 1
    return (read(width_bits) + 129) * (read(height_bits) + 129)  # padded to whole blocks
