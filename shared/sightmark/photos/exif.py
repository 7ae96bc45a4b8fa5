"""A photo's orientation and position. Broken metadata tells nothing, and is never an error."""

import math
from contextlib import suppress
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from sightmark.geo import Fix, Position
from sightmark.photos import heif
from sightmark.photos.xmp import accuracy_in, position_in

_MOST_BYTES = 256_000  # of EXIF; what makes it longer is a preview or a maker's notes

# For each value of the tag, what makes the pixels upright: whether to mirror them, then anticlockwise quarter turns.
_ORIENTATIONS: dict[Any, tuple[bool, int]] = {
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}


def orientation_of(image: Image.Image, data: bytes) -> tuple[bool, int]:
    """What is left to do to the loaded `image`, whose file is `data`."""
    with suppress(Exception):  # no tag, or broken EXIF, on which Pillow raises almost anything
        tag = _exif_of(image).get(Base.Orientation)
        if image.format in ("HEIF", "AVIF") and not heif.turns_itself(data):
            tag = _hidden_orientation(image, data)
        return _ORIENTATIONS[tag]
    return False, 0


def _exif_of(image: Image.Image) -> Image.Exif:
    if "exif" in image.info:
        image.info["exif"] = image.info["exif"][:_MOST_BYTES]
    return image.getexif()


def _hidden_orientation(image: Image.Image, data: bytes) -> Any:
    """The decoders of HEIC and AVIF reset the tag, even where nothing else says how to turn the photo."""
    item, exif = next(heif.items(data, b"Exif")), Image.Exif()
    exif.load(item[4 + int.from_bytes(item[:4]) :][:_MOST_BYTES])
    sizes = exif.get_ifd(IFD.Exif)
    # A converter that turns the pixels may copy the EXIF as it was.
    stale = (sizes.get(Base.ExifImageHeight), sizes.get(Base.ExifImageWidth)) == image.size != image.size[::-1]
    return None if stale else exif.get(Base.Orientation)


def fix_of(image: Image.Image) -> Fix | None:
    """Where the photo was taken, by its EXIF or else its XMP."""
    xmp = xmp_of(image)
    if (position := _exif_position(image) or position_in(xmp)) is None:
        return None
    # Zero stands for unknown.
    return Fix(
        position, next((each for each in (_exif_accuracy(image), accuracy_in(xmp)) if 0 < each < math.inf), None)
    )


def xmp_of(image: Image.Image) -> bytes:
    xmp = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp")
    return xmp.encode() if isinstance(xmp, str) else xmp if isinstance(xmp, bytes) else b""


def _exif_accuracy(image: Image.Image) -> float:
    with suppress(Exception):  # absent, unreadable or not a number
        return float(_exif_of(image).get_ifd(IFD.GPSInfo)[GPS.GPSHPositioningError])
    return 0


def _exif_position(image: Image.Image) -> Position | None:
    """Cameras without a fix, and apps that hide it, write zeros or 0/0."""
    try:
        gps = _exif_of(image).get_ifd(IFD.GPSInfo)
        lat = _degrees(gps[GPS.GPSLatitude], gps.get(GPS.GPSLatitudeRef), negative="S")
        lon = _degrees(gps[GPS.GPSLongitude], gps.get(GPS.GPSLongitudeRef), negative="W")
        return Position(lat, lon) if lat or lon else None
    except Exception:  # noqa: BLE001 (absent, unreadable, not a number or out of range)
        return None


def _degrees(value: Any, hemisphere: str | bytes | None, *, negative: str) -> float:
    degrees, *fractions = value if isinstance(value, tuple) else (value,)
    # Some cameras write decimal minutes, and 0/0 for the seconds that they leave out.
    known = [0.0 if getattr(part, "denominator", 1) == 0 == part.numerator else float(part) for part in fractions]
    angle = float(degrees) + sum(part / 60**power for power, part in enumerate(known, 1))
    letter = hemisphere.decode("ascii") if isinstance(hemisphere, bytes) else hemisphere or ""
    return -abs(angle) if letter.upper().startswith(negative) else angle
