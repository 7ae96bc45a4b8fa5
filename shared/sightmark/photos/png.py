"""The chunks of a PNG file. Its pixels are left to Pillow."""

import io
import re
import zlib

_START = b"\x89PNG\r\n\x1a\n"
_ESSENTIALS = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
_METADATA = re.compile(rb"tRNS|eXIf|(?:tEXt|zTXt|iTXt)(XML:com.adobe.xmp|Raw profile type exif|exif)\0")
_LONGEST_METADATA = 1_000_000


def lean_png(data: bytes, *, text: bool) -> bytes:
    """The file with only the chunks that we read, since the others can be broken, or unpack to far more."""
    kept, view, at, seen = io.BytesIO(), memoryview(data), len(_START), set()
    kept.write(_START)
    while (end := at + 12 + int.from_bytes(data[at : at + 4])) <= len(data):
        kind = data[at + 4 : at + 8]
        if kind in _ESSENTIALS:
            kept.write(view[at:end])
        elif (found := _METADATA.match(data, at + 4)) and (text or not found[1]) and (found[1] or kind) not in seen:
            seen.add(found[1] or kind)
            if end - at < _LONGEST_METADATA and zlib.crc32(view[at + 4 : end - 4]).to_bytes(4) == data[end - 4 : end]:
                kept.write(view[at:end])
        if kind == b"IEND":
            return kept.getvalue()
        at = end
    kept.write(view[at:])
    return kept.getvalue()
