"""A city's own metric for learned codes: directions in which one landmark's photos differ count for less."""

import numpy as np

from sightmark.arrays import Floats, Ints


class WhiteningOptions:
    directions = 64  # that are shrunk, of 384: those in which views of one landmark differ most
    trust = 0.1  # the variance that a direction needs before it is shrunk much
    usual_photos = 300  # beyond so many, that grows with their number, so that a large city is not whitened harder


def learn_whitening(codes: Floats, landmark_ids: Ints) -> Floats:
    """(directions, DIMENSIONS), for `whitened_cosines`. Landmarks of one photo teach nothing, and leave zeros."""
    _, group, counts = np.unique(landmark_ids, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), codes.shape[1]))
    np.add.at(sums, group, codes)
    differences = codes - (sums / counts[:, None])[group]
    options = WhiteningOptions
    trust = options.trust * (1 + len(codes) / options.usual_photos)
    variances, axes = np.linalg.eigh(differences.T @ differences / trust)
    shrinkage = 1 - (1 + np.maximum(variances[-options.directions :], 0)) ** -0.5
    scaled: Floats = (axes[:, -options.directions :] * np.sqrt(shrinkage)).T.astype(np.float32, order="C")
    return scaled


def whitened_cosines(codes: Floats, vector: Floats, whitening: Floats) -> Floats:
    """(n,) once each x has become `x - x @ whitening.T @ whitening`. Its rows are orthogonal, which halves the work."""
    both = np.vstack([vector, codes])
    along = both @ whitening.T
    lost = along * (2 - np.square(whitening).sum(axis=1))
    squares = np.einsum("ij,ij->i", both, both) - np.einsum("ij,ij->i", lost, along)
    cosines: Floats = (codes @ vector - along[1:] @ lost[0]) / np.sqrt(np.maximum(squares[0] * squares[1:], 1e-18))
    return cosines
