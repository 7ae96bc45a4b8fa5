"""SIFT's descriptor, upright: 4 x 4 histograms of 8 gradient directions (Lowe, 2004, section 6), as RootSIFT."""

from collections.abc import Callable, Iterator
from functools import cache

import cv2
import numpy as np

from sightmark.arrays import Array, Floats
from sightmark.features.products import times
from sightmark.features.scale_space import DetectorOptions, Octaves

LENGTH = 128
_CELLS = 4
_DIRECTIONS = 8
_BATCH = 128  # patches that fit the processor's cache


class DescriptorOptions:
    """docs/signature.md specifies these, since every vocabulary depends on them."""

    reach = 7.5  # half the patch's side, in sigmas: Lowe's cells of 3, and half a cell that shares in the outer ones
    samples = 20  # along the patch's side: Lowe's four to a cell
    blur = 0.8  # of the level that a patch is cut from, in samples, so that sampling does not alias
    window = 2  # the sigma of the Gaussian that weighs samples, in cells: Lowe's half of the descriptor's width
    angles = 240  # steps of a full turn, so that an angle fits a byte and each direction falls on a step


def describe(octaves: Octaves, points: Floats, sigmas: Floats) -> Floats:
    """(n, LENGTH) of unit length."""
    if not len(points):
        return np.empty((0, LENGTH), np.float32)
    patches, pooled = _patches(octaves, points, sigmas), times(_pooling())
    batches = (patches[at : at + _BATCH] for at in range(0, len(points), _BATCH))
    descriptors = np.concatenate([_histograms(batch, pooled) for batch in batches])
    roots: Floats = np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-9))
    return roots


def _histograms(patches: Array, pooled: Callable[[Floats], Floats]) -> Floats:
    across = (patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2]).reshape(len(patches), -1)
    down = (patches[:, 2:, 1:-1] - patches[:, :-2, 1:-1]).reshape(len(patches), -1)
    strength, angle = cv2.cartToPolar(across, down)
    steps = cv2.convertScaleAbs(angle, alpha=DescriptorOptions.angles / (2 * np.pi))
    by_direction: Iterator[Array] = (cv2.multiply(cv2.LUT(steps, share), strength) for share in _shares())
    return np.concatenate([pooled(each) for each in by_direction], axis=1)


def _patches(octaves: Octaves, points: Floats, sigmas: Floats) -> Array:
    """(n, side, side) grey levels round each point, with a margin of one sample for the gradients."""
    options, steps = DescriptorOptions, DetectorOptions.steps
    side = options.samples + 2
    spacing = sigmas * np.float32(2 * options.reach / options.samples)
    levels = np.round(steps * np.log2(spacing * options.blur / DetectorOptions.sigma))
    levels = np.clip(levels, 0, len(octaves) * steps - 1).astype(int)
    down, across = (np.indices((side, side), np.float32) - (side - 1) / 2).reshape(2, -1)
    patches = np.empty((len(points), side * side), np.float32)
    for level in np.flatnonzero(np.bincount(levels)).tolist():
        octave, step = divmod(level, steps)
        chosen = levels == level
        x, y, apart = (values[chosen, None] / 2**octave for values in (*points.T, spacing))
        patches[chosen] = cv2.remap(
            octaves[octave][step], x + apart * across, y + apart * down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
    return patches.reshape(-1, side, side)


@cache
def _pooling() -> Floats:
    """(samples, cells): each sample's share in each cell, under a Gaussian window."""
    centre = (np.arange(DescriptorOptions.samples) + 0.5) / DescriptorOptions.samples * (_CELLS + 1) - 1
    share = np.maximum(0, 1 - np.abs(centre[:, None] - np.arange(_CELLS)))
    share *= np.exp(-(((centre[:, None] - (_CELLS - 1) / 2) / DescriptorOptions.window) ** 2) / 2)
    return np.kron(share, share).astype(np.float32)


@cache
def _shares() -> Floats:
    """(directions, 256): each angle's share in each direction."""
    apart = (np.arange(256) * _DIRECTIONS / DescriptorOptions.angles - np.arange(_DIRECTIONS)[:, None]) % _DIRECTIONS
    shares: Floats = np.maximum(0, 1 - np.minimum(apart, _DIRECTIONS - apart)).astype(np.float32)
    return shares
