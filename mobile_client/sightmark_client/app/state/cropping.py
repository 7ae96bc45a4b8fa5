"""The part of a photo that is searched. Regions are in fractions of the whole photo, from its top left."""

import math
from dataclasses import dataclass

from sightmark.answer import Region
from sightmark.photos import Photo, as_photo, read_photo
from sightmark.photos.panoramas import PanoramaOptions
from sightmark_client.app.state.journal import SHARP_SIDE, Journal
from sightmark_client.app.state.sighting import Sighting

WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


class CropOptions:
    first: Region = (0.15, 0.15, 0.85, 0.85)  # inside the edges, so that the corners are seen to be handles
    least = 0.1  # of a side: the handles stay apart, and 200 pixels are left
    longest = 0.95 * PanoramaOptions.widest  # a narrower crop is widened, or it would be refused as a panorama


@dataclass
class Frame:
    """The crop, as a finger moves it."""

    region: Region
    _held: tuple[bool, ...] = (False,) * 4  # Each edge, in the order of a region.

    def grab(self, x: float, y: float, reach: tuple[float, float]) -> None:
        """Take hold of the edges that are in reach or, with none of them, of the whole frame."""
        left, top, right, bottom = self.region
        held = [False] * 4
        if left - reach[0] < x < right + reach[0] and top - reach[1] < y < bottom + reach[1]:
            for axis, at in enumerate((x, y)):
                distance, edge = min((abs(self.region[edge] - at), edge) for edge in (axis, axis + 2))
                held[edge] = distance < reach[axis]
        self._held = tuple(held) if any(held) else (True,) * 4

    def drag(self, across: float, down: float) -> None:
        left, right = _moved(self.region[::2], self._held[::2], across)
        top, bottom = _moved(self.region[1::2], self._held[1::2], down)
        self.region = left, top, right, bottom


def _moved(edges: tuple[float, ...], held: tuple[bool, ...], by: float) -> tuple[float, float]:
    start, end = edges
    if all(held):
        by = min(max(by, -start), 1 - end)
        return start + by, end + by
    if held[0]:
        return min(max(start + by, 0), end - CropOptions.least), end
    return start, max(min(end + by, 1), start + CropOptions.least) if held[1] else end


def searched_part(journal: Journal, sighting: Sighting) -> tuple[Photo, Region]:
    """The sighting's photo or its crop, and where exactly that lies."""
    if (crop := sighting.crop) is None:
        return as_photo(journal.photo_path(sighting.id)), WHOLE
    pixels = read_photo(journal.sharpest_path(sighting.id).read_bytes(), side=SHARP_SIDE).rgb
    height, width = pixels.shape[:2]
    shortest = max((crop[2] - crop[0]) * width, (crop[3] - crop[1]) * height) / CropOptions.longest
    left, right = _span(crop[::2], width, shortest)
    top, bottom = _span(crop[1::2], height, shortest)
    part = as_photo(pixels[top:bottom, left:right])
    return part, (left / width, top / height, right / width, bottom / height)


def _span(edges: tuple[float, ...], side: int, shortest: float) -> tuple[int, int]:
    length = min(math.ceil(max((edges[1] - edges[0]) * side, shortest)), side)
    start = min(max(round((sum(edges) * side - length) / 2), 0), side - length)
    return start, start + length


def within(crop: Region, region: Region) -> Region:
    """Where a region of the cropped part lies in the whole photo."""
    x, y, width, height = crop[0], crop[1], crop[2] - crop[0], crop[3] - crop[1]
    return x + region[0] * width, y + region[1] * height, x + region[2] * width, y + region[3] * height
