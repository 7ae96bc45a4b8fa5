"""Mends the containers that a decoder refuses although their pixels are whole."""

import re
import zlib

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_ESSENTIALS = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
_MOST_SEGMENTS = 100_000  # real files have dozens; a PNG in small chunks, thousands


def with_ending(data: bytes) -> bytes:
    """Let a JPEG without its end marker decode. Other files come back as they are."""
    if not data.startswith(_JPEG_START) or data.endswith(_JPEG_END):
        return data
    segments, _ = _jpeg_header(data)
    progressive = any(segment[1] == 0xC2 for segment in segments)
    # A progressive decoder waits for the marker. A sequential one only needs a few bytes to read ahead into; given
    # the marker, it would fill a half-copied photo up with grey instead of refusing it.
    return data + (_JPEG_END if progressive else bytes(16))


def without_extras(data: bytes) -> bytes:
    """The file without the metadata that a decoder may stumble over. EXIF stays where it can do no harm."""
    if data.startswith(_JPEG_START):
        segments, rest = _jpeg_header(data)
        return b"".join([_JPEG_START, *filter(_jpeg_needs, segments), data[rest:]])
    if data.startswith(_PNG_START):
        return _bare_png(data)
    if data[4:8] == b"ftyp":
        # AVIF and HEIF list their items in `infe` boxes, and an item of an unknown type is passed over.
        return re.sub(rb"(infe\x02.{7})Exif", rb"\1skip", data, flags=re.DOTALL)
    return data


def _jpeg_header(data: bytes) -> tuple[list[bytes], int]:
    """The segments before the first scan, and the offset at which they end."""
    segments: list[bytes] = []
    at = len(_JPEG_START)
    while data[at : at + 1] == b"\xff" and data[at + 1 : at + 2] != b"\xda" and len(segments) < _MOST_SEGMENTS:
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if not at + 4 <= end <= len(data):
            break
        segments.append(data[at:end])
        at = end
    return segments, at


def _jpeg_needs(segment: bytes) -> bool:
    if not 0xE0 <= segment[1] <= 0xEF:
        return True
    adobe = segment[4:].startswith(b"Adobe") and len(segment) >= 16  # says how the colours are stored
    return adobe or segment[4:].startswith(b"Exif\0\0")


def _bare_png(data: bytes) -> bytes:
    kept, at = [_PNG_START], len(_PNG_START)
    for _ in range(_MOST_SEGMENTS):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if end > len(data):
            break
        chunk, at = data[at:end], end
        kind = chunk[4:8]
        if kind in _PNG_ESSENTIALS or (
            kind in (b"tRNS", b"eXIf") and zlib.crc32(chunk[4:-4]).to_bytes(4) == chunk[-4:]
        ):
            kept.append(chunk)
    return b"".join([*kept, data[at:]])
