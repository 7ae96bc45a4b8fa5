"""Widgets that show pixels: icons, the illustration and thumbnails."""

from functools import cache, partial

import cv2
import numpy as np
from kivy.graphics import Color, Rectangle, RoundedRectangle, SmoothRoundedRectangle
from kivy.graphics.texture import Texture
from kivy.metrics import dp
from kivy.uix.widget import Widget
from PIL import Image, ImageOps

from sightmark.arrays import Pixels
from sightmark.brand import drawings
from sightmark_client.app.state.pictures import Picture, Pictures
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.theme import Colour


def texture_of(pixels: Pixels) -> Texture:
    """From RGB or RGBA rows, top first."""
    height, width, channels = pixels.shape
    rgba = pixels if channels == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    texture = Texture.create(size=(width, height), colorfmt="rgba")
    texture.blit_buffer(rgba[::-1].tobytes(), colorfmt="rgba")
    return texture


def _for_rounded(pixels: Pixels) -> Texture:
    """Unlike a `Rectangle`, a `RoundedRectangle` puts a texture's first row at the top."""
    return texture_of(np.ascontiguousarray(pixels[::-1]))


def _stencil(mask: Image.Image) -> Texture:
    """White where the pen went, so that it can be drawn in any colour."""
    white = Image.new("RGB", mask.size, "white")
    white.putalpha(mask)
    return texture_of(np.asarray(white))


@cache
def _icon(name: str, pixels: int) -> Texture:
    return _stencil(drawings.mask(drawings.ICONS[name], pixels))


@cache
def _scrim() -> Texture:
    black = np.zeros((64, 1, 4), np.uint8)
    black[:, 0, 3] = np.interp(np.linspace(0, 1, 64), (0.35, 0.55, 0.75, 1), (0, 50, 150, 215))
    return _for_rounded(black)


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
    """The middle of a picture, with round corners. An icon stands in until it has loaded.

    A `scrim` darkens its foot, for text to stand on.
    """

    def __init__(
        self, pictures: Pictures, picture: Picture | None, width: float, height: float = 0, *, scrim: bool = False
    ) -> None:
        super().__init__(size_hint=(None, None), size=(round(dp(width)), round(dp(height or width))))
        self._read, self._scrim, self._radius = partial(pictures.get, picture), scrim, [dp(16 if scrim else 12)]
        self.texture: Texture | None = None

    def refresh(self) -> None:
        if self.texture is None and (pixels := self._read()) is not None:
            scale = min(1, pixels.shape[1] / self.width, pixels.shape[0] / self.height)  # The GPU does any enlarging.
            size = max(round(self.width * scale), 1), max(round(self.height * scale), 1)
            self.texture = _for_rounded(np.asarray(ImageOps.fit(Image.fromarray(pixels), size)))
            self.redraw()

    def draw(self) -> None:
        shape = {"pos": (round(self.x), round(self.y)), "size": self.size, "radius": self._radius}
        if self.texture is None:
            Color(*theme.RAISED)
            SmoothRoundedRectangle(**shape)
            if self.height >= self.width or not self._scrim:
                draw_placeholder(self.center, 24)
            return
        Color(*theme.WHITE)
        RoundedRectangle(texture=self.texture, **shape)
        if self._scrim:
            RoundedRectangle(texture=_scrim(), **shape)


def draw_placeholder(centre: tuple[float, float], size: float) -> None:
    side = round(dp(size))
    Color(*theme.FAINT)
    Rectangle(texture=_icon("logo", side), pos=[round(at - side / 2) for at in centre], size=(side, side))
