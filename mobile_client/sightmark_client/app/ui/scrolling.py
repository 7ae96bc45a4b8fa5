"""Scrolling that keeps its place, and a grid that holds only what is on the screen."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from kivy.core.window import Window
from kivy.effects.scroll import ScrollEffect
from kivy.metrics import dp
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from sightmark_client.app.state.navigation import Stop
from sightmark_client.app.ui import theme

T = TypeVar("T", bound=Hashable)

Size = tuple[float, float]


class Scroller(ScrollView):
    """Kivy keeps a fraction of the content's height, which jumps when that changes. This keeps pixels, in `stop`."""

    def __init__(self, content: Widget, stop: Stop) -> None:
        super().__init__(do_scroll_x=False, effect_cls=ScrollEffect, bar_color=theme.MUTED, bar_width=dp(3))
        self.bar_inactive_color, self.scroll_wheel_distance = theme.CLEAR, dp(60)
        self._content, self._stop = content, stop
        self._room = self._placed = 0.0  # How far it can be scrolled, and how far it is.
        self.add_widget(content)
        self.bind(scroll_y=self._follow, height=self._follow)
        content.bind(height=self._follow)

    def _follow(self, *_: object) -> None:
        room = max(self._content.height - self.height, 0)
        if room != self._room:
            self._room, self._placed = room, min(self._stop.scrolled, room)
            self.scroll_y = 1 - self._placed / room if room else 1
            self._update_effect_bounds()
        elif abs((scrolled := (1 - self.scroll_y) * room) - self._placed) >= 1:
            self._stop.scrolled = self._placed = scrolled


class Grid(Widget, Generic[T]):
    """Cells of one size for the items that `read` gives. Only those on or beside the screen exist.

    There are as many columns of `least_width` as fit. `height_for` takes a cell's width. Lengths are in dp, but `build`
    gets its cell's size in pixels. `at_end` is called for as long as the last row is near.
    """

    height: float

    def __init__(
        self,
        read: Callable[[], Sequence[T]],
        build: Callable[[T, Size], Widget],
        height_for: Callable[[float], float],
        *,
        least_width: float = math.inf,
        spacing: float = 0,
        at_end: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(size_hint_y=None, size=(0, 0))
        self._read, self._build, self._height_for, self._at_end = read, build, height_for, at_end
        self._least_width, self._spacing = dp(1) * least_width, dp(spacing)
        self._items: Sequence[T] = ()
        self._cells: dict[T, Widget] = {}
        self._cell: Size = (0, 0)
        self._first, self._columns = 0, 1
        self._arranged: object = None
        self.bind(pos=self._place)

    def refresh(self) -> None:
        if not self.width:
            return
        spacing, items = self._spacing, self._read()
        columns = max(1, int((self.width + spacing) // (self._least_width + spacing)))
        width = (self.width + spacing) // columns - spacing
        cell = width, round(dp(self._height_for(width / dp(1))))
        step = cell[1] + spacing
        was_empty, top = not self.height, self.to_window(self.x, self.top)[1]
        self.height = max(math.ceil(len(items) / columns) * step - spacing, 0)
        if was_empty:  # The page has yet to make room, and to scroll back to where it was.
            return
        first, end = max(int((top - Window.height) // step) - 1, 0), max(int(top // step) + 2, 0)
        if end * columns >= len(items):
            self._at_end()
        if items is not self._items or (first, end, cell) != self._arranged:
            self._items, self._arranged = items, (first, end, cell)
            self._fill(items[first * columns : end * columns], cell)
            self._first, self._columns = first * columns, columns
            self._place()

    def _fill(self, wanted: Sequence[T], cell: Size) -> None:
        kept, self._cell = self._cells if cell == self._cell else {}, cell
        self._cells = {item: kept.get(item) or self._build(item, cell) for item in wanted}
        self.clear_widgets()
        for widget in self._cells.values():
            self.add_widget(widget)

    def _place(self, *_: object) -> None:
        width, height = self._cell
        for index, widget in enumerate(self._cells.values()):
            row, column = divmod(self._first + index, self._columns)
            widget.size_hint, widget.size = (None, None), self._cell
            widget.pos = self.x + column * (width + self._spacing), self.top - row * (height + self._spacing) - height
