"""Draws the town's unknown building.

It shares no parts with the landmarks. They are all built of the same windows and friezes on the same grid, so one
more of their kind would be a look-alike, which only listing it would tell apart.
"""

import numpy as np
from PIL import Image, ImageDraw

from sightmark_server.demo.facade import SIZE

_RADIUS = 480
_FRAME = "#f4f6f2"


def draw_greenhouse(rng: np.random.Generator) -> Image.Image:
    """A glass dome full of plants, on a transparent ground."""
    inside = Image.new("RGBA", (SIZE, SIZE), "#bfe0dc")
    pen, middle = ImageDraw.Draw(inside), np.array([SIZE / 2, SIZE])
    for x, height, lean in rng.uniform((0, 80, -0.5), (SIZE, 440, 0.5), (46, 3)):
        colour = tuple(rng.integers((10, 70, 30), (110, 190, 110)).tolist())
        for rise in np.arange(20, height, 34):
            stem = np.array([x + lean * rise, SIZE - rise])
            tip = stem + rng.uniform((-75, -60), (75, 10))
            pen.polygon([tuple(stem), tuple((stem + tip) / 2 - (0, 22)), tuple(tip)], colour)
        pen.circle((x + lean * height, SIZE - height), rng.uniform(8, 20), str(rng.choice(["#e2556f", "#f2b632"])))
    for angle in np.radians(np.arange(18, 180, 24)):
        pen.line([tuple(middle), tuple(middle - _RADIUS * np.array([np.cos(angle), np.sin(angle)]))], _FRAME, 5)
    for radius in (150, 330, _RADIUS):
        pen.circle(tuple(middle), radius, None, _FRAME, 8)
    dome = Image.new("L", inside.size)
    ImageDraw.Draw(dome).circle(tuple(middle), _RADIUS, 255)
    inside.putalpha(dome)
    return inside
