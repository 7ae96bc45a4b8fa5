"""Where a city's photos were taken (viewpoints), and where its landmarks stand (sites)."""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.geo import EARTH_RADIUS_KM, Position

DISTRICT_METRES = 1100  # from a rounded position: the corner of its cell is up to 950 away, and a fix may be off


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


def near_to(position: Position, points: Floats) -> Ints:
    """Which of (n, 2) points lie in the district of a rounded position."""
    degrees = np.degrees(DISTRICT_METRES / 1000 / EARTH_RADIUS_KM)
    level = np.flatnonzero(np.abs(points[:, 0] - position.lat) <= degrees)  # spares most of the trigonometry
    near: Ints = level[position.metres_to(points[level]) <= DISTRICT_METRES]
    return near
