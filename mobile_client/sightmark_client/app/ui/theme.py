"""Colours and sizes. Lengths are in dp and text sizes in sp."""

from typing import TypeAlias

Colour: TypeAlias = tuple[float, float, float, float]


def _colour(digits: str, alpha: float = 1.0) -> Colour:
    red, green, blue = bytes.fromhex(digits.lstrip("#"))
    return red / 255, green / 255, blue / 255, alpha


BACKGROUND_HEX = "#10141b"
BACKGROUND = _colour(BACKGROUND_HEX)
SURFACE = _colour("#1b222d")
RAISED = _colour("#2a3442")
TEXT = _colour("#f5f2eb")
MUTED = _colour("#a3aebd")
FAINT = _colour("#4a586c")
ACCENT = _colour("#ffc24b")
ON_ACCENT = _colour("#221800")
GOOD = _colour("#74d9a4")
WARNING = _colour("#ff9f80")
SHADE = _colour("#06080c", 0.62)
CLEAR = _colour("#000000", 0.0)
WHITE = _colour("#ffffff")

HEADLINE, TITLE, BODY, SMALL = 26, 18, 15, 13

MARGIN = 20
TOUCH = 48  # The least that a thumb can hit.
COLUMN = 520  # Pages grow no wider than this,
TWO_PANES = 760  # but from this width the photo stands beside its answer.
