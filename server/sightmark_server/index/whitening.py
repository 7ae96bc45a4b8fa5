"""A city's own metric for learned codes: directions in which one landmark's photos differ count for less."""

import numpy as np

from sightmark.arrays import Floats, Ints

DIRECTIONS = 64
_TRUST = 0.1  # the spread that a direction needs before it is shrunk much


def learn_whitening(codes: Floats, landmark_ids: Ints) -> Floats:
    """(directions, DIMENSIONS), for `whiten`. Landmarks of one photo teach nothing, and leave it all zeros."""
    _, group, counts = np.unique(landmark_ids, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), codes.shape[1]))
    np.add.at(sums, group, codes)
    differences = codes - (sums / counts[:, None])[group]
    spreads, axes = np.linalg.eigh(differences.T @ differences / (_TRUST * (1 + len(codes) / 300)))
    shrinkage = 1 - (1 + np.maximum(spreads[-DIRECTIONS:], 0)) ** -0.5
    scaled: Floats = (axes[:, -DIRECTIONS:] * np.sqrt(shrinkage)).T.astype(np.float32, order="C")
    return scaled


def whiten(codes: Floats, whitening: Floats) -> Floats:
    """(n, DIMENSIONS) of unit length."""
    shrunk = codes - codes @ whitening.T @ whitening
    unit: Floats = shrunk / (np.linalg.norm(shrunk, axis=1, keepdims=True) + 1e-9)
    return unit
