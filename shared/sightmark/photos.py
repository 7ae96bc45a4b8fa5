"""From the bytes of a file to upright pixels, at the size that the algorithms work at."""

import io
import os
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np

# Importing a plugin registers its format with Pillow.
from PIL import AvifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, WebPImagePlugin  # noqa: F401

from sightmark import exif
from sightmark.arrays import Pixels
from sightmark.errors import PhotoError, TooLargeError
from sightmark.geo import Position
from sightmark.photo_memory import memory_to_decode
from sightmark.photo_repair import lean_png, with_ending, without_extras

MAX_PIXELS = 210_000_000  # the largest phone sensors give 16384 x 12288
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")
MAX_FILE_BYTES = 1_500_000_000  # 200 megapixels of uncompressed 16-bit colour take 1.2 GB
_BAND = 8  # rows or columns of the result that are converted at a time


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright photo. `original_size` is its upright (width, height) before it was scaled down."""

    rgb: Pixels  # (height, width, 3)
    position: Position | None
    original_size: tuple[int, int]

    @cached_property
    def gray(self) -> Pixels:
        return np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY))

    def turned(self, quarter_turns: int) -> "Photo":
        """The photo turned anticlockwise."""
        width, height = self.original_size
        size = (height, width) if quarter_turns % 2 else (width, height)
        return replace(self, rgb=np.ascontiguousarray(np.rot90(self.rgb, quarter_turns)), original_size=size)


def open_photo(path: str | os.PathLike[str]) -> Photo:
    return read_photo(read_file(path))


def read_file(path: str | os.PathLike[str], *, most: int = -1) -> bytes:
    """The bytes of a photo, or the first `most` of them. Other files are refused by their start."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("a folder, not a photo" if stat.S_ISDIR(status.st_mode) else "not an ordinary file")
        with Path(path).open("rb") as file:
            check_format(file.peek())
            if status.st_size > MAX_FILE_BYTES:
                raise TooLargeError(f"the file is larger than {MAX_FILE_BYTES / 1e9} GB")
            return file.read(most)
    except OSError as error:
        raise PhotoError(f"cannot be read: {error.strerror}") from error


def read_photo(data: bytes, *, side: int = 640, memory: int | None = None) -> Photo:
    """Decode a photo so that its long side is at most `side`. The format is told from the bytes.

    A photo that would take more than `memory` bytes to decode is refused by its header.
    """
    check_format(data)
    try:
        return _decode(data, side, memory)
    except PhotoError:
        if (bare := without_extras(data)) == data:
            raise
    return _decode(bare, side, memory)


def _decode(data: bytes, side: int, memory: int | None) -> Photo:
    try:
        with _open(data) as image:
            return _upright(image, data, side, memory)
    except TooLargeError:
        raise
    except Image.DecompressionBombError as error:
        raise TooLargeError("the photo has more pixels than can be read in its format: save it as JPEG") from error
    except Exception as error:  # decoders raise almost anything on damaged files
        raise PhotoError(f"the photo is damaged or incomplete ({str(error).strip()})") from error


def check_format(start: bytes) -> None:
    """Refuse a file by its first bytes (16 are enough), unless they are those of a photo that can be read."""
    if not _formats_of(start):
        raise PhotoError("not a JPEG, HEIC, AVIF, WebP, PNG or TIFF photo" if start else "the file is empty")


@cache
def register_heif() -> None:
    with suppress(ImportError):  # the plugin has no Android build
        import pillow_heif

        pillow_heif.register_heif_opener(depth_images=False, aux_images=False, thumbnails=False)


def _formats_of(data: bytes) -> list[str]:
    if data[4:8] == b"ftyp":
        register_heif()
    accepts = {name: Image.OPEN[name][1] for name in FORMATS if name in Image.OPEN}
    return [name for name, accept in accepts.items() if accept and accept(data[:16]) is True]


def _upright(image: Image.Image, data: bytes, side: int, memory: int | None) -> Photo:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise TooLargeError(f"the photo has {width} x {height} pixels; the limit is {MAX_PIXELS // 10**6} million")
    scale = min(1.0, side / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image.draft(None, size)  # JPEG then decodes at a half, a quarter or an eighth of its size
    if memory is not None and (needed := memory_to_decode(image, data, (width, height), size)) > memory:
        raise TooLargeError(
            f"the photo ({width} x {height} pixels) would take {needed / 1e6:.0f} MB of memory to read, and the limit "
            f"is {memory / 1e6:.0f} MB: scale it down, or save it as a JPEG that is not progressive"
        )
    _load(image)
    # Read after loading: the TIFF and HEIF decoders turn the pixels themselves, and then drop the tag.
    orientation, position = exif.orientation_of(image), exif.position_of(image)
    rgb = _resized(_rgb_of(image, size), size)
    photo = Photo(np.asarray(cv2.flip(rgb, 1)) if orientation.mirrored else rgb, position, (width, height))
    return photo.turned(orientation.quarter_turns) if orientation.quarter_turns else photo


def _open(data: bytes) -> Image.Image:
    """Read the header. `Image.open` would refuse 200 megapixels unless its limit were lifted for the whole process."""
    *doubtful, last = _formats_of(data)  # AVIF and HEIF files can start alike
    for name in doubtful:
        try:
            return Image.OPEN[name][0](io.BytesIO(data), "")
        except SyntaxError:
            continue
    return Image.OPEN[last][0](io.BytesIO(lean_png(data) if last == "PNG" else with_ending(data)), "")


def _load(image: Image.Image) -> None:
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        # The TIFF decoder applies Pillow's own pixel limit when it allocates, so it is handed the memory.
        stored = image.tag_v2[TiffImagePlugin.IMAGEWIDTH], image.tag_v2[TiffImagePlugin.IMAGELENGTH]
        image.im = Image.new(image.mode, stored, None).im
    image.load()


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


def _resized(rgb: Pixels, size: tuple[int, int]) -> Pixels:
    """What is left is less than a halving, where linear interpolation does nearly as well as the slow area filter."""
    return rgb if (rgb.shape[1], rgb.shape[0]) == size else np.asarray(cv2.resize(rgb, size))
