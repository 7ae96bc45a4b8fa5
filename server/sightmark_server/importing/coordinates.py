"""Positions as people paste them into a spreadsheet, and as the spreadsheet then saves them."""

import re

from sightmark.errors import InputError
from sightmark.geo import Position

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[-+])?(?P<degrees>{_NUMBER}(?:E[-+]\d\d)?)"
    rf"(?: ?° ?(?:(?P<minutes>{_NUMBER}) ?' ?(?:(?P<seconds>{_NUMBER}) ?(?:\"|''))?)?)? ?(?(before)|(?P<after>[NSEW])?)"
)
_LOOKALIKES = str.maketrans("\u2212\u2013\u00ba\u2032\u2019\u2033\u201d", "--°''\"\"")
_LONGEST = 100


def position_from_cell(text: str) -> Position | None:
    """Both coordinates in one cell. Commas may be decimal, so it must split in exactly one way that makes sense."""
    plain = _plain(text).strip("()[] ")
    gaps = re.finditer(r" ?[,;/] ?| ", plain) if len(plain) <= _LONGEST else ()
    halves = {(plain[: gap.start()], plain[gap.end() :]) for gap in gaps}
    readings = [(first, second) for first, second in halves if _ANGLE.fullmatch(first) and _ANGLE.fullmatch(second)]
    # "51,752" is more likely half a position than a pair of whole degrees.
    if len(readings) != 1 or re.fullmatch(r"-?\d+,\d+", plain):
        raise InputError(f'"{text}" is not a position: write latitude and longitude, such as 51.752, -1.258')
    first, second = readings[0]
    if re.search(r"^[EW]|[EW]$", first) and re.search("[NS]", second):
        first, second = second, first
    return position_from_cells(first, second)


def position_from_cells(lat: str, lon: str) -> Position | None:
    """Zeros for both mean that there is none."""
    position = Position(_degrees(lat, "latitude", "NS"), _degrees(lon, "longitude", "EW"))
    return position if position.lat or position.lon else None


def _plain(text: str) -> str:
    return " ".join(text.translate(_LOOKALIKES).upper().split())


def _degrees(text: str, what: str, hemispheres: str) -> float:
    angle = _ANGLE.fullmatch(_plain(text).removeprefix("'"))  # the apostrophe keeps a spreadsheet's hands off a cell
    if angle:
        letter = angle["before"] or angle["after"]
        parts = (float((angle[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds"))
        degrees, minutes, seconds = parts
        if (not letter or (letter in hemispheres and not angle["sign"])) and max(minutes, seconds) <= 60:
            size = degrees + minutes / 60 + seconds / 3600
            return -size if angle["sign"] == "-" or letter == hemispheres[1] else size
    raise InputError(f'"{text}" is not a {what}: write degrees, such as -1.258' if text else f"the {what} is missing")
