"""Tentative correspondences: pairs of a query's and a reference's keypoints that share a word."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features.vocabulary import FINE_DIMENSIONS, UNIT, Vocabulary
from sightmark.hsbof.scheme import GAIN
from sightmark.kernels import Lanes, append, each, inner, kernel, take_turns
from sightmark.search.index.entry import (
    ASSIGNMENTS,
    FINE_AT,
    KEYPOINT_BYTES,
    KEYPOINTS_AT,
    MAX_KEYPOINTS,
    ODDS,
    ODDS_AT,
)
from sightmark.signature.coding import Signature

MAX_REPEATS = 8  # of one word in a query, which bounds the work for any signature
_BIT_NOISE = 0.09  # how far a coordinate of a unit vector moves from one view to another
_BIT_REACH = 5.6  # in that noise; see `_bit_worth`
_FIRST_ASSIGNMENTS = ASSIGNMENTS * np.arange(MAX_KEYPOINTS, dtype=np.uint32)
# For each set of a keypoint's assignments, as bits: the first, and the set without it.
_FIRST_RANK = np.array([(ranks & -ranks).bit_length() - 1 for ranks in range(2**ASSIGNMENTS)]).astype(np.uint8)
_LATER_RANKS = np.array([ranks & ranks - 1 for ranks in range(2**ASSIGNMENTS)], np.uint8)
_LOW = np.uint32(16)  # bits


class Probe(NamedTuple):
    """A signature's keypoints, laid out for the kernels."""

    x: Floats  # (n,) as fractions of the long side
    y: Floats
    octave: Floats
    weights: Floats  # (n,) less for a word that the query repeats
    first: Array  # (words,) the first keypoint with each word, plus 1; 0 if there is none
    following: Array  # (n,) likewise the next with the same word
    slopes: Floats  # (n, FINE_DIMENSIONS), or none: each residual bit's sign over its noise; 0 where it was not sent
    centres: Floats  # likewise the word's own coordinates


class Correspondences(NamedTuple):
    reference: Array  # (pairs,) which of those that were asked about
    ours: Array  # the query's keypoint
    theirs: Array  # the reference's
    ratio: Floats  # the likelihood ratio of the pair, if it lies just where it should
    stored: Array  # (pairs, 3) the bytes of its point and size


def probe_of(signature: Signature, vocabulary: Vocabulary) -> Probe:
    words, bits = signature.words.astype(np.int64), signature.residual_bits
    x, y = np.ascontiguousarray((signature.cells.T + 0.5) / max(signature.grid), np.float32)
    first, following, repeats = _chained(words, vocabulary.size)
    slopes = centres = np.zeros((len(words) if bits else 0, FINE_DIMENSIONS), np.float32)
    if bits:
        sent = np.unpackbits(signature.residuals.astype(">u4")[:, None].view(np.uint8), axis=1)[:, -bits:]
        slopes[:, :bits] = (sent - np.float32(0.5)) * (2 / (_BIT_NOISE * UNIT))
        centres = vocabulary.centres[words, :FINE_DIMENSIONS].astype(np.float32)
    weights, octave = (GAIN / np.sqrt(repeats)).astype(np.float32), (signature.scales / 2).astype(np.float32)
    return Probe(x, y, octave, weights, first, following, slopes, centres)


@kernel
def _chained(words: Ints, size: int) -> tuple[Array, Array, Ints]:
    """`Probe.first` and `Probe.following`, and how often the query holds each keypoint's word."""
    counts, turns = np.zeros(size, np.uint16), np.empty(len(words), np.uint16)
    for keypoint in each(len(words)):
        turns[keypoint] = take_turns(counts, words[keypoint])
    first, following = np.zeros(size, np.uint16), np.zeros(len(words), np.uint16)
    for turn in range(MAX_REPEATS - 1, -1, -1):
        keypoints = np.flatnonzero(turns == turn)
        following[keypoints] = first[words[keypoints]]
        first[words[keypoints]] = keypoints + 1
    return first, following, counts[words].astype(np.int64)


