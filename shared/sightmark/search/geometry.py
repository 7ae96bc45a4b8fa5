"""Spatial verification (Philbin et al., 2007): which pairs of keypoints does one transform explain?

Each of the likeliest pairs proposes a scale and a shift. The proposals with most support are refined to affine
transforms, by iteratively reweighted least squares.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.kernels import Lanes, at_highest, each, inner, kernel, total

_PROPOSALS = 48  # the likeliest pairs: a true match has several right ones among them
_HYPOTHESES = 2  # proposals that are refined: the best supported may be a row of windows, shifted by one
_FITS = 3  # of each; every fit takes in pairs from farther out
_FAR = 1e6  # the misfit of a slot that holds no pair
# A plain number would turn compiled arithmetic to 64 bits.
_ZERO: Lanes = np.float32(0)
_ONE: Lanes = np.float32(1)
_TINY: Lanes = np.float32(1e-12)


class GeometryOptions(NamedTuple):
    """Lengths are fractions of the photo's long side. A signature's grid has 28 to 56 regions along it."""

    near: float = 0.031  # how far an inlier may lie off a proposal, beside the proposing pair: about a region
    growth: float = 0.17  # and more with the distance from that pair, since a scale is known to half an octave only
    zoom: float = 0.6  # how far its scale may differ from the proposal's, in octaves
    point_sigma: float = 0.02  # of an inlier about a refined transform: the grid, and what perspective adds
    zoom_sigma: float = 0.38  # likewise of its scale
    looseness: float = 1.5  # of the first fit, which rests on few pairs
    stiffness: float = 0.15  # holds a transform with few pairs close to a plain scaling
    uprightness: float = 9  # verticals stay vertical, so x is held this much more firmly from depending on v
    reach: float = 3  # a pair has weight up to this misfit beyond its gain; the weight then follows its evidence


class Pairs(NamedTuple):
    """Each (references, pairs), with a reference's likeliest pairs first."""

    x: Floats  # in the query
    y: Floats
    u: Floats  # in the reference
    v: Floats
    zoom: Floats  # how many octaves larger the query's keypoint is
    gain: Floats  # log(1 + the likelihood ratio); 0 for padding


@kernel
def fit_transforms(table: Pairs, counts: Ints, options: GeometryOptions) -> Floats:
    """Misfits (_HYPOTHESES, references, pairs): half of each pair's squared error, in sigmas."""
    weights, supports = np.zeros_like(table.x), np.zeros((len(counts), _PROPOSALS), np.float32)
    misfits = np.full((_HYPOTHESES, len(counts), table.x.shape[1]), _FAR, np.float32)
    for r in each(len(counts)):
        pairs = Pairs(table.x[r].T, table.y[r].T, table.u[r].T, table.v[r].T, table.zoom[r].T, table.gain[r].T)
        _propose(pairs, counts[r], options, supports[r].T)
        for hypothesis in range(_HYPOTHESES):
            _refine(pairs, counts[r], options, supports[r].T, weights[r].T, misfits[hypothesis, r].T)
    return misfits


@inner
def _propose(pairs: Pairs, count: Lanes, options: GeometryOptions, support: Floats) -> None:
    """Set each proposal's support: the gains of its inliers."""
    x, y, u, v, zoom, gain = pairs
    for k in range(min(np.max(count), _PROPOSALS)):
        scale, summed = np.exp2(zoom[k]), _ZERO
        for pair in each(count):
            moved = x[pair] - x[k], y[pair] - y[k], u[pair] - u[k], v[pair] - v[k], zoom[pair] - zoom[k]
            summed += total(gain[pair] * _is_inlier(moved, scale, options))
        support[k] = summed * (gain[k] > 0)


