"""Where a city's photos were taken (viewpoints), and where its landmarks stand (sites)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.geo import EARTH_RADIUS_KM, Position

DISTRICT_METRES = 1100  # from a rounded position: the corner of its cell is up to 950 away, and a fix may be off
_DISTRICT_DEGREES = math.degrees(DISTRICT_METRES / 1000 / EARTH_RADIUS_KM)
_STRIP_KEY = np.float64(512)  # more than longitudes differ by; a key needs 64 bits


@dataclass(frozen=True, eq=False)
class Positions:
    """Ids come in any order. One that is left out has no known position."""

    photo_ids: Ints
    viewpoints: Floats  # (photo_ids, 2): lat and lon
    landmark_ids: Ints
    sites: Floats  # (landmark_ids, 2)

    @staticmethod
    def empty() -> "Positions":
        ids, points = np.empty(0, np.int64), np.empty((0, 2))
        return Positions(ids, points, ids, points)

    def viewpoints_of(self, photo_ids: Ints) -> Floats:
        return points_of(photo_ids, self.photo_ids, self.viewpoints)

    def sites_of(self, landmark_ids: Ints) -> Floats:
        return points_of(landmark_ids, self.landmark_ids, self.sites)


def points_of(wanted: Ints, ids: Ints, points: Floats) -> Floats:
    """(wanted, 2), NaN for an id that is not among `ids`."""
    if not len(ids):
        return np.full((len(wanted), 2), np.nan)
    order = np.argsort(ids, kind="stable")
    at = order[np.minimum(np.searchsorted(ids[order], wanted), len(ids) - 1)]
    return np.where((ids[at] == wanted)[:, None], points[at], np.nan)


class Strips(NamedTuple):
    """Photos' points in strips from south to north, each from west to east, so that a district is a few runs."""

    numbers: Ints
    keys: Floats  # rising; see `_strip_keys`
    lat: Floats
    lon: Floats

    @classmethod
    def of(cls, numbers: Ints, points: Floats) -> "Strips":
        order = np.argsort(keys := _strip_keys(points, _DISTRICT_DEGREES))  # NaN comes last
        return cls(numbers[order], keys[order], points[order, 0], points[order, 1])

    def near_to(self, position: Position) -> Ints:
        """The numbers of those in the district of a rounded position. Over so short a way, the earth is flat."""
        across, near = math.cos(math.radians(position.lat)), [np.empty(0, np.int64)]
        reach = min(_DISTRICT_DEGREES / max(across, 1e-9), 180)
        south, north = (math.floor((position.lat + side * _DISTRICT_DEGREES) / _DISTRICT_DEGREES) for side in (-1, 1))
        strips = np.arange(south, north + 1) * _STRIP_KEY
        for lon in (position.lon + turn for turn in (-360, 0, 360)):
            if (west := max(lon - reach, -180)) <= (east := min(lon + reach, 180)):
                starts, ends = self.keys.searchsorted(strips + west), self.keys.searchsorted(strips + east, "right")
                for run in map(slice, starts.tolist(), ends.tolist()):
                    squares = np.square((self.lon[run] - lon) * across) + np.square(self.lat[run] - position.lat)
                    near.append(self.numbers[run][squares <= _DISTRICT_DEGREES**2])
        return np.concatenate(near)


def in_strips(points: Floats) -> Ints:
    """An order of (n, 2) points in which those of any district stand close together, in two or three runs."""
    return np.argsort(_strip_keys(points, 2 * _DISTRICT_DEGREES), kind="stable")


def _strip_keys(points: Floats, degrees: float) -> Floats:
    keys: Floats = np.floor(points[:, 0] / degrees) * _STRIP_KEY + points[:, 1]
    return keys
