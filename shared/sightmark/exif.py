"""The two things that a photo's metadata tells us. Broken metadata tells nothing, and is never an error."""

from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from sightmark.geo import Position
from sightmark.xmp import position_in


class Orientation(NamedTuple):
    """What makes stored pixels upright: first a mirroring from left to right, then anticlockwise turns."""

    mirrored: bool = False
    quarter_turns: int = 0


_ORIENTATIONS: dict[Any, Orientation] = {
    2: Orientation(True, 0),
    3: Orientation(False, 2),
    4: Orientation(True, 2),
    5: Orientation(True, 1),
    6: Orientation(False, 3),
    7: Orientation(True, 3),
    8: Orientation(False, 1),
}


def orientation_of(image: Image.Image) -> Orientation:
    try:
        return _ORIENTATIONS.get(image.getexif().get(Base.Orientation), Orientation())
    except Exception:  # noqa: BLE001 (Pillow raises almost anything on broken EXIF)
        return Orientation()


def position_of(image: Image.Image) -> Position | None:
    """Where the photo was taken, by its EXIF or else its XMP."""
    xmp = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp")
    xmp = xmp.encode() if isinstance(xmp, str) else xmp
    return _exif_position(image) or (position_in(xmp) if isinstance(xmp, bytes) else None)


def _exif_position(image: Image.Image) -> Position | None:
    """Cameras without a fix, and apps that hide it, write zeros or 0/0."""
    try:
        gps = image.getexif().get_ifd(IFD.GPSInfo)
        lat = _degrees(gps[GPS.GPSLatitude], gps.get(GPS.GPSLatitudeRef), negative="S")
        lon = _degrees(gps[GPS.GPSLongitude], gps.get(GPS.GPSLongitudeRef), negative="W")
        return Position(lat, lon) if lat or lon else None
    except Exception:  # noqa: BLE001 (absent, unreadable, not a number or out of range)
        return None


def _degrees(value: Any, hemisphere: str | bytes | None, *, negative: str) -> float:
    degrees, *fractions = value if isinstance(value, tuple) else (value,)
    # Some cameras write decimal minutes, and 0/0 for the seconds that they leave out.
    known = [0.0 if getattr(part, "denominator", 1) == 0 == part.numerator else float(part) for part in fractions]
    angle = float(degrees) + sum(part / 60**place for place, part in enumerate(known, 1))
    letter = hemisphere.decode("ascii") if isinstance(hemisphere, bytes) else hemisphere or ""
    return -abs(angle) if letter.upper().startswith(negative) else angle
