"""SIFT's descriptor, upright: 4 x 4 histograms of 8 gradient directions (Lowe, 2004, section 6), as RootSIFT."""

from functools import cache

import cv2
import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.features.products import Product
from sightmark.features.scale_space import DetectorOptions, Octaves

LENGTH = 128
_CELLS = 4
_DIRECTIONS = 8
_BATCH = 256  # patches at a time, which bounds the memory


class DescriptorOptions:
    """docs/signature.md specifies these, since every vocabulary depends on them."""

    reach = 7.5  # half the patch's side, in sigmas: Lowe's cells of 3, and half a cell that shares in the outer ones
    samples = 20  # along the patch's side: Lowe's four to a cell
    blur = 0.8  # of the level that a patch is cut from, in samples, so that sampling does not alias
    window = 2  # the sigma of the Gaussian that weighs samples, in cells: Lowe's half of the descriptor's width
    angles = 240  # steps of a full turn, so that an angle fits a byte and each direction falls on a step


_SIDE = DescriptorOptions.samples + 2  # with a margin of one sample for the gradients


def describe(octaves: Octaves, points: Floats, sigmas: Floats) -> Floats:
    """(n, LENGTH) of unit length."""
    if not len(points):
        return np.empty((0, LENGTH), np.float32)
    options, steps = DescriptorOptions, DetectorOptions.steps
    spacing = sigmas * np.float32(2 * options.reach / options.samples)
    levels = np.round(steps * np.log2(spacing * options.blur / DetectorOptions.sigma))
    levels = np.clip(levels, 0, len(octaves) * steps - 1).astype(int)
    order, histograms = np.lexsort((points[:, 1], levels)), np.empty((len(points), LENGTH), np.float32)
    for batch in (order[at : at + _BATCH] for at in range(0, len(order), _BATCH)):
        histograms[batch] = _histograms(_patches(octaves, levels[batch], points[batch], spacing[batch]))
    roots: Floats = np.sqrt(histograms / (histograms.sum(axis=1, keepdims=True) + 1e-9))
    return roots


def _patches(octaves: Octaves, levels: Ints, points: Floats, spacing: Floats) -> Floats:
    """(n, _SIDE * _SIDE) grey levels round each point. The levels rise."""
    offsets = spacing[:, None] * (np.arange(_SIDE, dtype=np.float32) - (_SIDE - 1) / 2)
    x, y = (points.T[:, :, None] + offsets) * np.float32(0.5) ** (levels // DetectorOptions.steps).astype("f4")[:, None]
    x, y = x.repeat(_SIDE, axis=0).reshape(len(x), -1), y.repeat(_SIDE, axis=1)
    patches: Floats = np.empty_like(x)
    for level in set(levels.tolist()):
        (octave, step), own = divmod(level, DetectorOptions.steps), slice(*levels.searchsorted((level, level + 1)))
        cv2.remap(octaves[octave][step], x[own], y[own], cv2.INTER_LINEAR, patches[own], cv2.BORDER_REPLICATE)
    return patches


def _histograms(patches: Floats) -> Floats:
    """A gradient's share in direction k goes as the second difference, over k, of |angle - k|.

    Pooling is linear, so those differences are taken after it, of far fewer numbers.
    """
    across = cv2.subtract(patches[:, _SIDE + 1 : 1 - _SIDE], patches[:, _SIDE - 1 : -1 - _SIDE])
    down = cv2.subtract(patches[:, 2 * _SIDE :], patches[:, : -2 * _SIDE])
    planes = np.empty((1 + _DIRECTIONS, *across.shape), np.float32)  # the strength; and that times each |angle - k|
    strength, angle = cv2.cartToPolar(across, down, planes[0])
    steps = cv2.convertScaleAbs(angle, alpha=DescriptorOptions.angles / (2 * np.pi)).astype(np.float32)
    cv2.multiply(steps, strength, planes[1], _DIRECTIONS / DescriptorOptions.angles)
    for direction in range(1, _DIRECTIONS):
        cv2.scaleAdd(strength, -direction, planes[1], planes[1 + direction])
    np.abs(planes[2:], out=planes[2:])
    whole, first, *later = _pooling()(planes.reshape(-1, planes.shape[2])).reshape(len(planes), len(patches), -1)
    last = _DIRECTIONS * whole - first
    shares = np.diff([first + whole, first, *later, last, last + whole], 2, axis=0)
    shares[0] += shares[-1]  # a full turn on
    histograms: Floats = np.maximum(np.hstack(list(shares[:-1])), 0)
    return histograms


@cache
def _pooling() -> Product:
    """By (samples, cells): each sample's share in each cell, under a Gaussian window. Rows have their margins."""
    centre = (np.arange(DescriptorOptions.samples) + 0.5) / DescriptorOptions.samples * (_CELLS + 1) - 1
    share = np.maximum(0, 1 - np.abs(centre[:, None] - np.arange(_CELLS)))
    share *= np.exp(-(((centre[:, None] - (_CELLS - 1) / 2) / DescriptorOptions.window) ** 2) / 2)
    return Product(np.kron(share, np.pad(share, ((1, 1), (0, 0)))).astype(np.float32), rows=288)
