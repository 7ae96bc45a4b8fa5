"""Tentative correspondences: pairs of a query's and a reference's keypoints that share a word."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features.vocabulary import FINE_DIMENSIONS, UNIT, Vocabulary
from sightmark.hsbof.scheme import GAIN
from sightmark.search.index.entry import (
    ASSIGNMENTS,
    FINE_AT,
    KEYPOINT_BYTES,
    KEYPOINTS_AT,
    MAX_KEYPOINTS,
    ODDS,
    ODDS_AT,
)
from sightmark.search.kernels import append, each, kernel, total
from sightmark.signature.coding import Signature

MAX_REPEATS = 8  # of one word in a query, which bounds the work for any signature
_BIT_NOISE = 0.09  # how far a coordinate of a unit vector moves from one view to another
# The log ratio of a residual bit, by how far the reference lies on its side, from -255 to 255.
_BIT_WORTH = np.log(2 / (1 + np.exp(-np.arange(-255, 256) / (_BIT_NOISE * UNIT)))).astype(np.float32)
_FIRST_ASSIGNMENTS = ASSIGNMENTS * np.arange(MAX_KEYPOINTS, dtype=np.uint32)
_LOW = 16  # bits


class Probe(NamedTuple):
    """A signature's keypoints, laid out for the kernels."""

    x: Floats  # (n,) as fractions of the long side
    y: Floats
    octave: Floats
    weights: Floats  # (n,) less for a word that the query repeats
    first: Array  # (words,) the first keypoint with each word, plus 1; 0 if there is none
    following: Array  # (n,) likewise the next with the same word
    signs: Array  # (n, residual bits): +1 or -1
    offsets: Array  # (n, residual bits): 255, less the sign times the word's own coordinate


class Correspondences(NamedTuple):
    reference: Array  # (pairs,) which of those that were asked about
    ours: Array  # the query's keypoint
    theirs: Array  # the reference's
    ratio: Floats  # the likelihood ratio of the pair, if it lies just where it should
    stored: Array  # (pairs, 3) the bytes of its point and size


def probe_of(signature: Signature, vocabulary: Vocabulary) -> Probe:
    words, bits = signature.words, signature.residual_bits
    x, y = np.ascontiguousarray((signature.cells.T + 0.5) / max(signature.grid), np.float32)
    order = np.argsort(words, kind="stable")
    # Where each keypoint's word starts and ends in that order.
    starts, ends = (np.searchsorted(words[order], words, side) for side in ("left", "right"))
    following = np.zeros(len(words), np.uint16)
    chained = np.arange(1, len(words)) < np.minimum(ends, starts + MAX_REPEATS)[order[:-1]]
    following[order[:-1]] = (order[1:] + 1) * chained
    first = np.zeros(vocabulary.size, np.uint16)
    first[words] = order[starts] + 1
    signs = (signature.residuals[:, None] >> np.arange(bits)[::-1] & 1).astype(np.int16) * 2 - 1
    offsets = 255 - signs * vocabulary.centres[words, :bits]
    weights, octave = (GAIN / np.sqrt(ends - starts)).astype(np.float32), (signature.scales / 2).astype(np.float32)
    return Probe(x, y, octave, weights, first, following, signs, offsets)


@kernel
def pair_up(probe: Probe, data: Array, starts: Ints, ends: Ints) -> Correspondences:
    """For the records in these ranges of `data`; see `Entry.to_record`."""
    counts = (ends - starts) // KEYPOINT_BYTES
    addresses, ours = _sharing_words(probe, data[: len(data) // 2 * 2].view(np.uint16), starts // 2, counts)
    reference, assignment = (addresses >> _LOW).astype(np.uint16), addresses.astype(np.uint16)
    odds, keypoints, fine = starts + ODDS_AT * counts, starts + KEYPOINTS_AT * counts, starts + FINE_AT * counts
    theirs, ratio = assignment // np.uint16(ASSIGNMENTS), np.empty(len(ours), np.float32)
    coordinates, stored = data.view(np.int8), np.empty((len(ours), 3), np.uint8)
    for pair in each(len(ours)):
        ratio[pair] = probe.weights[ours[pair]] * ODDS[data[np.uint64(odds[reference[pair]] + assignment[pair])]]
        for byte in range(3):
            stored[pair, byte] = data[np.uint64(keypoints[reference[pair]] + 4 * theirs[pair] + byte)]
    for pair in each(len(ours) if probe.signs.shape[1] else 0):  # Hamming embedding (Jégou et al., 2008), weighted
        keypoint, start = ours[pair], fine[reference[pair]] + FINE_DIMENSIONS * np.int64(theirs[pair])
        worth = np.float32(0)
        for bit in range(probe.signs.shape[1]):
            side = probe.offsets[keypoint, bit] + probe.signs[keypoint, bit] * coordinates[np.uint64(start + bit)]
            worth += _BIT_WORTH[np.uint16(side)]
        ratio[pair] *= np.exp(worth)
    return Correspondences(reference, ours, theirs, ratio, stored)


@kernel
def _sharing_words(probe: Probe, words: Array, starts: Ints, counts: Ints) -> tuple[Array, Array]:
    """Each pair's address (the reference, and in the _LOW bits its assignment), and the query's keypoint."""
    # Few keypoints share any word with the query, so those are listed first, by their first assignment.
    sent, hits, hit = (probe.first > 0).astype(np.uint8), np.empty(counts.sum() + 1, np.uint32), 0
    for number in range(len(starts)):
        own = words[starts[number] : starts[number] + ASSIGNMENTS * counts[number]].reshape((-1, ASSIGNMENTS)).T
        for keypoint in each(counts[number]):
            shared = np.uint8(0)
            for rank in each(ASSIGNMENTS):
                shared += total(sent[own[rank, keypoint]])
            hit = append(hits, hit, _FIRST_ASSIGNMENTS[keypoint] + np.uint32(number << _LOW), shared > 0)

    room, count = MAX_REPEATS * ASSIGNMENTS * hit + 1, 0
    addresses, ours = np.empty(room, np.uint32), np.empty(room, np.uint16)
    for item in each(hit):
        start = starts[hits[item] >> _LOW] + np.uint16(hits[item])
        for rank in range(ASSIGNMENTS):
            first = probe.first[words[np.uint64(start + rank)]]
            append(addresses, count, hits[item] + rank, first > 0)
            count = append(ours, count, first - 1, first > 0)
    done = 0
    while done < count:  # each round lists the next of the query's keypoints with the same word
        newest, newest_addresses, done = ours[done:count], addresses[done:count], count
        for item in each(len(newest)):
            following = probe.following[newest[item]]
            append(addresses, count, newest_addresses[item], following > 0)
            count = append(ours, count, following - 1, following > 0)
    return addresses[:count], ours[:count]
