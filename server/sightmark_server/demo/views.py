"""Photographs a facade: perspective, light, sky, trees in the way and sensor noise."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from sightmark.arrays import Floats

WIDTH, HEIGHT = 640, 480
_SUPERSAMPLING = 2


@dataclass(frozen=True)
class Viewpoint:
    yaw: float  # degrees round the building
    roll: float  # degrees by which the camera is askew
    fill: float  # how much of the frame the building takes
    shift: float  # sideways, as a share of the width
    sky: tuple[str, str]  # overhead, and at the horizon
    light: tuple[float, float, float] = (1, 1, 1)
    clouds: int = 4


REFERENCE_VIEWS = {
    "front": Viewpoint(0, 0, 0.86, 0, ("#5b9bd8", "#d9ecf7")),
    "left": Viewpoint(-22, 1, 0.8, -0.05, ("#8fa3b8", "#e6e9ec"), (0.9, 0.92, 0.96)),
    "right": Viewpoint(24, -1, 0.9, 0.04, ("#6a7fc0", "#fbd9b0"), (1, 0.92, 0.82)),
}
NEW_VIEW = Viewpoint(11, 2, 0.82, -0.06, ("#4f8fd0", "#f6ead2"), (1, 0.98, 0.93))
UNKNOWN_VIEW = Viewpoint(-8, -2, 0.86, 0.02, ("#6f9fd8", "#e8f0f4"), clouds=0)


def photograph(facade: Image.Image, viewpoint: Viewpoint, rng: np.random.Generator) -> Image.Image:
    facade = facade.crop(facade.getbbox())
    width, height = WIDTH * _SUPERSAMPLING, HEIGHT * _SUPERSAMPLING
    scene = _backdrop(viewpoint, rng, width, height)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.array(facade.size, np.float32)
    seen = _projected(corners, viewpoint, width, height)
    warp = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
    building = Image.fromarray(cv2.warpPerspective(np.asarray(facade), warp, (width, height)))
    scene.paste(building, mask=building)
    for x, y in seen[2:]:
        _tree(ImageDraw.Draw(scene), x + rng.uniform(-50, 50), y + 40, rng)
    pixels = np.asarray(scene.reduce(_SUPERSAMPLING), np.float32) * np.array(viewpoint.light, np.float32)
    pixels += 1.5 * rng.standard_normal((HEIGHT, WIDTH, 1), np.float32)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _projected(corners: Floats, viewpoint: Viewpoint, width: int, height: int) -> Floats:
    """Where a pinhole camera at street level sees the facade's corners."""
    size = corners.max(axis=0)
    x, y = ((corners - size * (0.5, 1)) / size.max()).T  # from the middle of the doorstep
    yaw, roll = np.radians([viewpoint.yaw, viewpoint.roll])
    depth = 1 + (x * np.sin(yaw) - 0.15 * y) / 2.2
    turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    flat = np.column_stack([x * np.cos(yaw) / depth, y / depth]) @ turn
    scale = viewpoint.fill * ((width, height) / np.ptp(flat, axis=0)).min()
    return np.asarray(flat * scale + (width * (0.5 + viewpoint.shift), height * 0.92))


def _backdrop(viewpoint: Viewpoint, rng: np.random.Generator, width: int, height: int) -> Image.Image:
    overhead, horizon = map(ImageColor.getrgb, viewpoint.sky)
    gradient = np.linspace(overhead, horizon, height).astype(np.uint8)
    scene = Image.fromarray(gradient[:, None]).resize((width, height), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(scene, "RGBA")
    for x, y in rng.uniform((0, 0), (width, height * 0.45), (viewpoint.clouds, 2)):
        for dx, dy in rng.uniform((-70, -14), (70, 14), (6, 2)):
            pen.ellipse((x + dx - 70, y + dy - 24, x + dx + 70, y + dy + 24), (255, 255, 255, 45))
    for x in rng.uniform(0, width, 4):
        pen.ellipse((x - 500, height * rng.uniform(0.66, 0.76), x + 500, height * 1.3), (140, 175, 140, 170))
    pen.rectangle((0, height * 0.86, width, height), "#c9c0ae")
    return scene


def _tree(pen: ImageDraw.ImageDraw, x: float, foot: float, rng: np.random.Generator) -> None:
    pen.line([(x, foot), (x, foot - 110)], "#5d4632", 14)
    for dx, dy, green in rng.uniform((-38, -170, 115), (38, -95, 150), (9, 3)):
        pen.circle((x + dx, foot + dy), 38, (62, int(green), 72))
