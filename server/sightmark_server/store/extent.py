"""Where a landmark stands, from its photos, and what a city covers, from its landmarks.

Some positions are far off: a stale fix, where the photo was edited, or a slip in typing. They move nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import median_low

import numpy as np

from sightmark.arrays import Floats
from sightmark.geo import EARTH_RADIUS_KM, Position

RADIUS_KM = 15.0
MARGIN_KM = 1.0  # a phone rounds its position to about a kilometre
AGREEMENT_KM = 2.0  # photos of one landmark are taken this close to one another
REACH_KM = 30.0  # how far out the word of a single photo is taken
WITNESSED_REACH_KM = 100.0  # and that of several which agree, or of the operator
FAR_KM = 50.0  # a landmark farther from the centre may well have a wrong sign, or its coordinates swapped
SPREAD = 3.0  # in a wide region, anything within this many times the usual distance from the centre belongs to it
SAMPLE = 256  # positions that are compared pairwise
DECIMALS = 3  # of a derived position: about 100 m, which does not tell where a photographer stood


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


def extent_of(
    sites: Sequence[Site], *, centre: Position | None, before: Position | None = None
) -> tuple[Position | None, float]:
    """A city's centre, unless one is given, and its radius. `before` is where its centre has been so far."""
    if not sites:
        return centre, RADIUS_KM
    anchor = centre or _medoid(sites[:: -(-len(sites) // SAMPLE)], before)
    sites = [site for site in sites if not (site.given and correction_of(site.position, anchor, RADIUS_KM))]
    if not sites:
        return centre, RADIUS_KM
    points = _points([site.position for site in sites])
    distances = _km(points, _points([anchor]))[:, 0]
    # Around a given centre every photo may be a stray, and then their usual distance means nothing.
    credible = [km for km, site in zip(distances, sites, strict=True) if site.given or km <= WITNESSED_REACH_KM]
    usual = median_low(credible) if len(credible) > 2 else 0.0
    reach = [WITNESSED_REACH_KM if site.given or site.witnesses > 1 else REACH_KM for site in sites]
    belonging = points[distances <= np.maximum(reach, SPREAD * usual)]
    centre = centre or _middle(belonging)
    farthest = _km(belonging, _points([centre])).max(initial=0)
    return centre, max(RADIUS_KM, round(float(farthest) + MARGIN_KM, 1))


def correction_of(typed: Position, centre: Position, radius_km: float) -> tuple[str, Position] | None:
    """The slip that would explain a position far outside a city, and the position without it."""
    if (km := typed.km_to(centre)) <= max(FAR_KM, radius_km):
        return None
    readings = [
        (slip, Position(north * lat, east * lon))
        for slip, lat, lon in (
            ("a sign seems wrong", typed.lat, typed.lon),
            ("latitude and longitude seem swapped", typed.lon, typed.lat),
        )
        if abs(lat) <= 90
        for north, east in product((1, -1), repeat=2)
    ]
    slip, meant = min(readings, key=lambda reading: reading[1].km_to(centre))
    return (slip, meant) if meant.km_to(centre) <= min(max(WITNESSED_REACH_KM, radius_km), km / SPREAD) else None


def coarse(position: Position) -> Position:
    return Position(round(position.lat, DECIMALS), round(position.lon, DECIMALS))


def _medoid(sites: Sequence[Site], before: Position | None) -> Position:
    """Each landmark has one vote. How well they are attested only breaks a tie."""

    def credit(site: Site) -> float:
        if not site.given:
            return min(site.witnesses, 3)
        return 0.5 if before and site.position.km_to(before) > WITNESSED_REACH_KM else 4

    points = _points([site.position for site in sites])
    weights = np.array([1 + credit(site) / 10 for site in sites])
    return sites[int((_km(points, points) @ weights).round(3).argmin())].position


def _points(positions: Sequence[Position]) -> Floats:
    """(n, 3) on the unit sphere, where the antimeridian is like any other meridian."""
    lat, lon = np.radians([(position.lat, position.lon) for position in positions]).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)


def _km(points: Floats, others: Floats) -> Floats:
    return np.asarray(EARTH_RADIUS_KM * np.arccos(np.clip(points @ others.T, -1, 1)))


def _middle(points: Floats) -> Position:
    x, y, z = np.median(points, axis=0)
    lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    return coarse(Position(float(lat), float(lon)))
