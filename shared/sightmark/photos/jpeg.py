"""The segments of a JPEG file (ITU-T T.81, annex B). Its pixels are left to Pillow."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from PIL.JpegImagePlugin import JpegImageFile

from sightmark.errors import PhotoError
from sightmark.photos.formats import unsupported

_START, _END = b"\xff\xd8", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")  # any but a restart, which stands among the pixels
_SCAN = 0xDA
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC} | {0xDE, 0xF7}
_SEQUENTIAL, _PROGRESSIVE, _LOSSLESS = (0xC0, 0xC1, 0xC9), (0xC2, 0xCA), 0xC3
_EXTRAS = {*range(0xE0, 0xF0), 0xFE}
_TABLES = (0xC4, 0xCC, 0xDB, 0xDD)
# JFIF's and Adobe's segments say how the colours are stored.
_NEEDED = re.compile(rb"(?s)\xff(\xe0..JFIF.{10}|\xee..Adobe.{7}|\xe1..Exif\0\0|\xe1..http://ns.adobe.com/xap/1.0/\0)")
_MOST_EXTRAS = 8  # EXIF may run over a few segments
_MOST_SEGMENTS = 10_000  # real files have dozens
_MOST_SCANS = 100  # encoders write about ten, and each is a pass over the whole picture


def open_jpeg(data: bytes) -> JpegImageFile:
    """The picture and the metadata that we read, whether or not it has its end marker, and whatever follows it.

    Its `info` says whether it is `scalable` while it is decoded, and the size at which it is `held` whole, if it is.
    """
    view, header = memoryview(data), []
    for start, end in islice(_segments(data, len(_START)), _MOST_SEGMENTS):
        if data[start + 1] == _SCAN:
            break
        header.append(view[start:end])
    else:
        raise ValueError("it has no pixels")
    frame = _frame_in(header)
    tables = [segment for segment in header if segment[1] not in _EXTRAS]
    extras = [segment for segment in header if _NEEDED.match(segment)][:_MOST_EXTRAS]
    row_by_row = frame[1] not in _PROGRESSIVE and frame[9] == data[start + 4]
    scans, stop = _scans(data, end, most=1 if row_by_row else _MOST_SCANS)
    # A decoder of several scans waits for the marker. One of a single scan only needs a few bytes to read ahead into;
    # given the marker, it would fill a half-copied photo up with grey instead of refusing it.
    ending = _END if scans > 1 or data[stop : stop + 2] == _END else bytes(16)
    mended = b"".join([_START, *extras, *tables, view[start:stop], ending])
    image = JpegImageFile(io.BytesIO(mended))
    image.decodermaxblock = len(mended)  # an arithmetic decoder cannot wait for more data
    image.info["scalable"] = frame[1] != _LOSSLESS
    if not row_by_row:
        image.info["held"] = image.size
    return image


def _segments(data: bytes, at: int) -> Iterator[tuple[int, int]]:
    """Where each segment starts and ends. Between them lie the coded pixels, or padding."""
    while (marker := _MARKER.search(data, at)) and marker[0] not in (_START, _END):
        at = marker.end() + max(2, int.from_bytes(data[marker.end() : marker.end() + 2]))
        yield marker.start(), at


def _frame_in(header: list[memoryview]) -> memoryview:
    frames = [segment for segment in header if segment[1] in _FRAMES]
    if frames and frames[0][1] not in (*_SEQUENTIAL, *_PROGRESSIVE, _LOSSLESS):
        raise PhotoError(unsupported("a JPEG-LS, or a hierarchical or arithmetic lossless JPEG"))
    if len(frames) != 1:
        raise ValueError(f"it has {len(frames)} frames")
    if frames[0][4] != 8:
        raise PhotoError(unsupported(f"a {frames[0][4]}-bit JPEG"))
    return frames[0]


def _scans(data: bytes, at: int, *, most: int) -> tuple[int, int]:
    """How many scans there are from the one whose pixels start `at`, and where the last one stops."""
    scans, previous = 1, None
    for start, end in islice(_segments(data, at), _MOST_SEGMENTS):
        # A trailer holds markers by chance, but not an unbroken run of segments that leads to a scan's header.
        if scans == most or (previous and data[previous:start].strip(b"\xff")):
            break
        if data[start + 1] == _SCAN and end <= len(data) and end - start == 8 + 2 * sum(data[start + 4 : start + 5]):
            scans, at, previous = scans + 1, end, None
        elif data[start + 1] in _TABLES or data[start + 1] in _EXTRAS:
            previous = end
        else:
            break
    marker = _MARKER.search(data, at)
    return scans, marker.start() if marker else len(data)
