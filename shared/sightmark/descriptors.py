"""SIFT's descriptor, upright: 4 x 4 histograms of 8 gradient directions (Lowe, 2004, section 6), as RootSIFT."""

from functools import cache

import cv2
import numpy as np

from sightmark.arrays import Array, Floats
from sightmark.scale_space import SIGMA, STEPS, Octaves

LENGTH = 128
REACH = 7.5  # half the patch's side, in sigmas
_CELLS = 4
_DIRECTIONS = 8
_SAMPLES = 20  # along the patch's side
_BLUR = 0.8  # of the level that a patch is cut from, in samples


def describe(octaves: Octaves, points: Floats, sigmas: Floats) -> Floats:
    """(n, LENGTH) of unit length."""
    if not len(points):
        return np.empty((0, LENGTH), np.float32)
    patches = _patches(octaves, points, sigmas)
    across = (patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2]).reshape(len(points), -1)
    down = (patches[:, 2:, 1:-1] - patches[:, :-2, 1:-1]).reshape(len(points), -1)
    strength, angle = cv2.cartToPolar(across, down)
    angle *= _DIRECTIONS / (2 * np.pi)
    histograms = []
    for direction in range(_DIRECTIONS):
        distance = np.abs(angle - direction) if direction else np.minimum(angle, _DIRECTIONS - angle)
        histograms.append((np.maximum(1 - distance, 0) * strength) @ _pooling())
    descriptors = np.concatenate(histograms, axis=1)
    roots: Floats = np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-9))
    return roots


def _patches(octaves: Octaves, points: Floats, sigmas: Floats) -> Array:
    """(n, side, side) grey levels round each point, with a margin of one sample for the gradients."""
    side = _SAMPLES + 2
    spacing = sigmas * np.float32(2 * REACH / _SAMPLES)
    levels = np.clip(np.round(STEPS * np.log2(spacing * _BLUR / SIGMA)), 0, len(octaves) * STEPS - 1).astype(int)
    down, across = (np.indices((side, side), np.float32) - (side - 1) / 2).reshape(2, -1)
    patches = np.empty((len(points), side * side), np.float32)
    for level in np.unique(levels).tolist():
        octave, step = divmod(level, STEPS)
        chosen = levels == level
        x, y, apart = (values[chosen, None] / 2**octave for values in (*points.T, spacing))
        patches[chosen] = cv2.remap(
            octaves[octave][step], x + apart * across, y + apart * down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
    return patches.reshape(-1, side, side)


@cache
def _pooling() -> Floats:
    """(samples, cells): each sample's share in each cell, under a Gaussian window."""
    place = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * (_CELLS + 1) - 1
    share = np.maximum(0, 1 - np.abs(place[:, None] - np.arange(_CELLS)))
    share *= np.exp(-2 * ((place[:, None] - (_CELLS - 1) / 2) / _CELLS) ** 2)
    return np.kron(share, share).astype(np.float32)
