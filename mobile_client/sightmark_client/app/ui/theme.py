"""Colours and sizes. Lengths are in dp and text sizes in sp."""

from typing import TypeAlias

from sightmark.brand.palette import PALETTE

Colour: TypeAlias = tuple[float, float, float, float]


def _colour(digits: str, alpha: float = 1.0) -> Colour:
    red, green, blue = bytes.fromhex(digits.lstrip("#"))
    return red / 255, green / 255, blue / 255, alpha


BACKGROUND_HEX = PALETTE["page"].dark
BACKGROUND = _colour(BACKGROUND_HEX)
SURFACE = _colour(PALETTE["card"].dark)
RAISED = _colour(PALETTE["raised"].dark)
TEXT = _colour(PALETTE["ink"].dark)
MUTED = _colour(PALETTE["muted"].dark)
FAINT = _colour(PALETTE["faint"].dark)
ACCENT = _colour(PALETTE["accent"].dark)
ON_ACCENT = _colour(PALETTE["on-accent"].dark)
GOOD = _colour(PALETTE["good"].dark)
WARNING = _colour(PALETTE["danger"].dark)
SHADE = _colour("#06080c", 0.62)
CLEAR = _colour("#000000", 0.0)
WHITE = _colour("#ffffff")

HEADLINE, TITLE, BODY, SMALL = 26, 18, 15, 13

MARGIN = 20
TOUCH = 48  # The least that a thumb can hit.
COLUMN, WIDE = 520, 900  # Pages of text and of pictures grow no wider than this,
TWO_PANES = 760  # but from this width the photo stands beside its answer.
