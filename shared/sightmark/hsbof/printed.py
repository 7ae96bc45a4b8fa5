"""The two schemes as Hao and Kamata print them (section 4): regions get the words, and tf-idf ranks the photos."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Floats, Ints, nearest_byte
from sightmark.features.descriptors import LENGTH
from sightmark.features.sift import Features
from sightmark.features.vocabulary import Vocabulary
from sightmark.hsbof.regions import region_features
from sightmark.hsbof.scheme import Bag, InvertedLists, Scheme, strongest
from sightmark.scheme_names import Measure, SchemeName
from sightmark.signature.coding import Signature


@dataclass(frozen=True)
class PrintedScheme(Scheme):
    layered: bool  # multi-layer: each grouping of the tree has words of its own
    measure: Measure

    kind = "regions"
    words = 10_000  # the paper's smallest codebook
    dimensions = LENGTH
    residual_bits = (0,)
    verified = False
    values = np.append(0, 2 ** (np.arange(1, 256) / 12 - 18)).astype(np.float32)

    def descriptors_to_quantise(self, features: Features) -> tuple[Features, Ints]:
        regions, layers = region_features(features)
        return regions, layers * self.layered

    def frequency(self, photos: Iterable[Ints], vocabulary: Vocabulary) -> Floats:
        """The share of photos that hold each word."""
        held = [np.unique(words) for words in photos]
        return (np.bincount(np.concatenate(held), minlength=vocabulary.size) + 1) / (len(held) + 2)

    def bag(self, words: Ints, odds: Floats, vocabulary: Vocabulary, limit: int) -> Bag:
        """The norms are each layer's length, and then each layer's sum."""
        words, weights = strongest(*self.weights(words[:, 0], vocabulary), limit)
        values = self.values.take(stored := nearest_byte(self.values, weights))
        norms = _lengths(words, values, vocabulary), _sums(words, values, vocabulary)
        return Bag(words.astype(np.uint16), stored, np.concatenate(norms))

    def weights(self, words: Ints, vocabulary: Vocabulary) -> tuple[Ints, Floats]:
        """Equation 3: each word's share of its layer, times its inverse document frequency."""
        distinct, counts = np.unique(words, return_counts=True)
        idf = -np.log(np.minimum(vocabulary.frequency[distinct].astype(np.float32), 0.999))
        return distinct, counts / _sums(distinct, counts, vocabulary)[vocabulary.layer_of(distinct)] * idf

    def scores(self, lists: InvertedLists, words: Ints, weights: Floats, vocabulary: Vocabulary) -> Floats:
        lengths, sums = np.hsplit(lists.norms, 2)  # (photos, layers)
        scores: Floats = np.zeros(len(sums), np.float32)
        if self.measure == "cosine":  # equation 4: the sum of the layers' cosines
            for layer, length in enumerate(_lengths(words, weights, vocabulary)):
                own = vocabulary.layer_of(words) == layer
                scores += lists.votes(words[own], weights[own] / length, self.values) / lengths[:, layer]
            return scores
        # Equation 5, negated, over the layers that both have. As (q - v)^2 / (q + v) = q + v - 4 q v / (q + v), only
        # shared words need a visit.
        ours = _sums(words, weights, vocabulary)
        scores -= ((ours + sums) * ((ours > 0) & (sums > 0))).sum(axis=1)
        return scores + 4 * lists.votes(words, weights, self.values, harmonic=True)

    def independent(self, evidence: Floats, signature: Signature) -> Floats:
        """A region lives on through many groupings, so each cell of the grid counts once."""
        cells = signature.cells @ (1, signature.grid[0])
        order = np.argsort(cells, kind="stable")
        starts = np.unique(cells[order], return_index=True)[1]
        return np.maximum.reduceat(evidence[:, order], starts, axis=1) if evidence.size else evidence


def scheme_named(name: SchemeName, measure: Measure = "chi-square") -> Scheme:
    return Scheme() if name == "keypoints" else PrintedScheme(name == "multi-layer", measure)


def _sums(words: Ints, values: Floats | Ints, vocabulary: Vocabulary) -> Floats:
    sums: Floats = np.bincount(vocabulary.layer_of(words), values, int(vocabulary.layers[-1]) + 1).astype(float)
    return sums


def _lengths(words: Ints, values: Floats, vocabulary: Vocabulary) -> Floats:
    lengths: Floats = np.sqrt(_sums(words, values**2, vocabulary) + 1e-12)
    return lengths