@kernel
def pair_up(probe: Probe, data: Array, starts: Ints, ends: Ints) -> Correspondences:
    """For the records in these ranges of `data`; see `Entry.to_record`."""
    counts = (ends - starts) // KEYPOINT_BYTES
    addresses, ours = _sharing_words(probe, data[: len(data) // 2 * 2].view(np.uint16), starts // 2, counts)
    reference, assignment = (addresses >> _LOW).astype(np.uint16), addresses.astype(np.uint16)
    odds, keypoints, fine = starts + ODDS_AT * counts, starts + KEYPOINTS_AT * counts, starts + FINE_AT * counts
    theirs, ratio = assignment // np.uint16(ASSIGNMENTS), np.empty(len(ours), np.float32)
    stored, weights = np.empty((len(ours), 3), np.uint8), probe.weights
    for pair in each(len(ours)):
        ratio[pair] = weights[ours[pair]] * ODDS[data[np.uint64(odds[reference[pair]] + assignment[pair])]]
        start = keypoints[reference[pair]] + 4 * np.int64(theirs[pair])
        for byte in range(3):
            stored[pair, byte] = data[np.uint64(start + byte)]
    if len(probe.slopes):  # Hamming embedding (Jégou et al., 2008), weighted
        coordinates, worths = data.view(np.int8), np.zeros(len(ours), np.float32)
        for pair in each(len(ours)):
            keypoint, start = ours[pair], fine[reference[pair]] + FINE_DIMENSIONS * np.int64(theirs[pair])
            worth = np.float32(0)
            for bit in range(FINE_DIMENSIONS):
                beyond = np.float32(coordinates[np.uint64(start) + np.uint64(bit)]) - probe.centres[keypoint, bit]
                worth += _bit_worth(probe.slopes[keypoint, bit] * beyond)
            worths[pair] = worth
        for pair in each(len(ours)):
            ratio[pair] *= np.exp(worths[pair])
    return Correspondences(reference, ours, theirs, ratio, stored)


@inner
def _bit_worth(side: Lanes) -> Lanes:
    """A residual bit's log ratio, by how far the reference lies on its side: log(2 / (1 + exp(-side))), to within 0.02.

    Unlike that, or a table of it, a polynomial takes many bits at a time.
    """
    near = np.maximum(np.float32(1) - np.abs(side) * np.float32(1 / _BIT_REACH), np.float32(0))
    return np.minimum(side, np.float32(0)) + np.float32(np.log(2)) * (np.float32(1) - near * near * (near * near))


@inner
def _sharing_words(probe: Probe, words: Array, starts: Ints, counts: Ints) -> tuple[Array, Array]:
    """Each pair's address (the reference, and in the _LOW bits its assignment), and the query's keypoint."""
    # Few keypoints share any word with the query, so those are listed first, with the set of assignments that do.
    first, following, room, hit = probe.first, probe.following, ASSIGNMENTS * counts.sum() + 1, 0
    sent, hits, sets = (first > 0).astype(np.uint8), np.empty(room, np.uint32), np.empty(room, np.uint8)
    for number in range(len(starts)):
        own = words[starts[number] : starts[number] + ASSIGNMENTS * counts[number]].reshape((-1, ASSIGNMENTS))
        for keypoint in each(counts[number]):
            ranks = np.uint8(0)
            for rank in range(ASSIGNMENTS - 1, -1, -1):
                ranks = np.uint8(ranks + ranks + sent[own[keypoint, rank]])
            append(sets, hit, ranks, ranks > 0)
            hit = append(hits, hit, _FIRST_ASSIGNMENTS[keypoint] + (np.uint32(number) << _LOW), ranks > 0)
    done = 0
    while done < hit:  # each round lists the next assignment of each set
        newest, newest_sets, done = hits[done:hit], sets[done:hit], hit
        for item in each(len(newest)):
            later = _LATER_RANKS[newest_sets[item]]
            append(sets, hit, later, later > 0)
            hit = append(hits, hit, newest[item], later > 0)
    addresses, ours = np.empty(MAX_REPEATS * hit + 1, np.uint32), np.empty(MAX_REPEATS * hit + 1, np.uint16)
    for item in each(hit):
        addresses[item] = address = np.uint32(hits[item] + _FIRST_RANK[sets[item]])
        ours[item] = first[words[np.uint64(starts[address >> _LOW] + np.uint16(address))]] - 1
    done, count = 0, hit
    while done < count:  # and here the next of the query's keypoints with the same word
        newest_ours, newest, done = ours[done:count], addresses[done:count], count
        for item in each(len(newest)):
            after = following[newest_ours[item]]
            append(addresses, count, newest[item], after > 0)
            count = append(ours, count, after - 1, after > 0)
    return addresses[:count], ours[:count]
