"""The parts that pages share: a frame with a title, cards, list rows, and what is laid over a page."""

from kivy.effects.scroll import ScrollEffect
from kivy.graphics import Color, Rectangle
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from sightmark_client.app.state.navigation import Navigation, Question
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Action, Tappable, Text, button, icon_button
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Row, centred, gap, narrow
from sightmark_client.app.ui.theme import Colour
from sightmark_client.app.words import say

SIDES = (theme.MARGIN, 0)


def titled(
    title: str, back: Action, *body: Widget | None, action: Widget | None = None, width: float = theme.COLUMN
) -> Widget:
    words = Text(title, 20, bold=True, one_line=True)
    bar = Row(icon_button("back", say("back"), back), words, action, spacing=4, padding=8)
    return narrow(Column(bar, *body, fill=True), width=width)


def card(*children: Widget | None) -> Widget:
    return Column(*children, spacing=12, padding=16, colour=theme.SURFACE)


def heading(text: str) -> Widget:
    return Text(text, theme.TITLE, bold=True)


def menu(*rows: Widget | None) -> Widget:
    return Column(*rows, padding=(0, 4), colour=theme.SURFACE)


def menu_row(icon: str, title: str, action: Action, detail: str = "", *, ink: Colour = theme.TEXT) -> Widget:
    lower = Text(detail, theme.SMALL, theme.MUTED) if detail else None
    words = Column(Text(title, theme.BODY, ink, bold=True), lower, spacing=3)
    glyph = Icon(icon, 22, theme.ACCENT if detail else ink)
    return Tappable(title, action, glyph, words, spacing=14, padding=(16, 10 if detail else 13))


def strip(*children: Widget) -> Widget:
    """A row that scrolls sideways. Its children are all of one height."""
    row = Row(*children, spacing=8, hug=True)
    view = ScrollView(do_scroll_y=False, effect_cls=ScrollEffect, bar_width=0, size_hint_y=None)
    row.bind(height=view.setter("height"))
    view.add_widget(row)
    return view


def two_lines(title: str, detail: str, *, colour: Colour = theme.MUTED, wrap: bool = False) -> Widget:
    lower = Text(detail, theme.SMALL, colour, one_line=not wrap) if detail else None
    return Column(Text(title, 16, bold=True, one_line=True), lower, spacing=3)


def list_row(action: Action, leading: Widget | None, title: str, detail: str, trailing: Widget | None = None) -> Widget:
    return Tappable(title, action, leading, two_lines(title, detail), trailing, spacing=14, padding=(0, 8))


def badge(icon: str, colour: Colour = theme.ACCENT, *, size: float = 44) -> Widget:
    """An icon on a disc of its own tint. That is opaque, or Kivy would draw its edge outside a scrolled list too."""
    red, green, blue, _ = (0.14 * ink + 0.86 * page for ink, page in zip(colour, theme.BACKGROUND, strict=True))
    tint, glyph = (red, green, blue, 1.0), size / 2
    options = {"padding": glyph / 2, "size_hint_x": None, "width": dp(size)}
    return Row(Icon(icon, glyph, colour), colour=tint, radius=size / 2, **options)


def nothing_here(icon: str, title: str, text: str) -> Widget:
    words = Text(title, theme.TITLE, bold=True, centre=True), Text(text, colour=theme.MUTED, centre=True)
    return Column(gap(48), centred(badge(icon, theme.MUTED, size=72)), *words, spacing=12, padding=SIDES)


def toast(text: str) -> Widget:
    note = Row(Text(text[:240], colour=theme.BACKGROUND), padding=(16, 14), colour=theme.TEXT, radius=14)
    return narrow(Column(note, padding=(theme.MARGIN, 0, theme.MARGIN, 124)), anchor="bottom")


class Dialog(AnchorLayout):
    """Shades the page, and takes every touch."""

    def __init__(self, question: Question, navigation: Navigation) -> None:
        super().__init__()
        with self.canvas.before:
            Color(*theme.SHADE)
            shade = Rectangle()
        self.bind(size=lambda _dialog, size: setattr(shade, "size", size))
        words = Text(question.title, 20, bold=True), Text(question.text, colour=theme.MUTED)
        answers = button(question.yes, navigation.agree), button(say("cancel"), navigation.back, quiet=True)
        box = Column(*words, gap(0), *answers, spacing=12, padding=24, colour=theme.SURFACE, radius=28)
        self.add_widget(narrow(Column(box, padding=theme.MARGIN), width=420))

    def on_touch_down(self, touch: object) -> bool:
        super().on_touch_down(touch)
        return True
