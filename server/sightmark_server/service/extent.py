"""Where a landmark stands, from its photos, and what a city covers, from its landmarks.

Some EXIF positions are far off: a stale fix, or the place where the photo was edited. They must move nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from sightmark.arrays import Floats
from sightmark.geo import EARTH_RADIUS_KM, Position

RADIUS_KM = 15.0
MARGIN_KM = 1.0  # a phone rounds its position to about a kilometre
AGREEMENT_KM = 2.0  # photos of one landmark are taken this close to one another
REACH_KM = 30.0  # how far out the word of a single photo is taken
WITNESSED_REACH_KM = 100.0  # and that of several which agree
SPREAD = 3.0  # in a wide region, anything within this many times the usual distance from the centre belongs to it
SAMPLE = 256  # positions that are compared pairwise


@dataclass(frozen=True)
class Site:
    position: Position
    witnesses: int = 0  # photos that agree on it; 0 if as many say otherwise
    given: bool = False  # by the operator


def site_of(positions: Sequence[Position], *, near: Position | None) -> Site:
    """The middle of the largest group of positions that agree. `near` decides between groups of one size."""
    points = _points(positions)
    agree = _km(points, points) <= AGREEMENT_KM
    votes = agree.sum(axis=1)
    leaders = np.flatnonzero(votes == votes.max())
    leader = leaders[_km(points[leaders], _points([near])).argmin() if near else 0]
    undisputed = agree[leaders][:, agree[leader]].any(axis=1).all()
    return Site(_middle(points[agree[leader]]), int(votes[leader]) if undisputed else 0)


def extent_of(sites: Sequence[Site], *, centre: Position | None) -> tuple[Position | None, float]:
    """A city's centre, unless one is given, and its radius."""
    if not sites:
        return centre, RADIUS_KM
    points = _points([site.position for site in sites])
    anchor = centre or _medoid(sites[:: -(-len(sites) // SAMPLE)])
    distances = _km(points, _points([anchor]))[:, 0]
    # Around a given centre every landmark may be a stray, and then their usual distance means nothing.
    usual = median_low([km for km in distances if km <= WITNESSED_REACH_KM] or [0.0])
    reach = [np.inf if site.given else WITNESSED_REACH_KM if site.witnesses > 1 else REACH_KM for site in sites]
    belonging = points[distances <= np.maximum(reach, SPREAD * usual if len(sites) > 2 else 0)]
    centre = centre or _middle(belonging)
    farthest = _km(belonging, _points([centre])).max(initial=0)
    return centre, max(RADIUS_KM, round(float(farthest) + MARGIN_KM, 1))


def _medoid(sites: Sequence[Site]) -> Position:
    points = _points([site.position for site in sites])
    weights = np.array([4 if site.given else min(site.witnesses, 3) + 0.25 for site in sites])
    return sites[int((_km(points, points) @ weights).argmin())].position


def _points(positions: Sequence[Position]) -> Floats:
    """(n, 3) on the unit sphere, where the antimeridian is like any other place."""
    lat, lon = np.radians([(position.lat, position.lon) for position in positions]).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)


def _km(points: Floats, others: Floats) -> Floats:
    return np.asarray(EARTH_RADIUS_KM * np.arccos(np.clip(points @ others.T, -1, 1)))


def _middle(points: Floats) -> Position:
    x, y, z = np.median(points, axis=0)
    lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    return Position(round(float(lat), 6), round(float(lon), 6))
