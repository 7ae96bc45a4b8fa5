"""Finding a font for a character. Kivy's own has only Latin, Greek and Cyrillic."""

from functools import cache, lru_cache
from pathlib import Path

from kivy import kivy_data_dir
from kivy.core.text import LabelBase
from PIL import ImageFont

from sightmark_client.app.words import language

_ROBOTO = Path(kivy_data_dir, "fonts", "Roboto-Regular.ttf")
_PACKAGED = Path(__file__).with_name("typefaces")  # Each is named by its language.
_NO_CHARACTER = "\U0010ffff"
_BLOCK = 128  # Characters this close in Unicode are of one script, so the fonts are searched once for them all.

_found: list[Path] = []
_hopeless_blocks: set[int] = set()


def fallback_font(char: str) -> str | None:
    """None if Kivy's own font has the character, or if no font does."""
    return _font_for(char, language())


@lru_cache(maxsize=8192)
def _font_for(char: str, reader: str) -> str | None:
    if char.isascii() or char.isspace() or _has(_ROBOTO, char):
        return None
    # Chinese and Japanese share characters and draw them differently, so the reader's own font comes first.
    packaged = sorted(_PACKAGED.glob("*.otf"), key=lambda path: (path.stem != reader.partition("-")[0], path))
    font = next((font for font in (*packaged, *_found) if _has(font, char)), None)
    if font is None and ord(char) // _BLOCK not in _hopeless_blocks:
        if font := next((font for font in _installed() if _has(font, char)), None):
            _found.append(font)
        else:
            _hopeless_blocks.add(ord(char) // _BLOCK)
    return str(font) if font else None


@cache
def _installed() -> list[Path]:
    """Plain sans-serif fonts first."""
    folders = map(Path, LabelBase.get_system_fonts_dir())
    fonts = [path for folder in folders for path in folder.glob("*.[ot]t[fc]") if "Emoji" not in path.name]
    styles = ("Bold", "Italic", "Oblique", "Mono", "Serif", "Light", "Thin", "Condensed", "Narrow", "Math")
    return sorted(fonts, key=lambda path: (sum(style in path.name for style in styles), path.name))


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
