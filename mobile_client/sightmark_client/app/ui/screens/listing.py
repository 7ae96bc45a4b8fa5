"""A city's landmarks as tiles, with a field to search them."""

from collections.abc import Callable
from functools import partial

from kivy.metrics import dp
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.widget import Widget

from sightmark_client import Landmark
from sightmark_client.app.state import wording
from sightmark_client.app.state.directory import Directory
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Tappable, Text, button, pill
from sightmark_client.app.ui.images import Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row, gap
from sightmark_client.app.ui.scrolling import Grid, Size
from sightmark_client.app.words import say

TILE = 132  # At least, in width: two fit the narrowest phone.
FEW = 8  # So few landmarks need no search.
LONGEST_NAME = 44  # Characters on a tile.
LETTER_WIDTH = 0.5  # On average, as a share of the text's size.


def listing(guide: Guide, visit: Visit, directory: Directory, chosen: Callable[[Landmark], object]) -> Widget:
    def search() -> list[Widget]:
        field = Field(say("find_landmark"), text=directory.text, icon="search")
        field.input.bind(text=lambda _input, text: directory.search(text))
        return [field, gap(12)]

    def tiles(pictures: bool) -> list[Widget]:
        tile = partial(_tile, guide, visit, directory.city, chosen)
        height_for = (lambda width: 1.12 * width) if pictures else (lambda _width: 112)
        return [Grid(lambda: directory.shown, tile, height_for, least_width=TILE, spacing=10, at_end=directory.extend)]

    return Column(
        Live(lambda: directory.known > FEW, lambda wanted: search() if wanted else []),
        Live(lambda: visit.landmarks.has_pictures(directory.city), tiles),
        Live(lambda: (directory.busy, directory.problem, bool(directory.shown)), lambda _now: _standing(directory)),
    )


def _standing(directory: Directory) -> list[Widget]:
    def note(text: str) -> Widget:
        return Row(Text(text, 14, theme.MUTED, centre=True), padding=(16, 20, 16, 8))

    if directory.busy:
        return [note(say("looking"))]
    if directory.problem:
        text = say("list_incomplete", problem=directory.problem) if directory.shown else directory.problem
        return [note(text), button(say("try_again"), directory.retry, quiet=True)]
    return [] if directory.shown else [note(say("none_found"))]


def _tile(
    guide: Guide, visit: Visit, city: str, chosen: Callable[[Landmark], object], landmark: Landmark, size: Size
) -> Widget:
    def way() -> str:
        here = visit.whereabouts.position
        return wording.way(here, landmark.position) if here and landmark.position else ""

    def tick(seen: bool) -> list[Widget]:
        return [pill(say("seen"), theme.GOOD, "check")] if seen else []

    cover = visit.landmarks.cover(city, landmark)
    words, (width, height) = landmark.name.split(), (side / dp(1) for side in size)
    unbroken = (width - 20) / (LETTER_WIDTH * max(map(len, words), default=1))  # The size at which each word fits.
    name = Text(wording.plain(" ".join(words), limit=LONGEST_NAME), min(max(unbroken, 11), 15), theme.WHITE, bold=True)
    name.max_lines = 3
    distance = Live(way, lambda text: [gap(2), Text(text, 12, theme.TEXT, one_line=True)] if text else [])
    layers = FloatLayout()
    layers.add_widget(Thumbnail(guide.pictures, cover, width, height, scrim=True))
    layers.add_widget(Column(name, distance, padding=(12, 10, 8, 10)))
    layers.add_widget(Live(lambda: landmark.id in visit.seen(city), tick, padding=8))
    for layer, edge in zip(layers.children, ({"top": 1}, {"y": 0}, {"y": 0}), strict=True):
        layer.pos_hint = {"x": 0} | edge
    return Tappable(landmark.name, partial(chosen, landmark), layers, fill=True)
