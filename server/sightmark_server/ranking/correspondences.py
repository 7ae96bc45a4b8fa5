"""Pairs of a query's and a reference's keypoints that share a word."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.signature import Signature
from sightmark.vocabulary import FINE_DIMENSIONS, UNIT, Vocabulary
from sightmark_server.compiled import compiled
from sightmark_server.index.entry import FILINGS, KEYPOINT_BYTES, OCTAVE, ODDS, PLACE
from sightmark_server.index.postings import GAIN

MAX_PAIRS = 4096  # for one reference; with MAX_REPEATS, this bounds the work for any signature
MAX_REPEATS = 8  # of one word in a query
# The rows of a table of pairs: the place in the query and in the reference, how many octaves larger the query's
# keypoint is, and the likelihood ratio of the pair if it lies just where it should.
X, Y, U, V, ZOOM, RATIO = range(6)
_BIT_NOISE = 0.09  # how far a coordinate of a unit vector moves from one view to another
_BIT_WORTH = np.log(2 / (1 + np.exp(-np.arange(-255, 256) / (_BIT_NOISE * UNIT)))).astype(np.float32)
_NONE = 0xFFFF


class Probe(NamedTuple):
    """A signature's keypoints, laid out for the compiled loops."""

    places: Floats  # (n, 3): x and y as fractions of the long side, and the size in octaves
    weights: Floats  # (n,) less for a word that the query repeats
    first: Array  # (words,) the first keypoint with each word
    following: Array  # (n,) the next with the same word
    signs: Floats  # (n, residual bits): +1 or -1
    centres: Floats  # (n, residual bits): the words' coordinates that the signs are relative to
    bit_worth: Floats  # (511,): the log ratio of a residual bit, by how far the reference lies on its side


def probe_of(signature: Signature, vocabulary: Vocabulary) -> Probe:
    words, bits = signature.words, signature.residual_bits
    places = np.empty((len(words), 3), np.float32)
    places[:, :2], places[:, 2] = (signature.cells + 0.5) / max(signature.grid), signature.scales / 2
    first, following = np.full(vocabulary.size, _NONE, np.uint16), np.empty(len(words), np.uint16)
    repeats = _chain(words, first, following)
    signs = (signature.residuals[:, None] >> np.arange(bits)[::-1] & 1).astype(np.float32) * 2 - 1
    centres = vocabulary.centres[words, :bits].astype(np.float32)
    return Probe(places, np.float32(GAIN) / np.sqrt(repeats), first, following, signs, centres, _BIT_WORTH)


@compiled
def _chain(words: Ints, first: Array, following: Array) -> Floats:
    """Chain up the keypoints of each word, and count them."""
    counts = np.zeros(len(first), np.uint16)
    for keypoint in range(len(words)):
        word = words[keypoint]
        counts[word] += 1
        if counts[word] <= MAX_REPEATS:
            following[keypoint], first[word] = first[word], keypoint
    repeats = np.empty(len(words), np.float32)
    for keypoint in range(len(words)):
        repeats[keypoint] = counts[words[keypoint]]
    return repeats


@compiled
def pair_up(probe: Probe, record: Array, pairs: Floats, ends: Ints) -> int:
    """Fill `pairs` (6, MAX_PAIRS) and their two keypoints' numbers, `ends` (2, MAX_PAIRS). Returns how many."""
    keypoints = len(record) // KEYPOINT_BYTES
    filings = FILINGS * keypoints
    words, odds = record[: 2 * filings].view(np.uint16), record[2 * filings : 3 * filings]
    places, fine = record[3 * filings :], record[3 * filings + 4 * keypoints :].view(np.int8)
    # Few filings share a word with the query. Listing them first takes no branch that could be mispredicted.
    first, shared, listed = probe.first, np.empty(filings + 1, np.uint32), np.uint64(0)
    for filing in range(filings):
        shared[listed] = filing
        listed += np.uint64(first[words[filing]] != _NONE)
    count = 0
    for filing in shared[:listed]:
        ours = probe.first[words[filing]]
        while ours != _NONE and count < MAX_PAIRS:
            theirs = filing // FILINGS
            ratio = probe.weights[ours] * ODDS[odds[filing]]
            if probe.signs.shape[1]:
                worth = np.float32(0)
                for bit in range(probe.signs.shape[1]):
                    side = probe.signs[ours, bit] * (fine[theirs * FINE_DIMENSIONS + bit] - probe.centres[ours, bit])
                    worth += probe.bit_worth[255 + int(side)]
                ratio *= np.exp(worth)
            if ratio > 1:
                pairs[X, count], pairs[Y, count] = probe.places[ours, 0], probe.places[ours, 1]
                pairs[U, count], pairs[V, count] = PLACE[places[4 * theirs]], PLACE[places[4 * theirs + 1]]
                pairs[ZOOM, count] = probe.places[ours, 2] - OCTAVE[places[4 * theirs + 2]]
                pairs[RATIO, count] = ratio
                ends[0, count], ends[1, count] = ours, theirs
                count += 1
            ours = probe.following[ours]
    return count
