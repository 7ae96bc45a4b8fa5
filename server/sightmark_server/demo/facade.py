"""Draws the front of a building. Its masonry, glass and mosaics are random, so no two buildings share their details."""

from itertools import pairwise

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from sightmark_server.demo.buildings import Building

SIZE = 1000  # of the square canvas; the building stands on its lower edge
_BAY, _FLOOR, _FRIEZE = 170, 190, 50
_INK, _STONE = "#2b2a33", "#f7f1e3"
_TILES = (_INK, _STONE, "#d9a441", "#b5483a", "#2f6f8f", "#3f7d5a")

_Box = tuple[int, int, int, int]


def draw_facade(building: Building, rng: np.random.Generator) -> Image.Image:
    """The building seen squarely, on a transparent ground."""
    image = Image.new("RGBA", (SIZE, SIZE))
    _Mason(ImageDraw.Draw(image), building, rng).build()
    return image


class _Mason:
    def __init__(self, pen: ImageDraw.ImageDraw, building: Building, rng: np.random.Generator) -> None:
        self.pen, self.building, self.rng = pen, building, rng
        self.wall, self.paint = building.colours
        self.left = (SIZE - building.bays * _BAY) // 2
        self.right = SIZE - self.left
        self.top = SIZE - building.floors * (_FLOOR + _FRIEZE)

    def build(self) -> None:
        building = self.building
        getattr(self, f"_{building.roof}")()
        self._masonry((self.left, self.top, self.right, SIZE))
        for floor in range(building.floors):
            y = SIZE - (floor + 1) * (_FLOOR + _FRIEZE)
            self._mosaic((self.left, y + 6, self.right, y + _FRIEZE - 4), tile=20)
            self.pen.rectangle((self.left - 10, y - 4, self.right + 10, y + 6), _STONE, _INK, 2)
            for bay in range(building.bays):
                x = self.left + bay * _BAY + _BAY // 2
                if floor == 0 and bay == building.bays // 2:
                    self._door(x)
                elif self.rng.random() < 0.25:
                    self._medallion(x, y + _FRIEZE + _FLOOR // 2, 62)
                else:
                    self._window(x, y + _FRIEZE + 22)
        self._sign(SIZE - _FLOOR - _FRIEZE // 2)

    def _shade(self, colour: str, spread: float) -> tuple[int, ...]:
        factor = 1 + self.rng.uniform(-spread, spread)
        return tuple(min(255, int(channel * factor)) for channel in ImageColor.getrgb(colour))

    def _masonry(self, box: _Box) -> None:
        left, top, right, bottom = box
        for y in range(top, bottom, 24):
            joints = left + np.cumsum(self.rng.integers(26, 70, (right - left) // 26 + 1))
            for start, end in pairwise([left, *joints[joints < right].tolist(), right]):
                self.pen.rectangle((start, y, end, min(y + 24, bottom)), self._shade(self.wall, 0.07))
        self.pen.rectangle(box, None, _INK, 3)

    def _mosaic(self, box: _Box, tile: int) -> None:
        left, top, right, bottom = box
        for y in range(top, bottom - tile + 1, tile):
            for x in range(left, right - tile + 1, tile):
                ground, figure = self.rng.choice([*_TILES[:3], self.paint, self.wall], 2, replace=False)
                corners = [(x, y), (x + tile, y), (x + tile, y + tile), (x, y + tile)]
                self.pen.polygon(corners, str(ground))
                del corners[self.rng.integers(4)]
                self.pen.polygon(corners, str(figure))

    def _medallion(self, x: int, y: int, radius: int) -> None:
        self.pen.circle((x, y), radius, _STONE, _INK, 3)
        for ring in (0.86, 0.6, 0.32):
            r = radius * ring
            angles = np.sort(self.rng.uniform(0, 360, 7)).tolist()
            for start, end in pairwise([*angles, angles[0] + 360]):
                self.pen.pieslice((x - r, y - r, x + r, y + r), start, end, str(self.rng.choice(_TILES)))

    def _window(self, x: int, top: int) -> None:
        shape, half, bottom = self.building.window, 44, top + 140
        if shape == "porthole":
            self.pen.circle((x, top + 70), 62, self.paint, _INK, 3)
            self._mosaic((x - 40, top + 30, x + 40, top + 110), tile=20)
            return
        if shape == "round":
            self.pen.pieslice((x - half, top, x + half, top + 2 * half), 180, 360, self.paint, _INK, 3)
        elif shape == "pointed":
            self.pen.polygon([(x - half, top + half), (x, top - 8), (x + half, top + half)], self.paint, _INK, 3)
        else:
            self._mosaic((x - half, top, x + half, top + half), tile=22)
        self.pen.rectangle((x - half, top + half, x + half, bottom), _STONE, _INK, 3)
        for column in range(3):
            for row in range(3):
                x0, y0 = x - half + 6 + 26 * column, top + half + 6 + 29 * row
                glass = self.rng.choice(["#22303f", "#22303f", "#4f7ea3", "#ffe9a8"])
                self.pen.rectangle((x0, y0, x0 + 23, y0 + 26), str(glass))
        self.pen.rectangle((x - half - 10, bottom, x + half + 10, bottom + 10), self.paint, _INK, 2)

    def _door(self, x: int) -> None:
        self.pen.rounded_rectangle((x - 62, SIZE - 170, x + 62, SIZE + 60), 60, self.paint, _INK, 4)
        self._medallion(x, SIZE - 122, 32)
        self._mosaic((x - 44, SIZE - 78, x + 44, SIZE - 10), tile=22)

    def _sign(self, y: int) -> None:
        # Pillow's built-in font has no accented capitals.
        text, font = self.building.name.upper().replace("É", "E").replace("È", "E"), ImageFont.load_default(44)
        half = self.pen.textlength(text, font) / 2 + 22
        self.pen.rounded_rectangle((SIZE / 2 - half, y - 32, SIZE / 2 + half, y + 32), 12, self.paint, _STONE, 4)
        self.pen.text((SIZE / 2, y), text, _STONE, font, "mm", stroke_width=1)

    # The roofs, each named as in `Building.roof`.

    def _tower(self) -> None:
        x, top = SIZE // 2, self.top - 330
        self.pen.polygon([(self.left - 14, self.top), (x, self.top - 150), (self.right + 14, self.top)], self.paint)
        self._masonry((x - 110, top, x + 110, self.top))
        self.pen.polygon([(x - 130, top), (x, top - 180), (x + 130, top)], self.paint, _INK, 3)
        self._mosaic((x - 100, self.top - 110, x + 100, self.top - 30), tile=20)
        self.pen.circle((x, top + 110), 84, _STONE, _INK, 6)
        for hour in np.linspace(0, 2 * np.pi, 12, endpoint=False):
            self.pen.circle((x + 66 * np.sin(hour), top + 110 + 66 * np.cos(hour)), 5, _INK)
        self.pen.line([(x - 34, top + 86), (x, top + 110), (x + 46, top + 74)], _INK, 8)

    def _dome(self) -> None:
        x, base = SIZE // 2, self.top - 90
        for half in (240, 180, 100):
            self.pen.pieslice((x - half, base - 260, x + half, base + 260), 180, 360, self.paint, _INK, 3)
        self.pen.line([(x + 30, base - 170), (x + 190, base - 320)], _INK, 34)
        self._medallion(x, base - 120, 66)
        self._masonry((x - 255, base, x + 255, self.top))
        self._mosaic((x - 240, base + 20, x + 240, base + 68), tile=24)

    def _pediment(self) -> None:
        corners = [(self.left - 20, self.top), (SIZE // 2, self.top - 220), (self.right + 20, self.top)]
        self.pen.polygon(corners, self.wall, self.paint, 14)
        for offset, radius in ((-190, 40), (0, 76), (190, 40)):
            self._medallion(SIZE // 2 + offset, self.top - radius - 22, radius)

    def _steps(self) -> None:
        for step in range(4):
            inset, bottom = 30 + step * 58, self.top - step * 62
            self._masonry((self.left + inset, bottom - 62, self.right - inset, bottom))
        self._medallion(SIZE // 2, self.top - 100, 70)

    def _battlements(self) -> None:
        for x in range(self.left, self.right - 49, 100):
            self._masonry((x, self.top - 50, x + 50, self.top))
        for x in (self.left + 100, self.right - 100):
            self._masonry((x - 100, self.top - 200, x + 100, self.top))
            self.pen.polygon([(x - 120, self.top - 200), (x, self.top - 340), (x + 120, self.top - 200)], self.paint)
            self._medallion(x, self.top - 100, 60)

    def _mansard(self) -> None:
        ridge = self.top - 170
        corners = [
            (self.left - 14, self.top),
            (self.left + 70, ridge),
            (self.right - 70, ridge),
            (self.right + 14, self.top),
        ]
        self.pen.polygon(corners, self.paint, _INK, 3)
        for x in range(self.left + _BAY, self.right, _BAY):
            self._medallion(x, self.top - 84, 52)
