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
    found = [np.empty((6, 0), np.float32)]
    for octave, levels in enumerate(octaves):
        contrast = [cv2.absdiff(sharper, softer) for sharper, softer in pairwise(levels)]
        peaks = [cv2.dilate(level, np.ones((3, 3), np.uint8)) for level in contrast]
        for step in range(1, DetectorOptions.steps + 1):
            x, y, offset, *rest = _extrema(contrast[step - 1 : step + 2], peaks[step - 1 : step + 2])
            sigmas = DetectorOptions.sigma * 2 ** ((step + offset) / DetectorOptions.steps)
            found.append(np.array([x * 2**octave, y * 2**octave, sigmas * 2**octave, *rest], np.float32))
    columns = np.concatenate(found, axis=1)
    return Blobs(columns[:2].T, *columns[2:])


def _blurred(image: Array, sigma: float) -> Array:
    side = 2 * math.ceil(DetectorOptions.blur_reach * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def _extrema(contrast: list[Array], peaks: list[Array]) -> list[Array]:
    """The middle level's maxima over their 26 neighbours, located by a parabola through them."""
    options, (height, width) = DetectorOptions, contrast[1].shape
    below, level, above = (image.ravel() for image in contrast)
    at = np.flatnonzero((level >= peaks[1].ravel()) & (level > options.min_contrast))
    y, x = np.divmod(at, width)
    inside = (x > 1) & (y > 1) & (x < width - 2) & (y < height - 2)
    at = at[inside & (level[at] >= peaks[0].ravel()[at]) & (level[at] >= peaks[2].ravel()[at])]

    value, left, right, up, down = (level[at + shift] for shift in (0, -1, 1, -width, width))
    dx, dy, dxx, dyy = (right - left) / 2, (down - up) / 2, left + right - 2 * value, up + down - 2 * value
    dxy = (level[at + width + 1] + level[at - width - 1] - level[at + width - 1] - level[at - width + 1]) / 4
    determinant = np.maximum(dxx * dyy - dxy**2, 1e-12)
    roundness = 4 * determinant / ((dxx + dyy) ** 2 + 1e-6)
    fall = np.maximum(2 * value - below[at] - above[at], 1e-6)
    columns = [
        at % width + np.clip((dxy * dy - dyy * dx) / determinant, -options.max_shift, options.max_shift),
        at // width + np.clip((dxy * dx - dxx * dy) / determinant, -options.max_shift, options.max_shift),
        np.clip((above[at] - below[at]) / (2 * fall), -0.5, 0.5),
        value,
        roundness,
        fall / value,
    ]
    kept = roundness > 4 * options.max_elongation / (options.max_elongation + 1) ** 2
    return [column[kept] for column in columns]
