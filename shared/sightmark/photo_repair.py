"""Mends the containers that a decoder refuses although their pixels are whole."""

import io
import re
import zlib

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_ESSENTIALS = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
_PNG_METADATA = re.compile(rb"tRNS|eXIf|(?:tEXt|zTXt|iTXt)(XML:com.adobe.xmp|Raw profile type exif|exif)\0")
_MOST_SEGMENTS = 100_000  # real files have dozens


def is_single_scan(jpeg: bytes) -> bool:
    """Whether the first scan holds the whole picture, so that it can be decoded row by row."""
    segments, scan = _jpeg_header(jpeg)
    components = [segment[9:10] for segment in segments if segment[1] in (0xC0, 0xC1, 0xC9)]
    return jpeg[scan : scan + 2] == b"\xff\xda" and components == [jpeg[scan + 4 : scan + 5]]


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
        return lean_png(data, text=False)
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


def lean_png(data: bytes, *, text: bool = True) -> bytes:
    """A PNG with only the chunks that we read, since the others can unpack to a thousand times their size."""
    kept, view, at, seen = io.BytesIO(), memoryview(data), len(_PNG_START), set()
    kept.write(_PNG_START)
    while (end := at + 12 + int.from_bytes(data[at : at + 4])) <= len(data):
        kind = data[at + 4 : at + 8]
        if kind in _PNG_ESSENTIALS:
            kept.write(view[at:end])
        elif (found := _PNG_METADATA.match(data, at + 4)) and found[0] not in seen and (text or not found[1]):
            seen.add(found[0])
            if zlib.crc32(view[at + 4 : end - 4]).to_bytes(4) == data[end - 4 : end]:
                kept.write(view[at:end])
        if kind == b"IEND":
            return kept.getvalue()
        at = end
    kept.write(view[at:])
    return kept.getvalue()
