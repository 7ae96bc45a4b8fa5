"""The forms in which a program may hand over a photo."""

import io
import os
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from PIL import Image

from sightmark.arrays import Array
from sightmark.errors import PhotoError, TooLargeError
from sightmark.geo import Position
from sightmark.photos.formats import format_of
from sightmark.photos.reading import MAX_FILE_BYTES, Photo, from_image, open_photo, read_file, read_photo

PhotoSource: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array | Photo
)


def as_photo(source: PhotoSource) -> Photo:
    """From a path, a file's bytes, a file that is open for them, a PIL image, or an array of RGB or grey pixels."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, str | os.PathLike):
        try:
            return open_photo(source)
        except PhotoError as error:
            raise type(error)(f"{source}: {error}") from error
    if isinstance(source, Image.Image | np.ndarray):
        return from_image(as_image(source))
    return read_photo(as_bytes(source))


def as_file(source: PhotoSource) -> tuple[bytes, str, Position | None]:
    """What can be stored of a photo: a file's bytes, its name, and a position that the bytes do not hold.

    Pixels in memory become a PNG of the size that is searched, so they match just as they would as a query.
    """
    if isinstance(source, str | os.PathLike):
        return read_file(source), Path(source).name, None
    if not isinstance(source, Photo | Image.Image | np.ndarray):
        return as_bytes(source), "", None
    photo, file = as_photo(source), io.BytesIO()
    Image.fromarray(photo.rgb).save(file, "PNG")
    return file.getvalue(), "", photo.position


def as_image(source: Image.Image | Array) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if source.dtype.kind == "f" and source.size and 0 <= source.min() <= source.max() <= 1:
        source = np.rint(255 * source).astype(np.uint8)
    if source.dtype != np.uint8 or source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)) or not source.size:
        raise PhotoError(
            f"an array of {source.dtype} with the shape {source.shape} is no photo: give (height, width) or "
            "(height, width, 3) in RGB order, as uint8 or as floats from 0 to 1"
        )
    return Image.fromarray(source)


def as_bytes(source: bytes | bytearray | memoryview | IO[bytes]) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not hasattr(source, "read"):
        raise PhotoError(
            f"a photo is a path, bytes, an open file, a PIL image or an array, not {type(source).__name__}"
        )
    try:
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # as Pillow does: the file may have been read, or only just written
        if not isinstance(source.read(0), bytes):
            raise PhotoError("the photo's file is open as text: open it with 'rb'")
        data = bytearray()
        while len(data) <= MAX_FILE_BYTES and (chunk := source.read(2**20)):
            data += chunk
            if len(data) >= 2**20:
                format_of(bytes(data[:512]))  # a video is not read to its end
    except io.UnsupportedOperation as error:
        raise PhotoError("the photo's file is not open for reading: open it with 'rb'") from error
    except (OSError, ValueError) as error:
        raise PhotoError(f"the photo's file cannot be read: {error}") from error
    if len(data) > MAX_FILE_BYTES:
        raise TooLargeError(f"the file is larger than {MAX_FILE_BYTES / 1e9} GB")
    return bytes(data)
