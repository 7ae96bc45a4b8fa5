"""The geometric check: how well can one transform carry a reference's keypoints onto the query's?

Each pair of keypoints proposes a scale and a shift. The proposals with most support are refined to affine transforms.
A pair then counts for the log of its likelihood ratio, which falls with its distance from where it should lie.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.signature_limits import MAX_KEYPOINTS
from sightmark_server.compiled import compiled
from sightmark_server.ranking.correspondences import MAX_PAIRS, RATIO, ZOOM, Probe, U, V, X, Y, pair_up

_PROPOSALS = 64
_REFINED = 2
_FITS = 3

Number = float | np.float32


class Tolerances(NamedTuple):
    """Lengths are fractions of the photo's long side."""

    near: float = 0.031  # of a proposal, at its own pair
    growth: float = 0.17  # and more with the distance from it, since a scale is known to half an octave only
    zoom: float = 0.6  # of a proposal, in octaves
    place_spread: float = 0.02  # of a pair about a refined transform
    zoom_spread: float = 0.38
    stiffness: float = 0.15  # holds a transform with few pairs close to a plain scaling


class Checked(NamedTuple):
    """For r references and a query of n keypoints."""

    evidence: Floats  # (r, n) what each of the query's keypoints counts for; 0 where it has no partner
    partners: Ints  # (r, n) the reference's keypoint, where there is evidence
    offered: Floats  # (r,) what all pairs would count for if all lay right: chance does better where more is offered


@compiled
def check_records(probe: Probe, data: Array, starts: Ints, ends: Ints, tolerances: Tolerances, out: Checked) -> None:
    pairs, numbers = np.empty((6, MAX_PAIRS), np.float32), np.empty((2, MAX_PAIRS), np.int32)
    gains, support = np.empty(MAX_PAIRS, np.float32), np.empty(MAX_PAIRS, np.float32)
    fit, strongest = np.empty(MAX_PAIRS, np.float32), np.full((2, 2 * MAX_KEYPOINTS), -1, np.int32)
    for reference in range(len(starts)):
        count = pair_up(probe, data[starts[reference] : ends[reference]], pairs, numbers)
        for pair in range(count):
            gains[pair] = np.log(1 + pairs[RATIO, pair])
            out.offered[reference] += gains[pair]
        _weigh_proposals(pairs, gains[:count], tolerances, fit, support)
        best = 0.0
        for _ in range(_REFINED):
            proposal = 0
            for pair in range(count):
                proposal = pair if support[pair] > support[proposal] else proposal
            if count == 0 or support[proposal] <= 0:
                break
            _supporters(pairs, gains[:count], proposal, tolerances, fit)
            support[proposal] = 0
            for step in range(_FITS):
                _refit(pairs, fit[:count], tolerances, 1.5 if step == 0 else 1.0)
            for pair in range(count):
                if fit[pair] > 0.5 * gains[pair]:  # it would only propose the same again
                    support[pair] = 0
            total = _one_to_one(numbers, fit[:count], strongest)
            if total > best:
                best = total
                for keypoint in range(out.evidence.shape[1]):
                    out.evidence[reference, keypoint] = 0
                for pair in range(count):
                    if fit[pair] > 0:
                        out.evidence[reference, numbers[0, pair]] = fit[pair]
                        out.partners[reference, numbers[0, pair]] = numbers[1, pair]


@compiled
def _weigh_proposals(pairs: Floats, gains: Floats, tolerances: Tolerances, fit: Floats, support: Floats) -> None:
    """Only the likeliest pairs propose."""
    least, proposals = 0.0, len(gains)
    while proposals > _PROPOSALS:
        least, proposals = least + 0.25, 0
        for pair in range(len(gains)):
            proposals += gains[pair] > least
    least, proposals = least - 0.25, 0
    for pair in range(len(gains)):
        support[pair] = 0
        if gains[pair] > least and proposals < 2 * _PROPOSALS:
            support[pair] = _supporters(pairs, gains, pair, tolerances, fit)
            proposals += 1


