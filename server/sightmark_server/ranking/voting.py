"""A first score for every photo of the city, from the inverted lists alone."""

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.postings import layer_lengths, tf_idf, value_table
from sightmark_server.index.segment import Segment


def vote(index: CityIndex, words: Ints) -> Floats:
    """Higher is better. Deleted photos are scored too."""
    if not len(words) or not index.segments:
        return np.zeros(len(index.live), np.float32)
    if index.vocabulary.scheme == "keypoints":
        distinct, counts = np.unique(words, return_counts=True)
        weights, measure = np.sqrt(counts), _above_chance
    else:
        distinct, weights = tf_idf(words, index.vocabulary)
        measure = _cosine if index.measure == "cosine" else _chi_square
    votes = [measure(index, segment, distinct, weights) for segment in index.segments]
    return np.concatenate(votes, dtype=np.float32)


def _above_chance(index: CityIndex, segment: Segment, words: Ints, weights: Floats) -> Floats:
    """In standard deviations of what as many words drawn from the world's photos would get."""
    votes = segment.votes(words, weights, value_table(index.vocabulary))
    votes -= np.float32(weights.sum()) * segment.norms[:, 0]
    votes /= np.float32(np.linalg.norm(weights)) * segment.norms[:, 1]
    return votes


def _cosine(index: CityIndex, segment: Segment, words: Ints, weights: Floats) -> Floats:
    """Equation 4 of Hao and Kamata: the sum of the layers' cosines."""
    table, layers = value_table(index.vocabulary), index.vocabulary.layer_of(words)
    total = np.zeros(len(segment.photo_ids), np.float32)
    for layer, length in enumerate(layer_lengths(words, weights, index.vocabulary)):
        own = layers == layer
        total += segment.votes(words[own], weights[own] / length, table) / segment.norms[:, layer]
    return total


def _chi_square(index: CityIndex, segment: Segment, words: Ints, weights: Floats) -> Floats:
    """Equation 5, negated, over the layers that both have.

    As (q - v)^2 / (q + v) = q + v - 4 q v / (q + v), only shared words need a visit.
    """
    shared = segment.votes(words, weights, value_table(index.vocabulary), harmonic=True)
    theirs = np.hsplit(segment.norms, 2)[1]  # (photos, layers)
    ours = np.bincount(index.vocabulary.layer_of(words), weights, theirs.shape[1])
    negated: Floats = 4 * shared - ((ours + theirs) * ((ours > 0) & (theirs > 0))).sum(axis=1)
    return negated
