"""What a heading of `landmarks.csv` says: which column it is, in which language, and how its numbers are meant."""

import re
import unicodedata
from dataclasses import dataclass, field

from sightmark_server.importing.table.coordinates import Notation
from sightmark_server.importing.table.spreadsheet import loosely
from sightmark_server.store.catalogue.languages import language_of

HEADINGS = {
    "folder": ("folder", "folder name", "directory", "id", "landmark", "landmark id"),
    "name": ("name", "title", "landmark name", "display name"),
    "description": ("description",),
    "link": ("link", "url", "website"),
    "example_photo": ("example photo",),
}
KNOWN = (*HEADINGS, "position", "latitude", "longitude")
TRANSLATED = ("name", "description")

# Languages whose codes are also words, or the codes of countries that speak others: uk is Ukrainian, se is Sami.
_TWO_MEANINGS = {"am", "an", "as", "be", "br", "ee", "id", "ie", "io", "lu", "my", "or", "os", "se", "sg", "si", "so"}
_TWO_MEANINGS |= {"to", "uk", "za"}
_MEANINGS = {loosely(heading): meaning for meaning, headings in HEADINGS.items() for heading in headings}
_POSITION = {"position", "coordinates", "coords", "gps", "location", "wkt", "geometry", "geojson"}
_AXES = {
    "latitude": {"latitude", "lat", "y", "n", "s"},
    "longitude": {"longitude", "lon", "long", "lng", "x", "e", "w"},
}
_SEXAGESIMAL = {"dms", "dm", "ddm"}
_HARMLESS = {"in", "and", "or", "decimal", "degree", "degrees", "deg", "dec", "dd", "wgs", "84", "epsg", "4326"}
_HARMLESS |= {"signed", "optional", "required", "approx", "approximate", "google", "maps"}
# "west is negative", "+N" and the like say only what is usual.
_USUAL_SIGNS = re.compile(
    r"(negative|minus)\W*(for |is )?[sw]\b|\b[sw]\W*(is )?negative|(?<=[(\[,/ ])-[sw]\b"
    r"|(positive|plus|\+)\W*(for |is )?[ne]\b|\b[ne]\W*(is )?positive"
)


@dataclass(frozen=True)
class Column:
    """`meaning` is one of KNOWN, or "doubtful" for what bears on a latitude or longitude in an unknown way."""

    meaning: str
    notation: Notation = field(default_factory=Notation)
    language: str | None = None  # of a name or description
    unsure: bool = False  # that the heading means a language

    @property
    def title(self) -> str:
        return f"{self.meaning}_{self.language}" if self.language else self.meaning


def column_of(heading: str) -> Column | None:
    return _translated(heading[:100]) or untranslated(heading) or _coordinates(heading)


def untranslated(heading: str) -> Column | None:
    """With whatever stands in brackets taken for a remark."""
    meaning = _MEANINGS.get(loosely(re.sub(r"\(.*\)", "", heading[:100])))
    return Column(meaning) if meaning else None


def _translated(heading: str) -> Column | None:
    """`name_nl`, `Name (NL)`, `name:pt-BR`, `Dutch name`, `nameNl`, `Name NL (optional)` and the like."""
    if loosely(heading) in _MEANINGS:
        return None
    for text in heading, re.sub(r"\(.*\)", "", heading):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
        words = re.findall(r"[^\W_]+", spaced.replace(" in ", " "))
        for cut in range(1, len(words)):
            for field_words, language_words in (words[:cut], words[cut:]), (words[cut:], words[:cut]):
                meaning = _MEANINGS.get(loosely("".join(field_words)))
                if meaning in TRANSLATED and (language := language_of(code := " ".join(language_words))):
                    unsure = (len(code) == 3 and code.isascii()) or code.lower() in _TWO_MEANINGS
                    return Column(meaning, language=language, unsure=unsure)
    return None


def _coordinates(heading: str) -> Column | None:
    """Every word in the heading of a coordinate must be understood, since any may change what the numbers mean."""
    words = _words_of(heading[:100])
    axes = list(dict.fromkeys(axis for word in words for axis, names in _AXES.items() if word in names))
    named = {word for word in words if len(word) > 1 and any(word in names for names in _AXES.values())}
    letters = {word.upper() for word in words} & set("NSEW")
    unknown = set(words).difference(_POSITION, _SEXAGESIMAL, _HARMLESS, *_AXES.values())
    if unknown:
        doubtful = named - {"long"} or "hemisphere" in unknown or (words[0] in {"long", *_POSITION} and "(" in heading)
        return Column("doubtful") if doubtful else None
    if not named and not _POSITION & set(words):
        return Column("doubtful") if letters else None
    notation = Notation(
        first=axes[0] if len(axes) == 2 else "longitude" if "geojson" in words else None,
        negative="".join(letter for letter, other in ("SN", "WE") if letter in letters and other not in letters),
        sexagesimal=bool(_SEXAGESIMAL & set(words)),
    )
    return Column(axes[0] if named and len(axes) == 1 else "position", notation)


def _words_of(heading: str) -> list[str]:
    text = re.sub(
        r"(?<=[a-z])(?=[A-Z])(?!JSON)|_", " ", unicodedata.normalize("NFKC", heading.replace("\u00ba", "°"))
    ).lower()
    text = re.sub(r"\b(north|south|east|west)\b", lambda direction: direction[0][0], text)
    text = re.sub(r"\b(gps|lat|lng|long?|latitude|longitude)(?=l(at|on|ng))", r"\1 ", _USUAL_SIGNS.sub(" ", text))
    return re.findall(r"[^\W\d]+|\d+|['\"\u2032]", text)
