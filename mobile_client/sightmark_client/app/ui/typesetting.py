"""Drawing text of any script without markup. Kivy alone draws a label in one font, and from left to right."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from kivy.core.text import Label as CoreLabel

from sightmark_client.app.ui.fonts import fallback_font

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
_RIGHT_TO_LEFT = {"R": True, "AL": True, "L": False, "EN": False, "AN": False}  # Other classes are neutral.

# Chinese and Japanese have no spaces. A line may end beside any of their characters, except after a mark that opens
# and before one that closes, and the last three stay together. Kivy ends lines only at spaces, so it is given some that
# are neither measured nor drawn.
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff60"
_OPENING, _CLOSING = "(（「『【《〈“", ".,)!?:;%…、。，．・：；？！）」』】》〉”ー々っゃゅょッャュョァィゥェォ"  # noqa: RUF001
_MAY_BREAK = re.compile(rf"(?<=[^\s{_OPENING}])(?:(?<=[{_UNSPACED}])|(?=[{_UNSPACED}]))(?=[^\s{_CLOSING}]..)")
_BREAK = "\N{ZERO WIDTH SPACE} "


class Run(NamedTuple):
    text: str
    font: str | None
    right_to_left: bool


def reads_right_to_left(text: str) -> bool:
    """The first letter decides."""
    return next((kind != "L" for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), False)


def runs_of(line: str, *, right_to_left: bool) -> list[Run]:
    """A line's pieces of one font and direction, from left to right: Unicode's algorithm without its nesting."""
    line = line.replace(_BREAK, "").removesuffix(_BREAK[0])
    strong = [_RIGHT_TO_LEFT.get(unicodedata.bidirectional(char)) for char in line]
    before, after = _carried(strong, right_to_left), _carried(strong[::-1], right_to_left)[::-1]
    styles: list[tuple[bool, str | None]] = []
    for char, one, other in zip(line, before, after, strict=True):
        attached = styles and unicodedata.category(char) in ("Mn", "Mc", "Me", "Cf")
        styles.append(styles[-1] if attached else (one if one == other else right_to_left, fallback_font(char)))
    stretches = []
    for backwards, stretch in groupby(zip(line, styles, strict=True), key=lambda each: each[1][0]):
        by_font = groupby(stretch, key=lambda each: each[1][1])
        runs = [Run("".join(char for char, _ in chars), font, backwards) for font, chars in by_font]
        stretches.append(runs[::-1] if backwards else runs)
    return [run for stretch in (stretches[::-1] if right_to_left else stretches) for run in stretch]


def _carried(directions: list[bool | None], last: bool) -> list[bool]:
    """Each neutral takes the direction that came before it."""
    return [last := last if direction is None else direction for direction in directions]


class Typesetter(CoreLabel):
    """Kivy still wraps and shortens. This measures and draws each line run by run, on one baseline."""

    options: dict[str, Any]
    _text: str

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._right_to_left = reads_right_to_left(self.text)
        extremes = []
        for font in {None, *map(fallback_font, set(self.text))}:
            with self._set_for(Run(" ", font, False)):
                extremes.append((self.get_ascent(), -self.get_descent()))
        self._ascent, self._descent = map(max, zip(*extremes, strict=True))

    def render(self, real: bool = False) -> Any:
        text = self._text
        self._text = text if self.options["shorten"] else _MAY_BREAK.sub(_BREAK, text)
        try:
            return super().render(real)
        finally:
            self._text = text

    def get_extents(self, text: str) -> tuple[int, int]:
        width = 0
        for run in runs_of(text, right_to_left=self._right_to_left):
            with self._set_for(run):
                width += super().get_extents(run.text)[0]
        return width, self._ascent + self._descent + 1

    def _render_text(self, text: str, x: int, y: int) -> None:
        for run in runs_of(text, right_to_left=self._right_to_left):
            with self._set_for(run):
                super()._render_text(run.text, x, y + self._ascent - self.get_ascent())
                x += super().get_extents(run.text)[0]

    @contextlib.contextmanager
    def _set_for(self, run: Run) -> Iterator[None]:
        usual = self.options
        self.options = usual | {
            "font_name_r": run.font or usual["font_name_r"],
            "font_direction": "rtl" if run.right_to_left else "ltr",
            "font_script_name": _SHAPED.get(unicodedata.name(run.text[0], "").partition(" ")[0], "Latn"),
        }
        try:
            yield
        finally:
            self.options = usual
