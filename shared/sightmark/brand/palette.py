"""The colours. The app is always dark, and the web pages follow the device."""

from typing import NamedTuple


class Colour(NamedTuple):
    light: str
    dark: str


PALETTE = {
    "page": Colour("#f8f6f1", "#10141b"),
    "card": Colour("#ffffff", "#1b222d"),
    "raised": Colour("#ece8de", "#2a3442"),
    "line": Colour("#dfdacd", "#303b4b"),
    "faint": Colour("#bdb8ab", "#4a586c"),  # for drawings
    "edge": Colour("#80868f", "#718096"),  # of a control, at 3:1 to its surroundings
    "ink": Colour("#171d27", "#f5f2eb"),
    "muted": Colour("#545e6c", "#a3aebd"),
    "accent": Colour("#ffc24b", "#ffc24b"),  # a fill: on a light page it is too pale for text
    "on-accent": Colour("#221800", "#221800"),
    "accent-ink": Colour("#855500", "#ffc24b"),
    "accent-soft": Colour("#fff0cf", "#352d1e"),
    "good": Colour("#17693f", "#74d9a4"),
    "danger": Colour("#ad3314", "#ff9f80"),
}
