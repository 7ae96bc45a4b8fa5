"""Which of some signatures show one thing, with no photo of it to compare them with.

Two signatures share few words, too few to fit a transform to. So shared words vote for a shift and a change of scale,
as in weak geometric consistency (Jégou et al., 2008), and the learned codes say the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features.model import DIMENSIONS
from sightmark.geo import Position
from sightmark.signature.coding import Signature
from sightmark.signature.learned_code import MAX_CODE_BYTES, MIN_CODE_BYTES, code_fidelity, decode_code
from sightmark.signature.limits import MAX_WORD_BITS, RESIDUAL_BITS
from sightmark_server.learning.grouping import Pairs, weights_of

_MOST_BITS = max(RESIDUAL_BITS)


class ResemblanceOptions:
    """Chosen on the tuning photos, at 512 and 8,192 bytes. A pair weighs as its votes do, less a doubt."""

    keypoints = 1300  # the largest of each signature, which are likeliest to be in another
    partners = 16  # later keypoints with its word that each is paired with, which bounds the work
    differing_bits = 0.3  # the most, as a share of the residual bits that both have (Hamming embedding)
    shift = 0.2  # the side of a bin, as a share of the photo's
    scales = 3  # half octaves in a bin
    chance = 4.5  # the votes that unrelated photos reach: for two signatures of `usual_keypoints`, or fewer
    usual_keypoints = 190
    growth = 0.3  # the power by which it grows with the pairs of their keypoints
    halving_bits = 7  # so many residual bits halve it
    doubt = 1.1
    doubt_with_codes = 1.45  # high, since real misses are the photos whose codes mislead most
    code_weight = 8.0  # for the cosine, above or below
    usual_cosine = 0.6
    most_cosine = 0.8  # buildings of one style reach this
    apart_m = 3000.0  # rounded positions that are farther apart were not taken at one building,
    apart = 1.5  # unless one is stale: so that costs only this


class _Keypoints(NamedTuple):
    owners: Ints  # their signatures' numbers
    words: Ints
    scales: Ints
    points: Array  # from the photo's centre, as complex numbers
    residuals: Ints  # from the highest of _MOST_BITS down
    bits: Ints
    weights: Floats  # less for a word that its signature repeats


def resemblances(signatures: Sequence[Signature], positions: Sequence[Position | None]) -> Pairs:
    """Of all pairs, so memory grows with the square of their number."""
    options, sizes = ResemblanceOptions, np.array([len(each.words) for each in signatures])
    sizes = np.clip(sizes, options.usual_keypoints, options.keypoints) / options.usual_keypoints
    bits = np.array([each.residual_bits for each in signatures])
    chance = options.chance * np.outer(sizes, sizes) ** options.growth
    chance /= 1 + np.minimum.outer(bits, bits) / options.halving_bits
    codes, models = np.zeros((len(signatures), DIMENSIONS)), np.full(len(signatures), np.nan)
    for number, code in enumerate(each.code for each in signatures):
        if code and MIN_CODE_BYTES <= len(code.data) <= MAX_CODE_BYTES:
            codes[number], models[number] = decode_code(code.data) / code_fidelity(len(code.data)), code.model_tag
    by_code = options.code_weight * (np.minimum(codes @ codes.T, options.most_cosine) - options.usual_cosine)
    rest = np.where(models == models[:, None], by_code - options.doubt_with_codes, -options.doubt)
    points = np.array([(each.lat, each.lon) if each else (np.nan, np.nan) for each in positions])
    for number, position in enumerate(positions):
        if position:
            rest[number] -= options.apart * (position.metres_to(points) > options.apart_m)
    first, second = pairs = np.triu_indices(len(signatures), 1)
    return Pairs(first, second, weights_of(first, second, (_votes(signatures) / chance)[pairs]) + rest[pairs])


def _votes(signatures: Sequence[Signature]) -> Floats:
    """(n, n), above the diagonal: the most votes in any one bin."""
    options, count = ResemblanceOptions, len(signatures)
    columns = _Keypoints._make(map(np.concatenate, zip(*map(_keypoints_of, signatures, range(count)), strict=True)))
    order = np.argsort(columns.words, kind="stable")
    points = _Keypoints._make(column[order] for column in columns)
    ours, theirs = np.hstack([_pairs(points, step) for step in range(1, options.partners + 1)])
    pairs, zooms = points.owners[ours] * count + points.owners[theirs], points.scales[theirs] - points.scales[ours]
    votes, shares = np.zeros(count * count), np.sqrt(points.weights[ours] * points.weights[theirs])
    for offset in (0, 0.5):  # two sets of bins, lest an edge part the votes
        zoom = np.floor(zooms / options.scales + 0.5 - offset)
        factor = 2 ** ((zoom + offset) * options.scales / 2)
        shift = (points.points[theirs] - factor * points.points[ours]) / np.sqrt(factor) / options.shift
        bins = pairs
        for value in (zoom, np.round(shift.real + offset), np.round(shift.imag + offset)):
            bins = bins << 8 | value.astype(np.int64) & 255
        filled, inverse = np.unique(bins, return_inverse=True)
        np.maximum.at(votes, filled >> 24, np.bincount(inverse, shares))
    return votes.reshape(count, count)


def _pairs(points: _Keypoints, step: int) -> Ints:
    """(2, pairs): keypoints that stand so far apart in the order of their words, and agree."""
    ours = np.flatnonzero(
        (points.words[:-step] == points.words[step:]) & (points.owners[:-step] != points.owners[step:])
    )
    bits = np.minimum(points.bits[ours], points.bits[ours + step])
    differing = np.bitwise_count((points.residuals[ours] ^ points.residuals[ours + step]) >> (_MOST_BITS - bits))
    ours = ours[differing <= ResemblanceOptions.differing_bits * bits]
    return np.stack([ours, ours + step])


def _keypoints_of(signature: Signature, number: int) -> _Keypoints:
    largest, bits = (
        np.argsort(-signature.scales, kind="stable")[: ResemblanceOptions.keypoints],
        signature.residual_bits,
    )
    words = signature.vocabulary_tag << MAX_WORD_BITS | signature.words[largest].astype(np.int64)
    _, inverse, repeats = np.unique(words, return_inverse=True, return_counts=True)
    return _Keypoints(
        np.full(len(words), number),
        words,
        signature.scales[largest],
        (signature.cells[largest] + 0.5 - np.divide(signature.grid, 2)) / max(signature.grid) @ (1, 1j),
        signature.residuals[largest].astype(np.int64) << (_MOST_BITS - bits),
        np.full(len(words), bits),
        1 / repeats[inverse],
    )
