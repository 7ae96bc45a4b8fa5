"""How much memory a photo takes to decode, told from its header. tests/photos/test_memory.py measures it."""

from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from sightmark.photos import heif, tiff

_OVERHEAD = 24_000_000  # a decoder's code, tables and threads, and metadata
_FILE_COPIES = 3  # the mended file, the decoder's own, and its metadata
_WORKING_COPIES = 4  # of the last step's pixels, which are up to twice as wide and high as the result
_ROW, _COLUMN = 16, 32  # bytes: Pillow's pointer to each row, and a decoder's buffers of whole rows
_TAG_GROWTH = 100  # Pillow makes objects of the numbers in a tag


def memory_to_open(data: bytes, format: str) -> int:
    """An upper bound in bytes, for reading the header."""
    tags = tiff.numbers_in(data) if format == "TIFF" else 0
    if format == "AVIF":
        tags = sum(map(len, heif.items(data, b"Exif")))
    canvases = 8 * _webp_pixels(data) if format == "WEBP" else 0
    return _OVERHEAD + _FILE_COPIES * len(data) + _TAG_GROWTH * tags + canvases


def memory_to_decode(image: Image.Image, data: bytes, size: tuple[int, int]) -> int:
    """An upper bound in bytes, for pixels that are to be scaled down to `size`."""
    width, height = image.size
    pixels = width * height
    depth = 1 if image.mode in ("1", "L", "P") else 2 if image.mode.startswith("I;16") else 4
    decoded = pixels * depth + height * _ROW
    shrinking = pixels // 4 + 4 * _WORKING_COPIES * min(pixels, 4 * size[0] * size[1])
    decoder = width * _COLUMN
    if isinstance(image, JpegImageFile):
        decoder += _coefficients(image, *image.info["held"]) if "held" in image.info else 0
    elif isinstance(image, TiffImageFile):
        turned = image.getexif().get(Base.Orientation, 1) != 1  # Pillow turns a copy
        decoder += _tiff_block(image) + turned * (decoded + (width + height) * _ROW)
    elif image.format == "WEBP":
        decoder += 5 * pixels  # a copy of the canvas
    elif image.format == "AVIF":
        decoder += 6 * heif.av1_pixels(data) + 7 * max(pixels, heif.largest_image(data))
    elif image.format == "HEIF":
        usual = (image.mode, image.info.get("bit_depth"), image.info.get("chroma")) == ("RGB", 8, 420)
        decoder += (6 if usual else 20) * max(pixels, heif.largest_image(data))
    return decoded + shrinking + decoder


def _webp_pixels(data: bytes) -> int:
    """Its decoder allocates two canvases as soon as it is opened."""
    at, bits = {b"VP8X": (24, 24), b"VP8L": (21, 14), b"VP8 ": (26, 16)}[data[12:16]]
    sides = int.from_bytes(data[at : at + 6], "little")
    mask = (1 << bits) - 1
    return ((sides & mask) + 1) * ((sides >> bits & mask) + 1)


def _coefficients(image: JpegImageFile, width: int, height: int) -> int:
    """A JPEG in several scans is held whole, at two bytes a sample, however small the result."""
    _, across, down, _ = zip(*image.layer, strict=True)
    samples = sum(h * v for h, v in zip(across, down, strict=True)) / (max(across) * max(down))
    return int(2 * samples * (width + 32) * (height + 32))


def _tiff_block(image: TiffImageFile) -> int:
    """A compressed strip or tile is unpacked whole. A tile may be larger than the image."""
    tags, compression = image.tag_v2, image.info["compression"]
    if compression == "raw":
        return 0
    height = tags[Base.ImageLength]
    rows = tags.get(Base.TileLength) or min(height, tags.get(Base.RowsPerStrip) or height)
    depth = (max(tags.get(Base.BitsPerSample, (1,))) + 7) // 8 * tags.get(Base.SamplesPerPixel, 1)
    if compression in ("jpeg", "tiff_jpeg", "lzma", "zstd"):  # these keep coefficients, or a window
        depth *= 3
    if tags.get(Base.PhotometricInterpretation) == 6:  # YCbCr goes by way of RGBA
        depth += 4
    return int(rows * max(tags.get(Base.TileWidth, 0), tags[Base.ImageWidth]) * depth)