@compiled
def _supporters(pairs: Floats, gains: Floats, proposal: int, tolerances: Tolerances, fit: Floats) -> float:
    """Set `fit` to the gain of each pair that agrees with the proposal, and return the sum."""
    x0, y0, u0, v0, zoom = (
        pairs[X, proposal],
        pairs[Y, proposal],
        pairs[U, proposal],
        pairs[V, proposal],
        pairs[ZOOM, proposal],
    )
    scale, total = np.float32(2.0**zoom), np.float32(0)
    near, growth, slack = np.float32(tolerances.near**2), np.float32(tolerances.growth**2), np.float32(tolerances.zoom)
    for pair in range(len(gains)):
        dx, dy = pairs[X, pair] - x0, pairs[Y, pair] - y0
        ex, ey = dx - scale * (pairs[U, pair] - u0), dy - scale * (pairs[V, pair] - v0)
        apart = dx * dx + dy * dy
        agrees = (ex * ex + ey * ey < near + growth * apart) & (abs(pairs[ZOOM, pair] - zoom) < slack) & (apart > 0)
        fit[pair] = gains[pair] if agrees else np.float32(0)
        total += fit[pair]
    fit[proposal] = gains[proposal]
    return float(total + gains[proposal])


@compiled
def _refit(pairs: Floats, fit: Floats, tolerances: Tolerances, looseness: float) -> None:
    """Fit an affine transform to the pairs by least squares, weighted by `fit`, and set `fit` anew from it."""
    x, y, u, v, zooms = pairs[X], pairs[Y], pairs[U], pairs[V], pairs[ZOOM]
    weight = x0 = y0 = u0 = v0 = zoom = np.float32(1e-12)
    for pair in range(len(fit)):
        w = fit[pair]
        weight, zoom = weight + w, zoom + w * zooms[pair]
        x0, y0, u0, v0 = x0 + w * x[pair], y0 + w * y[pair], u0 + w * u[pair], v0 + w * v[pair]
    x0, y0, u0, v0, zoom = x0 / weight, y0 / weight, u0 / weight, v0 / weight, zoom / weight
    uu = uv = vv = xu = xv = yu = yv = np.float32(0)
    for pair in range(len(fit)):
        w, dx, dy, du, dv = fit[pair], x[pair] - x0, y[pair] - y0, u[pair] - u0, v[pair] - v0
        uu, uv, vv = uu + w * du * du, uv + w * du * dv, vv + w * dv * dv
        xu, xv, yu, yv = xu + w * dx * du, xv + w * dx * dv, yu + w * dy * du, yv + w * dy * dv

    scale = 2.0**zoom
    prior = tolerances.stiffness / scale**2
    # Verticals stay vertical from one viewpoint to another, so x is held much more firmly from depending on v.
    a, b = _solve(uu + prior, uv, vv + 9 * prior, xu + prior * scale, xv)
    c, d = _solve(uu + prior, uv, vv + prior, yu, yv + prior * scale)
    by_place = np.float32(0.5 / (looseness * tolerances.place_spread) ** 2)
    by_zoom = np.float32(0.5 / tolerances.zoom_spread**2)
    for pair in range(len(fit)):
        du, dv, dz = u[pair] - u0, v[pair] - v0, zooms[pair] - zoom
        ex, ey = x[pair] - x0 - a * du - b * dv, y[pair] - y0 - c * du - d * dv
        fit[pair] = by_place * (ex * ex + ey * ey) + by_zoom * dz * dz
    for pair in range(len(fit)):
        fit[pair] = np.log(1 + pairs[RATIO, pair] * np.exp(-fit[pair])) if fit[pair] < 7 else 0


@compiled
def _solve(first: Number, shared: Number, second: Number, left: Number, right: Number) -> tuple[np.float32, np.float32]:
    """A symmetric system of two equations."""
    determinant = first * second - shared * shared
    return (
        np.float32((left * second - right * shared) / determinant),
        np.float32((right * first - left * shared) / determinant),
    )


@compiled
def _one_to_one(numbers: Ints, fit: Floats, strongest: Ints) -> float:
    """Keep the pairs that are the best of both their keypoints, and return their sum. `strongest` stays all -1."""
    for pair in range(len(fit)):
        if fit[pair] > 0:
            for end in range(2):
                rival = strongest[end, numbers[end, pair]]
                if rival < 0 or fit[pair] > fit[rival]:
                    strongest[end, numbers[end, pair]] = pair
    total = 0.0
    for pair in range(len(fit)):
        if strongest[0, numbers[0, pair]] != pair or strongest[1, numbers[1, pair]] != pair:
            fit[pair] = 0
        total += fit[pair]
    for pair in range(len(fit)):
        strongest[0, numbers[0, pair]] = strongest[1, numbers[1, pair]] = -1
    return total
