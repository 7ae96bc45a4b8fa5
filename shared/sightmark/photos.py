"""From the bytes of a file to upright pixels, at the size that the algorithms work at."""

import io
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

# Importing a plugin registers its format with Pillow.
from PIL import AvifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, WebPImagePlugin  # noqa: F401

from sightmark import exif
from sightmark.arrays import Pixels
from sightmark.errors import PhotoError, TooLargeError
from sightmark.geo import Position
from sightmark.photo_repair import with_ending, without_extras

MAX_PIXELS = 210_000_000  # the largest phone sensors give 16384 x 12288
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")  # HEIF only where a program has registered a plugin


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


def read_photo(data: bytes, *, side: int = 640) -> Photo:
    """Decode a photo so that its long side is at most `side`. The format is told from the bytes."""
    check_format(data)
    try:
        return _decode(data, side)
    except PhotoError:
        if (bare := without_extras(data)) == data:
            raise
        return _decode(bare, side)


def _decode(data: bytes, side: int) -> Photo:
    try:
        with _open(data) as image:
            return _upright(image, side)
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


def _formats_of(data: bytes) -> list[str]:
    accepts = {name: Image.OPEN[name][1] for name in FORMATS if name in Image.OPEN}
    return [name for name, accept in accepts.items() if accept and accept(data[:16]) is True]


def _upright(image: Image.Image, side: int) -> Photo:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise TooLargeError(f"the photo has {width} x {height} pixels; the limit is {MAX_PIXELS // 10**6} million")
    scale = min(1.0, side / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image.draft(None, size)  # JPEG then decodes at a half, a quarter or an eighth of its size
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
    return Image.OPEN[last][0](io.BytesIO(with_ending(data)), "")


def _load(image: Image.Image) -> None:
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        # The TIFF decoder applies Pillow's own pixel limit when it allocates, so it is handed the memory.
        stored = image.tag_v2[TiffImagePlugin.IMAGEWIDTH], image.tag_v2[TiffImagePlugin.IMAGELENGTH]
        image.im = Image.new(image.mode, stored, None).im
    image.load()


def _rgb_of(image: Image.Image, size: tuple[int, int]) -> Pixels:
    """Eight-bit colour, with white behind what is transparent, and no smaller than `size`."""
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):  # these have no agreed white level
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
        image = Image.fromarray(cv2.normalize(levels, levels, 0, 255, cv2.NORM_MINMAX).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := max(image.size) // max(size)) > 1:
        image = image.reduce(factor)
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.asarray(image)


def _resized(rgb: Pixels, size: tuple[int, int]) -> Pixels:
    """What is left is less than a halving, where linear interpolation does nearly as well as the slow area filter."""
    return rgb if (rgb.shape[1], rgb.shape[0]) == size else np.asarray(cv2.resize(rgb, size))
