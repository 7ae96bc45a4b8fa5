"""Boxes that size themselves, and the one that follows the state."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from kivy.graphics import Color, SmoothRoundedRectangle
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.widget import Widget

from sightmark_client.app.ui import theme
from sightmark_client.app.ui.theme import Colour

T = TypeVar("T")

_UNSET = object()


class Box(BoxLayout):
    """As high as its children unless `fill`, and with `hug` as wide. Children that are None are left out. In dp."""

    def __init__(
        self,
        *children: Widget | None,
        spacing: float = 0,
        padding: float | Sequence[float] = 0,
        colour: Colour | None = None,
        radius: float = 20,
        fill: bool = False,
        hug: bool = False,
        **options: Any,
    ) -> None:
        sides = [dp(side) for side in padding] if isinstance(padding, Sequence) else dp(padding)
        super().__init__(spacing=dp(spacing), padding=sides, size_hint_y=1 if fill else None, **options)
        if not fill:
            self.height = 0
            self.bind(minimum_height=self.setter("height"))
        if hug:
            self.size_hint_x = None
            self.bind(minimum_width=self.setter("width"))
        if colour:
            with self.canvas.before:
                self.paint = Color(*colour)
                self._shape = SmoothRoundedRectangle(radius=[dp(radius)], segments=16)
            self.bind(pos=self._follow, size=self._follow)
        self.extend(children)

    def extend(self, children: Iterable[Widget | None]) -> None:
        for child in children:
            if child is not None:
                if self.orientation == "horizontal" and child.size_hint_y is None and not child.pos_hint:
                    child.pos_hint = {"center_y": 0.5}
                self.add_widget(child)

    def _follow(self, *_: object) -> None:
        self._shape.pos, self._shape.size = self.pos, self.size


class Row(Box):
    pass


class Column(Box):
    def __init__(self, *children: Widget | None, **options: Any) -> None:
        super().__init__(*children, orientation="vertical", **options)


class Live(Column, Generic[T]):
    """Holds what `build` makes of `read()`, and builds it again whenever that value changes."""

    def __init__(self, read: Callable[[], T], build: Callable[[T], Iterable[Widget | None]], **options: Any) -> None:
        super().__init__(**options)
        self._read, self._build = read, build
        self._value: object = _UNSET
        self.refresh()

    def refresh(self) -> None:
        if (value := self._read()) != self._value:
            self._value = value
            self.clear_widgets()
            self.extend(self._build(value))


def refresh_all(widget: Widget) -> None:
    """Bring every widget that follows the state up to date: parents first, and from the top."""
    if refresh := getattr(widget, "refresh", None):
        refresh()
    for child in reversed(widget.children):
        refresh_all(child)


def gap(height: float) -> Widget:
    return Widget(size_hint_y=None, height=dp(height))


def centred(widget: Widget) -> Widget:
    widget.pos_hint = {"center_x": 0.5}
    return widget


def narrow(content: Widget, *, width: float = theme.COLUMN, anchor: str = "center") -> Widget:
    """A column in the middle of a wide window."""
    holder = AnchorLayout(anchor_y=anchor)
    content.size_hint_x = None
    holder.bind(width=lambda _holder, available: setattr(content, "width", min(available, dp(width))))
    holder.add_widget(content)
    return holder
