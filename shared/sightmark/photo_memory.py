"""How much memory a photo takes to decode, told from its header. tests/photos/test_memory.py measures it."""

import re
import struct

from PIL import Image, JpegImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base

from sightmark.photo_repair import is_single_scan

_OVERHEAD = 16_000_000  # a decoder's tables and threads, and metadata
_FILE_COPIES = 3  # the mended file, the decoder's own, and its metadata
_WORKING_COPIES = 4  # of the last step's pixels, which are up to twice as wide and high as the result
_ROW, _COLUMN = 16, 64  # bytes: Pillow's pointer to each row, and a decoder's buffers of whole rows


def memory_to_decode(image: Image.Image, data: bytes, stored: tuple[int, int], size: tuple[int, int]) -> int:
    """An upper bound in bytes. The image has `stored` pixels in its file, and is to be scaled down to `size`."""
    width, height = image.size  # a JPEG's draft is smaller than what is stored
    pixels = width * height
    depth = 1 if image.mode in ("1", "L", "P") else 2 if image.mode.startswith("I;16") else 4
    decoded = pixels * depth + height * _ROW
    shrinking = pixels // 4 + 4 * _WORKING_COPIES * min(pixels, 4 * size[0] * size[1])
    decoder = stored[0] * _COLUMN
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        decoder += 0 if is_single_scan(data) else _coefficients(image, stored)
    elif isinstance(image, TiffImagePlugin.TiffImageFile):
        turned = image.tag_v2.get(Base.Orientation, 1) != 1 or "xmp" in image.info  # Pillow turns a copy
        decoder += _tiff_block(image) + turned * (decoded + (width + height) * _ROW)
    elif image.format == "WEBP":
        decoder += 13 * pixels  # two canvases and a copy
    elif image.format in ("AVIF", "HEIF"):
        # What is coded can be larger than what is shown: it may be cropped, or be a tile that overhangs.
        extents = (struct.unpack(">LL", found[1]) for found in re.finditer(rb"(?s)\0\0\0\x14ispe\0{4}(.{8})", data))
        decoder += 24 * max(pixels, max(((w + 128) * (h + 128) for w, h in extents), default=0))
    return _OVERHEAD + _FILE_COPIES * len(data) + decoded + shrinking + decoder


def _coefficients(image: JpegImagePlugin.JpegImageFile, stored: tuple[int, int]) -> int:
    """A JPEG in several scans is held whole, at two bytes a sample, however small the result."""
    across, down = [layer[1] for layer in image.layer], [layer[2] for layer in image.layer]
    samples = sum(h * v for h, v in zip(across, down, strict=True)) / (max(across) * max(down))
    return int(2 * samples * (stored[0] + 32) * (stored[1] + 32))


def _tiff_block(image: TiffImagePlugin.TiffImageFile) -> int:
    """A compressed strip or tile is unpacked whole. A tile may be larger than the image."""
    tags = image.tag_v2
    if image.info["compression"] == "raw":
        return 0
    height = tags[Base.ImageLength]
    rows = tags.get(Base.TileLength) or min(height, tags.get(Base.RowsPerStrip) or height)
    sample = (max(tags.get(Base.BitsPerSample, (1,))) + 7) // 8
    # The buffer, the codec's window or coefficients, and a conversion to RGBA.
    depth = 3 * sample * tags.get(Base.SamplesPerPixel, 1) + 4
    return int(rows * max(tags.get(Base.TileWidth, 0), tags[Base.ImageWidth]) * depth)
