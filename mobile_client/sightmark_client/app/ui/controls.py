"""Text, buttons and the other small parts of every page."""

from collections.abc import Callable
from typing import Any

from kivy.animation import Animation
from kivy.graphics import Color, SmoothEllipse, SmoothRoundedRectangle
from kivy.metrics import dp, sp
from kivy.properties import NumericProperty
from kivy.uix.behaviors import ButtonBehavior
from kivy.uix.label import Label
from kivy.uix.textinput import TextInput
from kivy.uix.widget import Widget

from sightmark_client.app.state.wording import plain
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.fonts import fallback_font
from sightmark_client.app.ui.images import Drawn, Icon, Thumbnail
from sightmark_client.app.ui.layout import Row
from sightmark_client.app.ui.theme import Colour
from sightmark_client.app.ui.typesetting import Typesetter, reads_right_to_left

Action = Callable[[], object]


class Text(Label):
    """The app's only label. It never reads markup. It wraps, or with `one_line` ends in an ellipsis."""

    def __init__(
        self,
        text: str,
        size: float = theme.BODY,
        colour: Colour = theme.TEXT,
        *,
        bold: bool = False,
        centre: bool = False,
        one_line: bool = False,
        hug: bool = False,
    ) -> None:
        text = " ".join(plain(text, limit=200).split()) if one_line else plain(text)
        super().__init__(text=text, markup=False, font_size=sp(size), color=colour, bold=bold)
        self.halign = "center" if centre else "right" if reads_right_to_left(text) and not one_line else "left"
        self.shorten, self.shorten_from = one_line, "right"
        self.line_height = 1.0 if one_line or hug or bold else 1.15
        if hug:
            self.size_hint = (None, None)
            self.bind(texture_size=self.setter("size"))
        else:
            self.size_hint_y, self.height = None, sp(size)
            self.text_size = (dp(300), None)
            self.bind(width=self._wrap, texture_size=lambda _label, size: setattr(self, "height", size[1]))

    def _create_label(self) -> None:
        super()._create_label()
        if not self.text.isascii():
            self._label = Typesetter(**{name: getattr(self, name) for name in self._font_properties})

    def _wrap(self, _label: Label, width: float) -> None:
        self.text_size = (max(width, dp(60)), None)  # Narrower, a long text could outgrow the largest texture.


class Tappable(ButtonBehavior, Row):
    """A row that acts when tapped. `label` says what it does, also where it shows only an icon."""

    def __init__(self, label: str, action: Action, *children: Widget | None, **options: Any) -> None:
        super().__init__(**options)
        self.label = label
        self.extend(children)
        self.bind(on_release=lambda _button: action())

    def on_state(self, _button: Widget, state: str) -> None:
        self.opacity = 0.6 if state == "down" else 1


def button(label: str, action: Action, *, icon: str | None = None, main: bool = False, quiet: bool = False) -> Widget:
    ink, colour = _inks(main, quiet)
    content = (Icon(icon, 20, ink) if icon else None, Text(label, theme.BODY, ink, bold=True, hug=True))
    strut = Widget(size_hint_y=None, height=dp(theme.TOUCH))
    return Tappable(label, action, strut, *content, Widget(), spacing=8, colour=colour, radius=theme.TOUCH / 2)


def chip(label: str, action: Action, icon: str | None = None, *, main: bool = False, quiet: bool = False) -> Widget:
    """A small button. What takes the tap is as high as any other."""
    ink, colour = _inks(main, quiet)
    content = Icon(icon, 16, ink) if icon else None, Text(label, 14, ink, bold=True, hug=True)
    face = Row(*content, spacing=5, padding=(10, 9, 13, 9) if icon else (16, 9), colour=colour, radius=18, hug=True)
    return Tappable(label, action, face, padding=(0, 7), hug=True)


def _inks(main: bool, quiet: bool) -> tuple[Colour, Colour | None]:
    """Of a button's label, and of its face."""
    return (theme.ON_ACCENT, theme.ACCENT) if main else (theme.ACCENT, None) if quiet else (theme.TEXT, theme.RAISED)


