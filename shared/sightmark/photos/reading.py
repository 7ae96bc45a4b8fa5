"""From the bytes of a file to upright pixels, at the size that the algorithms work at."""

import io
import os
import re
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from sightmark.arrays import Floats, Pixels
from sightmark.errors import OutOfMemoryError, PhotoError, SightmarkError, TooLargeError
from sightmark.geo import Fix, Position
from sightmark.photos import exif, heif, tiff
from sightmark.photos.formats import RAW, format_of, unsupported
from sightmark.photos.jpeg import open_jpeg
from sightmark.photos.levelling import roll_of, turned_back, turned_by
from sightmark.photos.memory import memory_to_decode, memory_to_open
from sightmark.photos.png import lean_png
from sightmark.photos.xmp import is_equirectangular

SIDE = 640  # every photo is brought to this long side, so that sizes mean the same in all
MAX_PIXELS = 210_000_000  # the largest phone sensors give 16384 x 12288
MAX_FILE_BYTES = 1_500_000_000  # 200 megapixels of uncompressed 16-bit colour take 1.2 GB
_NO_MEMORY = "there is too little free memory to read the photo: free some, and try again"
_LARGEST_NEED = 2_000_000_000  # bytes; a header that asks for more is more likely damaged
_BAND = 8  # rows or columns of the result that are converted at a time


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright photo. `original_size` is its upright (width, height) before it was scaled down."""

    rgb: Pixels  # (height, width, 3)
    position: Position | None
    original_size: tuple[int, int]
    accuracy: float | None = None  # of the position, in metres
    equirectangular: bool = False  # its metadata says so

    @property
    def fix(self) -> Fix | None:
        return Fix(self.position, self.accuracy) if self.position else None

    @cached_property
    def gray(self) -> Pixels:
        return np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY))

    @cached_property
    def roll(self) -> int:
        """The degrees by which it is turned anticlockwise to be level."""
        return roll_of(self.gray)

    @cached_property
    def levelled(self) -> "Photo":
        """What is described of it. It is a copy even where nothing is turned, so that no photo refers to itself."""
        return replace(self, rgb=turned_by(self.rgb, self.roll) if self.roll else self.rgb)

    def unlevelled(self, points: Floats) -> Floats:
        """Where (n, 2) points of the levelled photo lie in this one, as fractions of width and height."""
        return turned_back(points, self.roll, self.original_size)

    def unlevelled_box(self, box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
        """Likewise the box round a box: left, top, right and bottom."""
        if not self.roll:
            return box
        corners = self.unlevelled(np.array([(x, y) for x in box[::2] for y in box[1::2]])).round(4)
        left, top, right, bottom = np.append(corners.min(axis=0), corners.max(axis=0)).tolist()
        return left, top, right, bottom

    def turned(self, quarter_turns: int) -> "Photo":
        """The photo turned anticlockwise."""
        width, height = self.original_size
        size = (height, width) if quarter_turns % 2 else (width, height)
        return replace(self, rgb=np.ascontiguousarray(np.rot90(self.rgb, quarter_turns)), original_size=size)


@contextmanager
def _without_pillows_warnings() -> Iterator[None]:
    """They are about broken metadata, which does no harm.

    Each call adds one filter and takes it out. Threads that overlap in `catch_warnings` would leave theirs behind.
    """
    filters: Any = warnings.filters
    filters.insert(0, ignore := ("ignore", None, Warning, re.compile(r"PIL\."), 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # the program has reset its filters meanwhile
            filters.remove(ignore)


def open_photo(path: str | os.PathLike[str]) -> Photo:
    return read_photo(read_file(path))


def read_file(path: str | os.PathLike[str], *, most: int = -1) -> bytes:
    """The bytes of a photo, or the first `most` of them. Other files are refused by their start."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("a folder, not a photo" if stat.S_ISDIR(status.st_mode) else "not an ordinary file")
        with Path(path).open("rb") as file:
            format_of(file.peek())
            if status.st_size > MAX_FILE_BYTES:
                raise TooLargeError(f"the file is larger than {MAX_FILE_BYTES / 1e9} GB")
            return file.read(most)
    except OSError as error:
        raise PhotoError(f"cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise PhotoError(f"not a path that a file can have ({error})") from error
    except MemoryError as error:
        raise OutOfMemoryError(_NO_MEMORY) from error


@_without_pillows_warnings()
def read_photo(data: bytes, *, side: int = SIDE, memory: int | None = None) -> Photo:
    """Decode a photo so that its long side is at most `side`. The format is told from the bytes.

    A photo that would take more than `memory` bytes to decode is refused by its header.
    """
    format = format_of(data)
    try:
        return _decode(data, format, side, memory, metadata=True)
    except PhotoError:
        if format not in ("PNG", "AVIF", "HEIF"):
            raise
    return _decode(data, format, side, memory, metadata=False)  # their decoders stumble over broken metadata


@_without_pillows_warnings()
def from_image(image: Image.Image, *, side: int = SIDE) -> Photo:
    """As `read_photo`, for an image that Pillow has opened or made. Its pixels stay as they are."""
    try:
        image.load()
        return _upright(image, b"", _fitted(image.size, side), image.size)
    except MemoryError as error:
        raise OutOfMemoryError(_NO_MEMORY) from error
    except Exception as error:  # as in `_decode`; an image whose `with` block has ended fails an assertion
        raise PhotoError(f"the image is closed, empty or damaged ({error!r})") from error


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode(data: bytes, format: str, side: int, memory: int | None, *, metadata: bool) -> Photo:
    needed, raw = 0, False
    try:
        if not metadata and format != "PNG":
            data = heif.without_exif(data)
        _check_memory(needed := memory_to_open(data, format), memory)
        with _open(data, format, text=metadata) as image:
            (width, height), raw = image.size, "raw" in image.info
            if width * height > MAX_PIXELS:
                limit = f"the limit is {MAX_PIXELS // 10**6} million"
                raise TooLargeError(f"the photo has {width} x {height} pixels; {limit}")
            size = _fitted(image.size, side)
            if image.info.get("scalable"):
                image.draft(None, size)  # JPEG then decodes at a half, a quarter or an eighth of its size
            _check_memory(needed := needed + memory_to_decode(image, data, size), memory)
            if isinstance(image, TiffImageFile):
                tiff.allocate(image)
            return _upright(image, data, size, (width, height))
    except SightmarkError:
        raise
    except Image.DecompressionBombError as error:
        raise TooLargeError("the photo has more pixels than can be read in its format: save it as JPEG") from error
    except Exception as error:  # decoders raise almost anything on damaged files
        if isinstance(error, MemoryError) or not _can_allocate(needed):
            raise OutOfMemoryError(_NO_MEMORY) from error
        raise PhotoError(RAW if raw else f"the photo is damaged or incomplete ({str(error).strip()})") from error


def _check_memory(needed: int, memory: int | None) -> None:
    if memory is not None and needed > memory:
        raise TooLargeError(
            f"the photo would take {needed / 1e6:.0f} MB of memory to read, and the limit is {memory / 1e6:.0f} MB: "
            "scale it down, or save it as a JPEG that is not progressive"
        )


def _can_allocate(size: int) -> bool:
    """Most decoders report a lack of memory as they do damage. The pages are not touched, so this costs nothing."""
    try:
        np.empty(min(size, _LARGEST_NEED), np.uint8)
    except MemoryError:
        return False
    return True


def _open(data: bytes, format: str, *, text: bool) -> ImageFile.ImageFile:
    """Read the header. `Image.open` would refuse 200 megapixels unless its limit were lifted for the whole process."""
    if format == "TIFF":
        return tiff.open_tiff(data)
    if format == "JPEG":
        return open_jpeg(data)
    if format == "HEIF" and heif.has_other_codec(data):
        raise PhotoError(unsupported("a kind of HEIF that is neither HEIC nor AVIF"))
    return Image.OPEN[format][0](io.BytesIO(lean_png(data, text=text) if format == "PNG" else data), "")


def _upright(image: Image.Image, data: bytes, size: tuple[int, int], original_size: tuple[int, int]) -> Photo:
    image.load()
    # Read after loading: the TIFF and HEIF decoders turn the pixels themselves, and then drop the tag.
    mirrored, quarter_turns = exif.orientation_of(image, data)
    fix = exif.fix_of(image) or (image.info.get("fix") if image.format == "TIFF" else None)
    position, accuracy = (fix.position, fix.accuracy) if fix else (None, None)
    # What is left is less than a halving, where linear interpolation does nearly as well as the slow area filter.
    rgb: Pixels = np.asarray(cv2.resize(_rgb_of(image, size), size))
    photo = Photo(
        np.asarray(cv2.flip(rgb, 1)) if mirrored else rgb,
        position,
        original_size,
        accuracy,
        is_equirectangular(exif.xmp_of(image)),
    )
    return photo.turned(quarter_turns)


def _rgb_of(image: Image.Image, size: tuple[int, int]) -> Pixels:
    """Eight-bit colour, with white behind what is transparent, and no smaller than `size`."""
    small = _reduced(image, max(image.size) // max(size))
    if small.mode == "F":  # it has no agreed white level
        levels = np.array(small)
        small = Image.fromarray(cv2.normalize(levels, levels, 0, 255, cv2.NORM_MINMAX).astype(np.uint8))
    elif small.mode == "RGBA":
        small = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    return np.asarray(small if small.mode == "RGB" else small.convert("RGB"))


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """Average squares of `factor` pixels. Other modes than RGB are converted in bands, to spare a full-size copy."""
    mode = "F" if image.mode in ("I", "F") else "RGBA" if image.has_transparency_data else "RGB"
    if image.mode == mode == "RGB":
        return image.reduce(factor) if factor > 1 else image
    (width, height), step = image.size, _BAND * factor
    small = Image.new(mode, (-(-width // factor), -(-height // factor)))
    for at in range(0, max(width, height), step):
        box = (at, 0, min(at + step, width), height) if width > height else (0, at, width, min(at + step, height))
        band = image.crop(box)
        if band.mode.startswith("I;16"):
            band = Image.fromarray((np.asarray(band) >> 8).astype(np.uint8))
        elif mode == "F":
            band = Image.fromarray(np.nan_to_num(np.asarray(band, dtype=np.float32), posinf=0, neginf=0))
        small.paste(band.convert(mode).reduce(factor), (box[0] // factor, box[1] // factor))
    return small
