"""The inverted lists: for each word, the photos that hold it, and how strongly."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.vocabulary import Vocabulary
from sightmark_server.compiled import compiled
from sightmark_server.index.entry import ODDS, Entry, nearest_byte

GAIN = 150.0  # turns an entry's odds into the likelihood ratio of a correspondence that lies where it should
_KEYPOINT_STEPS = 24
_KEYPOINT_VALUES = (np.arange(256) / _KEYPOINT_STEPS).astype(np.float32)
_REGION_VALUES = np.append(0, 2 ** (np.arange(1, 256) / 12 - 18)).astype(np.float32)


class Bag(NamedTuple):
    """One photo's postings."""

    words: Array  # uint16, each once
    values: Array  # bytes of `value_table`
    norms: Floats  # keypoints: the mean and spread of a chance word's vote. Regions: each layer's length, then sum


def value_table(vocabulary: Vocabulary) -> Floats:
    return _KEYPOINT_VALUES if vocabulary.scheme == "keypoints" else _REGION_VALUES


def bag_of(entry: Entry, vocabulary: Vocabulary, limit: int) -> Bag:
    """At most `limit` postings, the strongest."""
    if vocabulary.scheme == "keypoints":
        odds: Array = np.bincount(entry.words.ravel(), ODDS.take(entry.odds.ravel()))
        filed = np.flatnonzero(odds > 0)
        words, values = _strongest(filed, odds[filed], limit)
        stored = np.minimum(np.rint(_KEYPOINT_STEPS * np.log1p(GAIN * values)), 255).astype(np.uint8)
    else:
        words, values = _strongest(*tf_idf(entry.words[:, 0], vocabulary), limit)
        stored = nearest_byte(_REGION_VALUES, values)
    return Bag(words.astype(np.uint16), stored, _norms(words, value_table(vocabulary).take(stored), vocabulary))


def _strongest(words: Ints, values: Floats, limit: int) -> tuple[Ints, Floats]:
    if len(words) <= limit:
        return words, values
    kept = np.argpartition(-values, limit)[:limit]
    return words[kept], values[kept]


def tf_idf(words: Ints, vocabulary: Vocabulary) -> tuple[Ints, Floats]:
    """Equation 3 of Hao and Kamata: each distinct word's share of its layer, times its inverse document frequency."""
    distinct, counts = np.unique(words, return_counts=True)
    layers = vocabulary.layer_of(distinct)
    idf = -np.log(np.minimum(vocabulary.frequency[distinct].astype(np.float32), 0.999))
    return distinct, counts / np.bincount(layers, counts)[layers] * idf


def layer_lengths(words: Ints, values: Floats, vocabulary: Vocabulary) -> Floats:
    squares = np.bincount(vocabulary.layer_of(words), values**2, int(vocabulary.layers[-1]) + 1)
    lengths: Floats = np.sqrt(squares + 1e-12)
    return lengths


def _norms(words: Ints, values: Floats, vocabulary: Vocabulary) -> Floats:
    if vocabulary.scheme != "keypoints":
        lengths = layer_lengths(words, values, vocabulary)
        return np.append(lengths, np.bincount(vocabulary.layer_of(words), values, len(lengths)))
    chance = vocabulary.frequency[words].astype(np.float32) / vocabulary.size
    return np.array([chance @ values, np.sqrt(chance @ values**2 + 0.1)])


def invert(bags: list[Bag], word_count: int) -> tuple[Ints, Array, Array]:
    """Where each word's list starts, and the lists: rows (uint16) and values."""
    counts = np.zeros(word_count + 1, np.int64)
    for bag in bags:
        counts[1:][bag.words] += 1
    starts = np.cumsum(counts)
    rows, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.uint8)
    free = starts.copy()
    for row, bag in enumerate(bags):
        places = free[bag.words]
        rows[places], values[places] = row, bag.values
        free[bag.words] += 1
    return starts, rows, values


@compiled
def add_votes(
    votes: Floats, starts: Ints, ends: Ints, weights: Floats, rows: Array, values: Array, table: Floats, harmonic: bool
) -> None:
    """For each word's weight q and each posting's value v, add q v to its row; or, if `harmonic`, q v / (q + v)."""
    worth = np.empty(256, np.float32)
    for word in range(len(starts)):
        q = weights[word]
        for byte in range(256):
            worth[byte] = q * table[byte] / (q + table[byte]) if harmonic else q * table[byte]
        for posting in range(starts[word], ends[word]):
            votes[rows[posting]] += worth[values[posting]]
