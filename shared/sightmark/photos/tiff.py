"""The directories of a TIFF file, which may be a camera's raw file. Its pixels are left to Pillow."""

import io
from contextlib import suppress
from itertools import islice

from PIL import Image, ImageSequence, TiffTags
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import COMPRESSION_INFO, ImageFileDirectory_v2, TiffImageFile

from sightmark.errors import PhotoError
from sightmark.photos import exif
from sightmark.photos.formats import RAW, unsupported

_SENSOR_DATA = (32803, 34892)  # as a PhotometricInterpretation
_SMALLEST_PREVIEW = 1000  # pixels along the long side; a raw file's thumbnail has a few hundred
_MOST_PAGES = 20  # a pyramid halves its size with each
_DECODED = (1, 2, 3, 4, 5, 6, 7, 8, 32771, 32773, 32809, 32946, 34925, 50000)  # by the libtiff in Pillow's wheels
_COMPRESSIONS = {33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000", 50001: "WebP", 50002: "JPEG XL"}


def open_tiff(data: bytes) -> TiffImageFile:
    """The photo itself, or a raw file's large preview, but never a thumbnail."""
    first = _directory(data)
    reduced = first.get(Base.NewSubfileType, 0) & 1 or first.get(Base.SubfileType) == 2
    compression = first.get(Base.Compression, 1)
    if (
        Base.DNGVersion in first
        or data[8:11] == b"CR\x02"
        or first.get(Base.PhotometricInterpretation) in _SENSOR_DATA
        or (Base.SubIFDs in first and (reduced or Base.ImageWidth not in first))
    ):
        with suppress(SyntaxError, OSError, ValueError):
            if compression in _DECODED and max((image := TiffImageFile(io.BytesIO(data))).size) >= _SMALLEST_PREVIEW:
                image.info["raw"] = True
                return image
        raise PhotoError(RAW)
    if compression not in _DECODED:
        name = _COMPRESSIONS.get(compression) or COMPRESSION_INFO.get(compression, f"method {compression}")
        raise PhotoError(unsupported(f"a TIFF compressed with {name}"))
    try:
        image = TiffImageFile(io.BytesIO(data))
    except SyntaxError as error:
        if "pixel" not in str(error):
            raise
        bits = first.get(Base.BitsPerSample, (1,))
        raise PhotoError(unsupported(f"a TIFF with {len(bits)} channels of {bits[0]} bits in this layout")) from error
    if reduced:
        fix = exif.fix_of(image)
        areas = [page.width * page.height for page in islice(ImageSequence.Iterator(image), _MOST_PAGES)]
        image.seek(areas.index(max(areas)))
        image.info["fix"] = fix
    return image


def allocate(image: TiffImageFile) -> None:
    """The TIFF decoder applies Pillow's own pixel limit when it allocates, so it is handed the memory."""
    image.im = Image.new(image.mode, (image.tag_v2[Base.ImageWidth], image.tag_v2[Base.ImageLength]), None).im


def numbers_in(data: bytes) -> int:
    """How many bytes of numbers the tags hold, in the directories that are read."""
    strings, offset_tags = (TiffTags.BYTE, TiffTags.ASCII, TiffTags.UNDEFINED), (Base.StripOffsets, Base.TileOffsets)
    offsets: list[int | None] = [None]
    total = 0
    for offset in islice(offsets, 4 * _MOST_PAGES):
        tags = _directory(data, offset)
        sizes = {tag: len(value) for tag, value in tags._tagdata.items()}
        total += sum(size for tag, size in sizes.items() if tags.tagtype[tag] not in strings or tag in offset_tags)
        linked = [tags[tag] for tag in (IFD.Exif, IFD.GPSInfo, IFD.Interop) if 0 < sizes.get(tag, 0) <= 8]
        offsets += [at for at in (*linked, tags.next) if isinstance(at, int) and 0 < at < len(data)]
    return total


def _directory(data: bytes, offset: int | None = None) -> ImageFileDirectory_v2:
    tags, file = ImageFileDirectory_v2(data[: 16 if data[2] == 43 else 8]), io.BytesIO(data)  # 43 marks BigTIFF
    file.seek(offset or tags.next)
    tags.next = 0
    tags.load(file)
    return tags
