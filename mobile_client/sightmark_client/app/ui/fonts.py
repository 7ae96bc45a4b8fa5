"""Finding a font for a text. Kivy draws a label in one font, and its own has only Latin, Greek and Cyrillic."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from kivy import kivy_data_dir
from kivy.core.text import LabelBase
from PIL import ImageFont

# Scripts that are joined or reordered as they are drawn, by how their letters' names start: ISO 15924 codes.
_SHAPED = {
    "ARABIC": "Arab",
    "BENGALI": "Beng",
    "DEVANAGARI": "Deva",
    "GUJARATI": "Gujr",
    "GURMUKHI": "Guru",
    "HEBREW": "Hebr",
    "KANNADA": "Knda",
    "KHMER": "Khmr",
    "MALAYALAM": "Mlym",
    "MYANMAR": "Mymr",
    "SINHALA": "Sinh",
    "TAMIL": "Taml",
    "TELUGU": "Telu",
    "THAI": "Thai",
}
_ROBOTO = Path(kivy_data_dir, "fonts", "Roboto-Regular.ttf")
_NO_CHARACTER = "\U0010ffff"
_SAMPLE = 12  # So many letters that Roboto lacks are enough to choose by.


@lru_cache(maxsize=512)
def font_options(text: str) -> dict[str, str]:
    """The options of a Kivy label that draw `text` best."""
    letters = "" if text.isascii() else "".join(char for char in dict.fromkeys(text) if not char.isspace())
    foreign = [char for char in letters if not _has(_ROBOTO, char)][:_SAMPLE]
    if not foreign or (font := _best_font(foreign, [char for char in letters if char.isascii()][:3])) is None:
        return {"font_name": "Roboto"}
    options = {"font_name": str(font)}
    if script := _SHAPED.get(unicodedata.name(foreign[0], "").partition(" ")[0]):
        options["font_script_name"] = script
    directions = [kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")]
    if directions.count("L") < len(directions) / 2:
        options["font_direction"] = "rtl"
    return options


def _best_font(foreign: list[str], latin: list[str]) -> Path | None:
    best, most = None, (0, 0)
    for font in _installed():
        found = sum(_has(font, char) for char in foreign)
        score = (found, sum(_has(font, char) for char in latin) if found else 0)
        if score > most:
            best, most = font, score
        if most == (len(foreign), len(latin)):
            break
    return best


@cache
def _installed() -> list[Path]:
    """Plain sans-serif fonts first."""
    folders = map(Path, LabelBase.get_system_fonts_dir())
    fonts = [path for folder in folders for path in folder.glob("*.[ot]t[fc]") if "Emoji" not in path.name]
    styles = ("Bold", "Italic", "Oblique", "Mono", "Serif", "Light", "Thin", "Condensed", "Narrow", "Math")
    return sorted(fonts, key=lambda path: (sum(style in path.name for style in styles), path.name))


@lru_cache(maxsize=8192)
def _has(path: Path, char: str) -> bool:
    """A font draws the same box for every character that it lacks."""
    try:
        font = _open(path)
        return bytes(font.getmask(char)) != bytes(font.getmask(_NO_CHARACTER))
    except OSError:
        return False


@lru_cache(maxsize=4)
def _open(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, 16, layout_engine=ImageFont.Layout.BASIC)
