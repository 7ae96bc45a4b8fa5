"""What XMP tells, inside a photo or beside it. Broken metadata tells nothing, and is never an error."""

import re
from collections import defaultdict
from contextlib import suppress
from xml.parsers import expat

from sightmark.errors import InputError
from sightmark.geo import Position

_MOST_BYTES = 1_000_000  # what makes XMP longer is an editor's history, which follows the position
_MOST_DEPTH = 100
_FIELD = re.compile(r"(?:gps)?(lat|long)t?itude(ref)?")  # DJI writes `Latitude` and `GpsLongtitude` too
_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:E-\d+)?)(?:/(\d+))?")
_ACCURACY = re.compile(
    rb"""GPSHPositioningError(?:\s*=\s*["']|>)\s*(\d{1,12}(?:\.\d{1,20})?)(?:/(\d{1,12}))?\s*["'<]"""
)
_EQUIRECTANGULAR = re.compile(rb"""ProjectionType(?:\s*=\s*["']|>)\s*equirectangular""", re.IGNORECASE)


def position_in(xmp: bytes) -> Position | None:
    """Where the photo was taken. Its own position goes before those nested in, say, a list of the locations shown."""
    for _, fields in sorted(_groups_in(xmp).items()):
        with suppress(KeyError, ValueError, ArithmeticError, InputError):
            lat = _degrees(fields["lat"], fields.get("latref", ""), "NS")
            lon = _degrees(fields["long"], fields.get("longref", ""), "EW")
            if lat or lon:  # zeros stand for no fix
                return Position(lat, lon)
    return None


def sidecar_with(position: Position) -> str:
    """An XMP file that holds nothing else."""
    lat, lon = (
        f"{abs(angle) // 1:.0f},{abs(angle) % 1 * 60:.6f}{letters[angle < 0]}"
        for angle, letters in ((position.lat, "NS"), (position.lon, "EW"))
    )
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        f'exif:GPSLatitude="{lat}" exif:GPSLongitude="{lon}"/></rdf:RDF></x:xmpmeta>\n'
    )


def accuracy_in(xmp: bytes) -> float:
    """Of the position, in metres; 0 if it is not stated."""
    metres, divisor = map(float, found.groups(b"1")) if (found := _ACCURACY.search(xmp, 0, _MOST_BYTES)) else (0, 0)
    return metres / divisor if divisor else 0


def is_equirectangular(xmp: bytes) -> bool:
    return _EQUIRECTANGULAR.search(xmp, 0, _MOST_BYTES) is not None


def _groups_in(xmp: bytes) -> dict[tuple[int, str], dict[str, str]]:
    """The fields of positions, by their depth and prefix, as far as the XML is well formed."""
    groups: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    texts: list[list[str]] = []  # of the open elements

    def note(name: str, value: str) -> None:
        prefix, _, local = name.lower().rpartition(":")
        if field := _FIELD.fullmatch(local):
            groups[len(texts), prefix].setdefault("".join(field.groups("")), value.strip().upper())

    def start(_: str, attributes: dict[str, str]) -> None:
        if len(texts) > _MOST_DEPTH:
            refuse()
        texts.append([])
        for name, value in attributes.items():
            note(name, value)

    def refuse(*_: object) -> None:
        raise ValueError

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse  # XMP has none, and its entities could expand without end
    parser.StartElementHandler = start
    parser.CharacterDataHandler = lambda text: texts[-1].append(text)
    parser.EndElementHandler = lambda name: note(name, "".join(texts.pop()))
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(xmp[:_MOST_BYTES].lstrip(), True)
    return groups


def _degrees(value: str, hemisphere: str, letters: str) -> float:
    """Read `51,45.204N`, `51,45,12N`, `51/1 45/1 12/1` or `-1.254`. `letters` are the positive and the negative one."""
    if len(value) > 100:
        raise ValueError
    marks = set(re.sub(r"DEG|[\s,°'\"+]", "", _NUMBER.sub("", value)) + hemisphere[:1])
    if not marks & set(letters) and re.fullmatch(r"[+-]?\d+,\d+", value):  # minutes come with a letter
        value = value.replace(",", ".")
    degrees, *parts = (float(number) / float(divisor or 1) for number, divisor in _NUMBER.findall(value))
    if not marks <= {"-", *letters} or marks >= set(letters) or len(parts) > 2 or any(part > 60 for part in parts):
        raise ValueError
    angle = degrees + sum(part / 60.0**power for power, part in enumerate(parts, 1))
    return -angle if marks & {"-", letters[1]} else angle
