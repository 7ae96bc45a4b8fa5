"""Where a city's photos were taken (viewpoints), and where its landmarks stand (sites)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.geo import EARTH_RADIUS_KM, Position

DISTRICT_METRES = 1100  # from a rounded position: the corner of its cell is up to 950 away, and a fix may be off
_DISTRICT_DEGREES = math.degrees(DISTRICT_METRES / 1000 / EARTH_RADIUS_KM)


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


class ByLatitude(NamedTuple):
    """Photos' points from south to north, so that those of a district lie in one band."""

    numbers: Ints
    lat: Floats
    lon: Floats

    @classmethod
    def of(cls, numbers: Ints, points: Floats) -> "ByLatitude":
        order = np.argsort(points[:, 0])  # NaN comes last
        return cls(numbers[order], points[order, 0], points[order, 1])

    def near_to(self, position: Position) -> Ints:
        """The numbers of those in the district of a rounded position. Over so short a way, the earth is flat."""
        start, end = np.searchsorted(self.lat, [position.lat - _DISTRICT_DEGREES, position.lat + _DISTRICT_DEGREES])
        across, east = math.cos(math.radians(position.lat)), np.abs(self.lon[start:end] - position.lon)
        reach = _DISTRICT_DEGREES / max(across, 1e-9)
        boxed = np.flatnonzero((east <= reach) | (east >= 360 - reach))
        degrees = np.hypot(np.minimum(east[boxed], 360 - east[boxed]) * across, self.lat[start + boxed] - position.lat)
        near: Ints = self.numbers[start + boxed[degrees <= _DISTRICT_DEGREES]]
        return near


def in_strips(points: Floats) -> Ints:
    """An order of (n, 2) points in which those of any district stand close together, in two or three runs."""
    return np.lexsort((points[:, 1], np.floor(points[:, 0] / (2 * _DISTRICT_DEGREES))))
