"""A scheme: what gets a word, and how a photo's words are stored and scored. This one, the default, takes keypoints."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features.sift import Features
from sightmark.features.vocabulary import Vocabulary
from sightmark.signature.coding import Signature
from sightmark.signature.limits import RESIDUAL_BITS

GAIN = 150.0  # turns an assignment's odds into the likelihood ratio of a correspondence that lies where it should
_STEPS = 24  # of a posting's byte, for each unit of log-likelihood


class Bag(NamedTuple):
    """One photo's postings."""

    words: Array  # uint16, each once
    values: Array  # bytes of `Scheme.values`
    norms: Floats  # what the scheme's scores are relative to


class InvertedLists(Protocol):
    @property
    def norms(self) -> Floats: ...  # (photos, norms)

    def votes(self, words: Ints, weights: Floats, table: Floats, *, harmonic: bool = False) -> Floats: ...


class Scheme:
    kind = "words"  # of the calibration
    words = 16384  # in a vocabulary, unless told otherwise
    dimensions = 64  # of a word
    residual_bits: tuple[int, ...] = RESIDUAL_BITS
    verified = True  # geometry ranks the photos, so a vocabulary is trained to withstand a change of view
    values: Floats = (np.arange(256) / _STEPS).astype(np.float32)  # what a posting's byte stands for

    def descriptors_to_quantise(self, features: Features) -> tuple[Features, Ints]:
        """And the layer of the vocabulary from which each takes its word."""
        return features, np.zeros(len(features.points), np.int64)

    def frequency(self, photos: Iterable[Ints], vocabulary: Vocabulary) -> Floats:
        """What chance looks like, from the words of training photos: each word's count against the mean word's."""
        counts = np.bincount(np.concatenate(list(photos)), minlength=vocabulary.size)
        smoothed: Floats = (counts / counts.mean() + 0.2) / 1.2
        return smoothed

    def bag(self, words: Ints, odds: Floats, vocabulary: Vocabulary, limit: int) -> Bag:
        """At most `limit` postings, from each keypoint's words and their odds.

        The norms are the mean and the deviation of a chance word's vote.
        """
        summed: Array = np.bincount(words.ravel(), odds.ravel())
        words, odds = strongest(held := np.flatnonzero(summed > 0), summed[held], limit)
        stored = np.minimum(np.rint(_STEPS * np.log1p(GAIN * odds)), 255).astype(np.uint8)
        chance, values = vocabulary.frequency[words].astype(np.float32) / vocabulary.size, self.values.take(stored)
        return Bag(words.astype(np.uint16), stored, np.array([chance @ values, np.sqrt(chance @ values**2 + 0.1)]))

    def weights(self, words: Ints, vocabulary: Vocabulary) -> tuple[Ints, Floats]:
        """A query's distinct words, and the weight of each. Repeats come in bursts (Jégou et al., 2009)."""
        distinct, counts = np.unique(words, return_counts=True)
        return distinct, np.sqrt(counts)

    def scores(self, lists: InvertedLists, words: Ints, weights: Floats, vocabulary: Vocabulary) -> Floats:
        """For each photo, in standard deviations of what as many words drawn from the world's photos would get."""
        votes = lists.votes(words, weights, self.values)
        votes -= np.float32(weights.sum()) * lists.norms[:, 0]
        votes /= np.float32(np.linalg.norm(weights)) * lists.norms[:, 1]
        return votes

    def independent(self, evidence: Floats, signature: Signature) -> Floats:
        """The part of the evidence (photos, keypoints) that may be summed."""
        return evidence


def strongest(words: Ints, values: Floats, limit: int) -> tuple[Ints, Floats]:
    kept = np.argpartition(-values, limit)[:limit] if len(words) > limit else slice(None)
    return words[kept], values[kept]