def pill(label: str, colour: Colour, icon: str | None = None) -> Widget:
    content = Icon(icon, 14, theme.BACKGROUND) if icon else None, Text(label, 12, theme.BACKGROUND, bold=True, hug=True)
    return Row(*content, spacing=3, padding=(7 if icon else 10, 4, 10, 4), colour=colour, radius=12, hug=True)


def icon_button(
    icon: str,
    label: str,
    action: Action,
    *,
    size: float = theme.TOUCH,
    colour: Colour | None = None,
    ink: Colour = theme.TEXT,
) -> Widget:
    glyph = 24 if size < 64 else 32
    options = {"padding": (size - glyph) / 2, "size_hint_x": None, "width": dp(size)}
    return Tappable(label, action, Icon(icon, glyph, ink), colour=colour, radius=size / 2, **options)


def picture_button(label: str, action: Action, picture: Thumbnail) -> Widget:
    return Tappable(label, action, picture, size_hint_x=None, width=picture.width)


def fact(icon: str, text: str, colour: Colour = theme.MUTED, *, size: float = theme.BODY) -> Widget:
    return Row(Icon(icon, size + 5, colour), Text(text, size, colour), spacing=10)


class Field(Row):
    """A line to type in."""

    def __init__(self, hint: str, *, text: str = "", icon: str | None = None, secret: bool = False) -> None:
        self.input = TextInput(
            hint_text=hint,
            password=secret,
            multiline=False,
            write_tab=False,
            keyboard_suggestions=False,
            font_size=sp(16),
            background_color=theme.CLEAR,
            foreground_color=theme.TEXT,
            hint_text_color=theme.MUTED,
            cursor_color=theme.ACCENT,
            padding=(0, dp(16)),
            size_hint_y=None,
        )
        self.input.bind(minimum_height=self.input.setter("height"), text=self._choose_font)
        self.input.text = text
        self._choose_font(self.input, text)
        glyph = Icon(icon, 20, theme.MUTED) if icon else None
        super().__init__(glyph, self.input, spacing=12, padding=(16, 0), colour=theme.SURFACE, radius=16)

    def _choose_font(self, field: TextInput, text: str) -> None:
        field.font_name = next(filter(None, map(fallback_font, text or field.hint_text)), "Roboto")


class Meter(Drawn):
    """Glides to the fraction that `read` gives."""

    fraction = NumericProperty(0)

    def __init__(self, read: Callable[[], float], colour: Colour = theme.ACCENT, *, height: float = 6) -> None:
        super().__init__(size_hint_y=None, height=dp(height))
        self._read, self._colour = read, colour
        self.fraction = self._target = read()
        self.bind(fraction=self.redraw)

    def refresh(self) -> None:
        if (target := self._read()) != self._target:
            self._target = target
            Animation.cancel_all(self)
            Animation(fraction=target, duration=0.3, transition="out_quad").start(self)

    def draw(self) -> None:
        for colour, width in ((theme.RAISED, self.width), (self._colour, self.width * self.fraction)):
            if width:
                Color(*colour)
                size = max(width, self.height), self.height
                SmoothRoundedRectangle(pos=self.pos, size=size, radius=[self.height / 2])


class Toggle(Drawn):
    """The picture of a switch. The row around it takes the tap."""

    def __init__(self, on: bool) -> None:
        super().__init__(size_hint=(None, None), size=(dp(48), dp(28)))
        self._on = on

    def draw(self) -> None:
        Color(*(theme.ACCENT if self._on else theme.FAINT))
        SmoothRoundedRectangle(pos=self.pos, size=self.size, radius=[dp(14)])
        Color(*(theme.ON_ACCENT if self._on else theme.TEXT))
        SmoothEllipse(pos=(self.x + dp(24 if self._on else 4), self.y + dp(4)), size=(dp(20), dp(20)))