@inner
def _refine(
    pairs: Pairs, count: Lanes, options: GeometryOptions, support: Floats, weights: Floats, misfits: Floats
) -> None:
    """Refine the best proposal that is left."""
    x, y, u, v, zoom, gain = pairs
    x0, y0, zoom0 = at_highest(x, support), at_highest(y, support), at_highest(zoom, support)
    u0, v0, scale = at_highest(u, support), at_highest(v, support), np.exp2(zoom0)
    for pair in each(count):
        moved = x[pair] - x0, y[pair] - y0, u[pair] - u0, v[pair] - v0, zoom[pair] - zoom0
        weights[pair] = gain[pair] * _is_inlier(moved, scale, options)
    for step in range(_FITS):
        _refit(
            pairs, count, options.point_sigma * (options.looseness if step == 0 else _ONE), options, weights, misfits
        )
    for k in each(np.minimum(count, _PROPOSALS)):  # this proposal and its inliers would only find the same again
        support[k] *= ((x[k] != x0) | (y[k] != y0) | (u[k] != u0) | (v[k] != v0)) & (2 * weights[k] < gain[k])


@inner
def _is_inlier(moved: tuple[Lanes, ...], scale: Lanes, options: GeometryOptions) -> Lanes:
    """`moved` is a pair's x, y, u, v and zoom, less the proposal's."""
    dx, dy, du, dv, dz = moved
    ex, ey = dx - scale * du, dy - scale * dv
    apart, error = dx * dx + dy * dy, ex * ex + ey * ey
    close = error < options.near * options.near + options.growth * options.growth * apart
    distinct = (apart > _ZERO) | (error == _ZERO)  # another partner for the proposing keypoint is no support
    return close & distinct & (np.abs(dz) < options.zoom)


@inner
def _refit(
    pairs: Pairs, count: Lanes, sigma: float, options: GeometryOptions, weights: Floats, misfits: Floats
) -> None:
    """Fit an affine transform to the weighted pairs, and weigh them anew by Tukey's biweight."""
    x, y, u, v, zooms, gains = pairs
    weight = x0 = y0 = u0 = v0 = zoom = _TINY
    for pair in each(count):
        w = weights[pair]
        weight, x0, y0 = weight + total(w), x0 + total(w * x[pair]), y0 + total(w * y[pair])
        zoom, u0, v0 = zoom + total(w * zooms[pair]), u0 + total(w * u[pair]), v0 + total(w * v[pair])
    x0, y0, u0, v0, zoom = x0 / weight, y0 / weight, u0 / weight, v0 / weight, zoom / weight
    uu = uv = vv = xu = xv = yu = yv = _ZERO
    for pair in each(count):
        dx, dy, du, dv = x[pair] - x0, y[pair] - y0, u[pair] - u0, v[pair] - v0
        wu, wv = weights[pair] * du, weights[pair] * dv
        uu, uv, vv = uu + total(wu * du), uv + total(wu * dv), vv + total(wv * dv)
        xu, xv, yu, yv = xu + total(wu * dx), xv + total(wv * dx), yu + total(wu * dy), yv + total(wv * dy)

    scale = np.exp2(zoom)
    prior = options.stiffness / (scale * scale)
    a, b = _solve(uu + prior, uv, vv + options.uprightness * prior, xu + prior * scale, xv)
    c, d = _solve(uu + prior, uv, vv + prior, yu, yv + prior * scale)
    by_point, by_zoom = np.float32(0.5 / sigma**2), np.float32(0.5 / options.zoom_sigma**2)
    for pair in each(count):
        du, dv, dz = u[pair] - u0, v[pair] - v0, zooms[pair] - zoom
        ex, ey = x[pair] - x0 - a * du - b * dv, y[pair] - y0 - c * du - d * dv
        misfits[pair] = by_point * (ex * ex + ey * ey) + by_zoom * dz * dz
    for pair in each(count):
        closeness = np.maximum(_ONE - misfits[pair] / (gains[pair] + options.reach), _ZERO)
        weights[pair] = gains[pair] * closeness * closeness


@inner
def _solve(first: Lanes, shared: Lanes, second: Lanes, left: Lanes, right: Lanes) -> tuple[Lanes, Lanes]:
    """A symmetric system of two equations."""
    determinant = first * second - shared * shared
    return (left * second - right * shared) / determinant, (right * first - left * shared) / determinant
