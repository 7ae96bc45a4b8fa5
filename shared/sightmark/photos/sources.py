"""The forms in which a program may hand over a photo."""

import os
from typing import IO, TypeAlias

import numpy as np
from PIL import Image

from sightmark.arrays import Array
from sightmark.errors import PhotoError
from sightmark.photos.reading import Photo, from_image, open_photo, read_photo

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
    if not isinstance(source.read(0), bytes):
        raise PhotoError("the photo's file is open as text: open it with 'rb'")
    return source.read()
