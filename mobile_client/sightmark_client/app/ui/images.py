"""Widgets that show pixels: icons, the illustration, thumbnails, and a photo with its recognised region."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from kivy.graphics import Color, Rectangle, SmoothLine
from kivy.graphics.texture import Texture
from kivy.metrics import dp
from kivy.uix.widget import Widget
from PIL import Image, ImageOps

from sightmark.answer import Region
from sightmark.arrays import Pixels
from sightmark.brand import drawings
from sightmark.photos import Photo
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.theme import Colour


def texture_of(pixels: Pixels) -> Texture:
    """From RGB or RGBA rows, top first."""
    height, width, channels = pixels.shape
    rgba = pixels if channels == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    texture = Texture.create(size=(width, height), colorfmt="rgba")
    texture.blit_buffer(rgba[::-1].tobytes(), colorfmt="rgba")
    return texture


def _stencil(mask: Image.Image) -> Texture:
    """White where the pen went, so that it can be drawn in any colour."""
    white = Image.new("RGB", mask.size, "white")
    white.putalpha(mask)
    return texture_of(np.asarray(white))


@cache
def _icon(name: str, pixels: int) -> Texture:
    return _stencil(drawings.mask(drawings.ICONS[name], pixels))


@cache
def _scene() -> list[tuple[Colour, Texture]]:
    layers = (
        (theme.FAINT, drawings.SCENE_STREET, 1.3),
        (theme.TEXT, drawings.SCENE_LANDMARK, 1.3),
        (theme.ACCENT, drawings.SCENE_FRAME, 2.0),
    )
    pixels = round(dp(Scene.LARGEST))
    return [
        (ink, _stencil(drawings.mask(lines, pixels, grid=drawings.SCENE_GRID, pen=pen))) for ink, lines, pen in layers
    ]


class Drawn(Widget):
    """Draws itself again whenever it moves."""

    def __init__(self, **options: object) -> None:
        super().__init__(**options)
        self.bind(pos=self.redraw, size=self.redraw)

    def redraw(self, *_: object) -> None:
        self.canvas.clear()
        with self.canvas:
            self.draw()

    def draw(self) -> None:
        raise NotImplementedError


class Icon(Drawn):
    def __init__(self, name: str, size: float = 24, colour: Colour = theme.TEXT) -> None:
        pixels = round(dp(size))
        super().__init__(size_hint=(None, None), size=(pixels, pixels))
        self._texture, self._colour = _icon(name, pixels), colour
        self.redraw()

    def draw(self) -> None:
        Color(*self._colour)
        Rectangle(texture=self._texture, pos=(round(self.x), round(self.y)), size=self.size)


class Scene(Drawn):
    """A landmark in a viewfinder. It takes the room that is left over, and gives way if there is little."""

    SMALLEST, LARGEST = 70, 220

    def draw(self) -> None:
        side = min(self.width, self.height, dp(self.LARGEST))
        for colour, texture in _scene() if side >= dp(self.SMALLEST) else ():
            Color(*colour)
            Rectangle(texture=texture, pos=(round(self.center_x - side / 2), round(self.y)), size=(side, side))


class Thumbnail(Drawn):
    """The middle of a photo, as a rounded square. An icon stands in until `read` gives one."""

    def __init__(self, read: Callable[[], Photo | None], size: float = 56) -> None:
        self._read, self._shape = read, drawings.rounded_square(round(dp(size)), radius=dp(12))
        super().__init__(size_hint=(None, None), size=self._shape.size)
        self._blank = _stencil(self._shape)
        self.texture: Texture | None = None

    def refresh(self) -> None:
        if self.texture is None and (photo := self._read()) is not None:
            square = ImageOps.fit(Image.fromarray(photo.rgb), self._shape.size)
            square.putalpha(self._shape)
            self.texture = texture_of(np.asarray(square))
            self.redraw()

    def draw(self) -> None:
        corner, side = (round(self.x), round(self.y)), round(dp(24))
        Color(*(theme.WHITE if self.texture else theme.RAISED))
        Rectangle(texture=self.texture or self._blank, pos=corner, size=self.size)
        if self.texture is None:
            inset = (self.width - side) // 2
            Color(*theme.FAINT)
            Rectangle(texture=_icon("logo", side), pos=(corner[0] + inset, corner[1] + inset), size=(side, side))


class PhotoView(Drawn):
    """A whole photo over a blur of itself. Outside `region` it is shaded."""

    def __init__(
        self, read: Callable[[], Pixels | None], read_region: Callable[[], Region | None] = lambda: None
    ) -> None:
        super().__init__()
        self._read, self._read_region = read, read_region
        self.pixels: Pixels | None = None
        self.region: Region | None = None

    def refresh(self) -> None:
        pixels, region = self._read(), self._read_region()
        if pixels is self.pixels and region == self.region:
            return
        if pixels is not None and pixels is not self.pixels:
            blur = cv2.GaussianBlur(cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA), (0, 0), 3)
            self._texture, self._blur = texture_of(pixels), texture_of(np.asarray(blur))
        self.pixels, self.region = pixels, region
        self.redraw()

    def draw(self) -> None:
        if self.pixels is None:
            Color(*theme.SURFACE)
            Rectangle(pos=self.pos, size=self.size)
            return
        Color(0.3, 0.3, 0.3)
        Rectangle(texture=self._blur, pos=self.pos, size=self.size)
        scale = min(self.width / self._texture.width, self.height / self._texture.height)
        width, height = self._texture.width * scale, self._texture.height * scale
        x, y = self.center_x - width / 2, self.center_y - height / 2
        Color(*((0.55, 0.55, 0.58) if self.region else theme.WHITE))
        Rectangle(texture=self._texture, pos=(x, y), size=(width, height))
        if self.region:
            left, top, right, bottom = (min(max(edge, 0.01), 0.99) for edge in self.region)
            corner = (x + left * width, y + (1 - bottom) * height)
            size = (max((right - left) * width, dp(8)), max((bottom - top) * height, dp(8)))
            lit = (left, 1 - bottom, right, 1 - bottom, right, 1 - top, left, 1 - top)
            Color(*theme.WHITE)
            Rectangle(texture=self._texture, pos=corner, size=size, tex_coords=lit)
            Color(*theme.ACCENT)
            SmoothLine(rounded_rectangle=(*corner, *size, dp(4)), width=dp(1.6))
