"""The logo, the icons and the one illustration, as round pen strokes. They become bitmaps or SVG paths."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from PIL import Image, ImageDraw

Point: TypeAlias = tuple[float, float]

PEN = 1.9  # An icon's stroke, on its grid of 24.
_OVERSAMPLING = 4


class Arc(NamedTuple):
    """Clockwise, in degrees from the right."""

    x: float
    y: float
    radius: float
    start: float = 0
    end: float = 360

    def points(self, steps: int = 48) -> list[Point]:
        angles = (math.radians(self.start + (self.end - self.start) * step / steps) for step in range(steps + 1))
        return [(self.x + self.radius * math.cos(angle), self.y + self.radius * math.sin(angle)) for angle in angles]


Stroke: TypeAlias = Sequence[Point | Arc]


def _lines(text: str) -> list[Stroke]:
    """Strokes from "x,y x,y ... | x,y ...", with y pointing down."""
    return [[(float(x), float(y)) for x, y in (point.split(",") for point in line.split())] for line in text.split("|")]


def _circle(x: float, y: float, radius: float) -> Stroke:
    return [Arc(x, y, radius)]


def _corners(left: float, top: float, right: float, bottom: float, radius: float, arm: float) -> list[Stroke]:
    """The four corners of a viewfinder. Joined, they are a rounded box."""
    return [
        [(left, top + arm), Arc(left + radius, top + radius, radius, 180, 270), (left + arm, top)],
        [(right - arm, top), Arc(right - radius, top + radius, radius, 270, 360), (right, top + arm)],
        [(right, bottom - arm), Arc(right - radius, bottom - radius, radius, 0, 90), (right - arm, bottom)],
        [(left + arm, bottom), Arc(left + radius, bottom - radius, radius, 90, 180), (left, bottom - arm)],
    ]


def _box(left: float, top: float, right: float, bottom: float, radius: float = 2.5) -> Stroke:
    points = [point for corner in _corners(left, top, right, bottom, radius, radius) for point in corner]
    return [*points, points[0]]


def _doorway(x: float, top: float, half: float, bottom: float) -> Stroke:
    return [(x - half, bottom), Arc(x, top + half, half, 180, 360), (x + half, bottom)]


_CLOUD: Stroke = [Arc(7, 14.5, 4, 90, 265), Arc(12, 10.5, 5.3, 180, 345), Arc(17, 14, 4.5, 275, 450), (7, 18.5)]

ICONS: dict[str, list[Stroke]] = {  # On a grid of 24.
    "again": [[Arc(12, 12, 7.5, 20, 320), (19.5, 9)], *_lines("19.5,4 19.5,9 14.5,9")],
    "back": _lines("19,12 5,12 | 11,6 5,12 11,18"),
    "camera": [*_lines("3,8 7,8 9,5 15,5 17,8 21,8 21,19 3,19 3,8"), _circle(12, 13, 3.3)],
    "check": _lines("5,12.5 10,17.5 19,7"),
    "close": _lines("6,6 18,18 | 18,6 6,18"),
    "compass": [_circle(12, 12, 9), *_lines("15.5,8.5 13.5,13.5 8.5,15.5 10.5,10.5 15.5,8.5")],
    "crop": _lines("7,2.5 7,17 21.5,17 | 2.5,7 17,7 17,21.5"),
    "down": _lines("7,10 12,15 17,10"),
    "download": _lines("12,4 12,15 | 7.5,11 12,15.5 16.5,11 | 5,20 19,20"),
    "folder": _lines("3,6 9.5,6 11.5,8.5 21,8.5 21,19 3,19 3,6"),
    "gallery": [_box(3.5, 4, 20.5, 20), _circle(9, 9.5, 1.3), *_lines("4,17.5 9,14 12,16 16,12 20.3,15.5")],
    "history": [_circle(12, 12, 8.5), *_lines("12,7.5 12,12 15.2,14")],
    "link": _lines("10,5 5,5 5,19 19,19 19,14 | 14,4.5 19.5,4.5 19.5,10 | 19,5 11.5,12.5"),
    "list": _lines("9,7 20,7 | 9,12 20,12 | 9,17 20,17 | 4.5,7 4.6,7 | 4.5,12 4.6,12 | 4.5,17 4.6,17"),
    "locate": [
        _circle(12, 12, 6.5),
        _circle(12, 12, 1.6),
        *_lines("12,2.5 12,5 | 12,19 12,21.5 | 2.5,12 5,12 | 19,12 21.5,12"),
    ],
    "lock": [_box(5.5, 10.5, 18.5, 20), _doorway(12, 4, 3.8, 10.5)],
    "logo": [
        *_corners(2.5, 2.5, 21.5, 21.5, 3.5, 5.5),
        *_lines("8,16.5 8,11 12,7 16,11 16,16.5 8,16.5 | 12,16 12,13.5"),
    ],
    "map": _lines("3,6.5 9,4.5 15,6.5 21,4.5 21,17.5 15,19.5 9,17.5 3,19.5 3,6.5 | 9,4.5 9,17.5 | 15,6.5 15,19.5"),
    "next": _lines("10,7 15,12 10,17"),
    "offline": [_CLOUD, *_lines("4,4 20,21")],
    "pin": [[(12, 21.5), Arc(12, 9.5, 6.7, 145, 395), (12, 21.5)], _circle(12, 9.5, 2.2)],
    "question": [_circle(12, 12, 9), [Arc(12, 9.7, 2.6, 190, 420), (12, 13.4)], *_lines("12,16.6 12,16.7")],
    "search": [_circle(10.5, 10.5, 6), *_lines("15,15 20,20")],
    "settings": [
        _circle(15, 7.5, 2.5),
        _circle(9, 16.5, 2.5),
        *_lines("4,7.5 12,7.5 | 18,7.5 20,7.5 | 4,16.5 6,16.5 | 12,16.5 20,16.5"),
    ],
    "share": _lines("12,15 12,3.5 | 8,7 12,3 16,7 | 8,10.5 5.5,10.5 5.5,20.5 18.5,20.5 18.5,10.5 16,10.5"),
    "sparkle": _lines("12,3 14.3,9.7 21,12 14.3,14.3 12,21 9.7,14.3 3,12 9.7,9.7 12,3"),
    "sun": [_circle(12, 12, 4), *zip(Arc(12, 12, 7.3).points(8), Arc(12, 12, 9.3).points(8), strict=True)],
    "trash": _lines("4.5,7 19.5,7 | 9.5,7 9.5,4 14.5,4 14.5,7 | 6.5,7 7.5,20 16.5,20 17.5,7"),
    "undo": [[(4.5, 9), Arc(14.5, 14, 5, 270, 450), (9, 19)], *_lines("8.5,5 4.5,9 8.5,13")],
    "up": _lines("12,19 12,5 | 6,11 12,5 18,11"),
    "warning": _lines("12,4 21.5,20 2.5,20 12,4 | 12,10.5 12,14 | 12,17 12,17.1"),
}

SCENE_GRID = 100
SCENE_FRAME = _corners(4, 4, 96, 96, 9, 17)
SCENE_LANDMARK: list[Stroke] = [
    *_lines("33,80 33,56 67,56 67,80 | 31,56 69,56 | 38,56 38,46 62,46 62,56 | 36.5,46 63.5,46 | 50,24 50,17"),
    *_lines("44,49.5 44,52.5 | 50,49.5 50,52.5 | 56,49.5 56,52.5 | 38.5,65 38.5,71 | 61.5,65 61.5,71"),
    *_lines("47.5,31 47.5,27 50,24 52.5,27 52.5,31"),
    [(39, 46), Arc(50, 42, 11, 180, 360), (61, 46)],
    _doorway(50, 64, 5, 80),
]
SCENE_STREET = [
    *_lines("11,80 89,80 | 16,80 16,62 22.5,55 29,62 29,80 | 22.5,66 22.5,70"),
    *_lines("71,80 71,49 77,38 83,49 83,80 | 71,49 83,49 | 77,66 77,72 | 17,36 28,36 | 22,31.5 32,31.5"),
    _circle(77, 56, 2.3),
]


def svg_path(strokes: list[Stroke]) -> str:
    """The `d` of one `<path>`. A long arc is written in halves, since SVG cannot draw a whole circle."""

    def pair(point: Point) -> str:
        return " ".join(f"{round(number, 2):g}" for number in point)

    def reach(part: Point | Arc) -> str:
        if not isinstance(part, Arc):
            return pair(part)
        first, *ends = map(pair, part.points(1 if part.end - part.start <= 180 else 2))
        return first + "".join(f"A{part.radius:g} {part.radius:g} 0 0 1 {end}" for end in ends)

    return "".join("M" + "L".join(map(reach, stroke)) for stroke in strokes)


def mask(strokes: list[Stroke], pixels: int, *, grid: float = 24, pen: float = PEN) -> Image.Image:
    """The strokes in white on black, `pixels` square."""
    side = pixels * _OVERSAMPLING
    scale, image = side / grid, Image.new("L", (side, side))
    draw, radius = ImageDraw.Draw(image), pen * scale / 2
    for stroke in strokes:
        parts = (part.points() if isinstance(part, Arc) else [part] for part in stroke)
        points = [(x * scale, y * scale) for part in parts for x, y in part]
        draw.line(points, fill=255, width=round(2 * radius))
        for point in points:
            draw.circle(point, radius - 0.5, fill=255)
    return image.reduce(_OVERSAMPLING)
