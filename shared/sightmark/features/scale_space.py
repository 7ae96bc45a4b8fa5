"""SIFT's detector: extrema of the difference of Gaussians (Lowe, 2004, sections 3 and 4).

OpenCV's own SIFT always doubles the photo and finds an orientation for every keypoint. Upright features at 640 px
need neither, and leaving both out is several times faster.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from sightmark.arrays import Array, Floats, Pixels

Octaves = list[list[Array]]
_CUBE = np.indices((3, 3, 3)).reshape(3, -1).T - 1


class DetectorOptions:
    """Lengths are in an octave's pixels. docs/signature.md specifies these, since stored keypoints depend on them."""

    sigma = 1.1  # the blur of an octave's first level; under Lowe's 1.6, as the photo is not doubled
    camera_sigma = 0.5  # the blur that a photo comes with, as Lowe assumes
    steps = 3  # levels from one octave to the next; Lowe's most repeatable
    blur_reach = 2.7  # in sigmas; a Gaussian has under 1% of its weight beyond
    min_side = 12  # of an octave; a smaller one is nearly all border
    min_contrast = 0.8  # in grey levels; a quarter of Lowe's, since ranking drops the weak ones where there are enough
    max_elongation = 12  # of the principal curvatures; past it, a peak lies on an edge and slides along it
    max_shift = 0.7  # of a peak from its pixel; where Lowe would fit again at the next pixel, this stops short


@dataclass(frozen=True, eq=False)
class Blobs:
    points: Floats  # (n, 2) in pixels
    sigmas: Floats  # (n,) in pixels
    contrasts: Floats  # (n,)
    roundness: Floats  # (n,) 1 for a disc, towards 0 for an edge
    sharpness: Floats  # (n,) how much the contrast falls at the scales next to the blob's own, as a share


def blur_octaves(gray: Pixels) -> Octaves:
    """Ever more blurred copies of the photo, halved in size with each octave."""
    sigma, steps, octaves = DetectorOptions.sigma, DetectorOptions.steps, []
    base: Array = _blurred(gray.astype(np.float32), math.sqrt(sigma**2 - DetectorOptions.camera_sigma**2))
    while min(base.shape) >= DetectorOptions.min_side:
        levels = [base]
        for step in range(steps + 2):
            levels.append(_blurred(levels[-1], sigma * 2 ** (step / steps) * math.sqrt(4 ** (1 / steps) - 1)))
        octaves.append(levels)
        base = np.ascontiguousarray(levels[steps][::2, ::2])
    return octaves


def find_blobs(octaves: Octaves) -> Blobs:
    """Each extremum is located by a parabola through its neighbours."""
    options, found = DetectorOptions, [_extrema(levels) for levels in octaves]
    zoom = np.repeat(2.0 ** np.arange(len(found)), [each.shape[1] for each in found])
    extrema = np.concatenate([np.empty((3 + len(_CUBE), 0), np.float32), *found], axis=1)
    (step, y, x), (below, level, above) = extrema[:3], extrema[3:].reshape(3, 3, 3, -1)
    (up, value, down), (left, _, right) = level[:, 1], level[1]
    dx, dy, dxx, dyy = (right - left) / 2, (down - up) / 2, left + right - 2 * value, up + down - 2 * value
    dxy = (level[2, 2] + level[0, 0] - level[2, 0] - level[0, 2]) / 4
    determinant = np.maximum(dxx * dyy - dxy**2, 1e-12)
    roundness = 4 * determinant / ((dxx + dyy) ** 2 + 1e-6)
    fall = np.maximum(2 * value - below[1, 1] - above[1, 1], 1e-6)
    shifts = np.array([dxy * dy - dyy * dx, dxy * dx - dxx * dy]) / determinant
    points = (np.array([x, y]) + np.clip(shifts, -options.max_shift, options.max_shift)) * zoom
    offset = np.clip((above[1, 1] - below[1, 1]) / (2 * fall), -0.5, 0.5)
    sigmas = options.sigma * 2 ** ((step + offset) / options.steps) * zoom
    kept = roundness > 4 * options.max_elongation / (options.max_elongation + 1) ** 2
    columns = np.array([*points, sigmas, value, roundness, fall / value], np.float32).compress(kept, axis=1)
    return Blobs(columns[:2].T, *columns[2:])


def _blurred(image: Array, sigma: float) -> Array:
    side = 2 * math.ceil(DetectorOptions.blur_reach * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def _extrema(levels: list[Array]) -> Floats:
    """(3 + 27, n): the step, y and x of each maximum of contrast, then the contrasts in the cube round it."""
    height, width = levels[0].shape
    contrast, area = np.empty((len(levels) - 1, height, width), np.float32), height * width
    for level, (sharper, softer) in zip(contrast, pairwise(levels), strict=True):
        cv2.absdiff(sharper, softer, level)
    flat, peaks = contrast.ravel(), []
    for step, level in enumerate(contrast[1:-1], 1):
        peak = (level >= cv2.dilate(level, np.ones((3, 3), np.uint8))) & (level > DetectorOptions.min_contrast)
        peak[:2] = peak[-2:] = peak[:, :2] = peak[:, -2:] = False
        peaks.append(step * area + np.flatnonzero(peak))
    at = np.concatenate(peaks)
    at = at[flat[at] >= np.maximum(flat[at - area], flat[at + area])]  # which most fail, and so need no cube
    cubes = flat.take(at + (_CUBE @ (area, width, 1))[:, None])
    highest = cubes[len(_CUBE) // 2] >= cubes.max(axis=0)
    return np.vstack([np.unravel_index(at[highest], contrast.shape), cubes.compress(highest, axis=1)], dtype=np.float32)
