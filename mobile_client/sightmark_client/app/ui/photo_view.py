"""A whole photo: to look at, to zoom into, or to crop."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from kivy.graphics import Color, Rectangle, SmoothLine
from kivy.graphics.transformation import Matrix
from kivy.metrics import dp
from kivy.uix.scatterlayout import ScatterLayout

from sightmark.answer import Region
from sightmark.arrays import Pixels
from sightmark_client.app.state.cropping import Frame
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.images import Drawn, draw_placeholder, texture_of

Box = tuple[float, float, float, float]  # In pixels: left, bottom, width and height.


class PhotoView(Drawn):
    """It lies over a blur of itself unless `plain`. The corners of a viewfinder mark `region`."""

    def __init__(
        self,
        read: Callable[[], Pixels | None],
        read_region: Callable[[], Region | None] = lambda: None,
        *,
        plain: bool = False,
    ) -> None:
        super().__init__()
        self._read, self._read_region, self._plain = read, read_region, plain
        self.pixels: Pixels | None = None
        self.region: Region | None = None

    @property
    def aspect(self) -> float:
        return 4 / 3 if self.pixels is None else float(self.pixels.shape[1] / self.pixels.shape[0])

    def refresh(self) -> None:
        pixels, region = self._read(), self._read_region()
        if pixels is self.pixels and region == self.region:
            return
        if pixels is not None and pixels is not self.pixels:
            blur = cv2.GaussianBlur(cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA), (0, 0), 3)
            self._texture, self._blur = texture_of(pixels), texture_of(np.asarray(blur))
        self.pixels, self.region = pixels, region
        self.redraw()

    def box_of(self, region: Region = (0, 0, 1, 1)) -> Box:
        width = min(self.width, self.height * self.aspect)
        height, (left, top, right, bottom) = width / self.aspect, region
        x, y = self.center_x + (left - 0.5) * width, self.center_y + (0.5 - bottom) * height
        return x, y, (right - left) * width, (bottom - top) * height

    def draw(self) -> None:
        if self.pixels is None:
            if not self._plain:
                Color(*theme.SURFACE)
                Rectangle(pos=self.pos, size=self.size)
                draw_placeholder(self.center, 48)
            return
        if not self._plain:
            Color(0.6, 0.6, 0.6)
            Rectangle(texture=self._blur, pos=self.pos, size=self.size)
        Color(*theme.WHITE)
        Rectangle(texture=self._texture, pos=self.box_of()[:2], size=self.box_of()[2:])
        if self.region:
            self.mark(self.region)

    def mark(self, region: Region) -> None:
        left, top, right, bottom = (min(max(edge, 0.02), 0.98) for edge in region)
        _draw_corners(self.box_of((left, top, right, bottom)), theme.ACCENT)


class CropView(PhotoView):
    """The frame's corners and sides can be dragged, and so can all of it."""

    REACH = 32

    def __init__(self, read: Callable[[], Pixels | None], frame: Frame) -> None:
        super().__init__(read, lambda: frame.region, plain=True)
        self._frame = frame

    def on_touch_down(self, touch: Any) -> bool:
        (x, y, width, height), reach = self.box_of(), dp(self.REACH)
        if not (x - reach < touch.x < x + width + reach and y - reach < touch.y < y + height + reach):
            return False
        touch.grab(self)
        self._frame.grab((touch.x - x) / width, 1 - (touch.y - y) / height, (reach / width, reach / height))
        return True

    def on_touch_move(self, touch: Any) -> None:
        if touch.grab_current is self:
            _, _, width, height = self.box_of()
            self._frame.drag(touch.dx / width, -touch.dy / height)

    def on_touch_up(self, touch: Any) -> None:
        touch.ungrab(self)

    def mark(self, region: Region) -> None:
        left, top, right, bottom = region
        Color(*theme.SHADE)
        for outside in (0, 0, 1, top), (0, bottom, 1, 1), (0, top, left, bottom), (right, top, 1, bottom):
            Rectangle(pos=self.box_of(outside)[:2], size=self.box_of(outside)[2:])
        Color(1, 1, 1, 0.7)
        SmoothLine(rectangle=self.box_of(region), width=dp(0.6))
        _draw_corners(self.box_of(region), theme.ACCENT)


class Zoom(ScatterLayout):
    """Two fingers or a double tap enlarge what it holds, which always covers its parent."""

    CLOSE, CLOSEST = 2.5, 5

    def __init__(self, content: PhotoView) -> None:
        super().__init__(do_rotation=False, scale_min=1, scale_max=self.CLOSEST, auto_bring_to_front=False)
        self.add_widget(content)

    def on_touch_down(self, touch: Any) -> bool:
        if touch.is_double_tap:
            by = (self.CLOSE if self.scale < self.CLOSE / 2 else 1) / self.scale
            self.apply_transform(Matrix().scale(by, by, by), anchor=touch.pos)
            self.on_transform_with_touch(touch)
        return bool(super().on_touch_down(touch))

    def on_transform_with_touch(self, _touch: object) -> None:
        (x, y), (width, height) = self.bbox
        self.pos = min(max(x, self.parent.width - width), 0), min(max(y, self.parent.height - height), 0)


def _draw_corners(box: Box, colour: theme.Colour) -> None:
    """Over a darker line, so that they show on any photo."""
    x, y, width, height = box
    arm = min(dp(22), width / 3, height / 3)
    for ink, pen in (((0, 0, 0, 0.25), dp(3)), (colour, dp(2))):
        Color(*ink)
        for corner_x, across in (x, arm), (x + width, -arm):
            for corner_y, up in (y, arm), (y + height, -arm):
                bend = corner_x + across / 8, corner_y, corner_x, corner_y + up / 8
                SmoothLine(points=(corner_x + across, corner_y, *bend, corner_x, corner_y + up), width=pen)
