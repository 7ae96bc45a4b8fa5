"""Positions as people paste them into a spreadsheet, and as the spreadsheet then saves them."""

import re
import unicodedata
from dataclasses import dataclass

from sightmark.errors import InputError
from sightmark.geo import Position

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[-+])?(?P<degrees>{_NUMBER}(?:E[-+]\d\d)?)"
    rf"(?: ?° ?(?:(?P<minutes>{_NUMBER}) ?' ?(?:(?P<seconds>{_NUMBER}) ?(?:\"|''))?)?)? ?(?(before)|(?P<after>[NSEW])?)"
)
_LOOKALIKES = str.maketrans("\u2212\u2013\u00ba\u2032\u2019\u2033\u201d", "--°''\"\"")
_WKT = re.compile(r"(?:SRID=4326; ?)?POINT ?Z?M? ?\( ?(\S+) (\S+?)(?: \S+?){0,2} ?\)")
_LONGEST = 100


@dataclass(frozen=True)
class Notation:
    """What a column's heading says of its numbers."""

    first: str | None = None  # "latitude" or "longitude"
    negative: str = ""  # "S" or "W", or both, where plain numbers count that way
    sexagesimal: bool = False


PLAIN = Notation()


def position_from_cell(text: str, notation: Notation = PLAIN) -> Position | None:
    """Both coordinates in one cell. Commas may be decimal, so it must split in exactly one way that makes sense."""
    if len(text) <= _LONGEST and (point := _WKT.fullmatch(_plain(text))):
        if notation.first == "latitude":
            raise InputError(f'"{text}" has the longitude first, as a POINT does, but its heading says otherwise')
        return position_from_cells(point[2], point[1], notation, notation)
    plain = _plain(text).strip("()[] ")
    gaps = re.finditer(r" ?[,;/] ?| ", plain) if len(plain) <= _LONGEST else ()
    halves = {(plain[: gap.start()], plain[gap.end() :]) for gap in gaps}
    readings = [(first, second) for first, second in halves if _ANGLE.fullmatch(first) and _ANGLE.fullmatch(second)]
    # "51,752" is more likely half a position than a pair of whole degrees.
    if len(readings) != 1 or re.fullmatch(r"-?\d+,\d+", plain):
        raise InputError(f'"{text}" is not a position: write latitude and longitude, such as 51.752, -1.258')
    first, second = readings[0]
    lettered = re.search("^[EW]|[EW]$", first) and re.search("[NS]", second)
    if lettered or (notation.first == "longitude" and not re.search("[NS]", first)):
        first, second = second, first
    return position_from_cells(first, second, notation, notation)


def position_from_cells(lat: str, lon: str, lat_notation: Notation, lon_notation: Notation) -> Position | None:
    """Zeros for both mean that there is none."""
    position = Position(_degrees(lat, "latitude", "NS", lat_notation), _degrees(lon, "longitude", "EW", lon_notation))
    return position if position.lat or position.lon else None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).upper().split())


def _degrees(text: str, what: str, hemispheres: str, notation: Notation) -> float:
    angle = _ANGLE.fullmatch(_plain(text).removeprefix("'"))  # the apostrophe keeps a spreadsheet's hands off a cell
    if angle:
        letter = angle["before"] or angle["after"]
        if notation.sexagesimal and not angle["minutes"]:
            raise InputError(f'"{text}" lacks the minutes that its heading promises: write it like 51°45\'12"N')
        if not letter and hemispheres[1] in notation.negative:
            if angle["sign"]:
                raise InputError(f'"{text}" has a sign, and its heading says {hemispheres[1]}: keep one of the two')
            letter = hemispheres[1]
        parts = (float((angle[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds"))
        degrees, minutes, seconds = parts
        if (not letter or (letter in hemispheres and not angle["sign"])) and max(minutes, seconds) <= 60:
            size = degrees + minutes / 60 + seconds / 3600
            return -size if angle["sign"] == "-" or letter == hemispheres[1] else size
    raise InputError(f'"{text}" is not a {what}: write degrees, such as -1.258' if text else f"the {what} is missing")
