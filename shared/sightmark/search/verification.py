"""The geometric check of references against a query: pair keypoints, fit transforms, and count what each explains.

A pair counts for the log of its likelihood ratio, which falls with its distance from where it should lie.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.search.correspondences import Correspondences, Probe, pair_up, probe_of
from sightmark.search.geometry import HYPOTHESES, GeometryOptions, Pairs, fit_transforms
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import COORDINATE, MAX_KEYPOINTS, OCTAVE
from sightmark.search.kernels import append, each, kernel, raise_to
from sightmark.signature.coding import Signature

MATCHED = 1.0  # the evidence from which a keypoint counts as matched
_MAX_PAIRS = 4096  # of one reference, which bounds the work for any signature; the likeliest are kept
_MAX_MISFIT = 7  # a pair that is farther off counts for next to nothing
_GAIN_STEPS = 16  # pairs are ordered by their gain, to within one part in so many
_OPTIONS = GeometryOptions._make(map(np.float32, GeometryOptions()))


class Verified(NamedTuple):
    """For r references and a query of n keypoints."""

    evidence: Floats  # (r, n) what each of the query's keypoints counts for; 0 where it has no partner
    partners: Ints  # (r, n) the reference's keypoint, where there is evidence
    offered: Floats  # (r,) what all pairs would count for if all lay right: chance does better where more is offered


def verify(index: CityIndex, signature: Signature, numbers: Ints) -> Verified:
    """Check the photos with these numbers, which rise. There are at most 255."""
    shape = len(numbers), len(signature.words)
    verified = Verified(np.zeros(shape, np.float32), np.zeros(shape, np.int16), np.zeros(len(numbers), np.float32))
    if not verified.evidence.size:
        return verified
    probe = probe_of(signature, index.vocabulary)
    found = _correspondences(index, probe, numbers)
    gains = np.log(1 + found.ratio)
    keys, counts = _sort_keys(found, gains, len(numbers))
    order = np.argsort(keys, kind="stable")[: counts.sum()]
    starts, counts = np.cumsum(counts) - counts, np.minimum(counts, _MAX_PAIRS)
    pairs = Pairs._make(np.zeros((len(Pairs._fields), len(numbers), counts.max() + 1), np.float32))
    slots = _lay_out(probe, found, gains, order, starts, pairs)
    misfits = np.empty((HYPOTHESES, *pairs.x.shape), np.float32)
    misfits[..., -1] = _MAX_MISFIT
    fit_transforms(pairs, counts, _OPTIONS, misfits)
    best = np.zeros(len(numbers))
    for misfit in misfits:
        kept, evidence = _one_to_one(found, order, slots, misfit)
        totals = np.bincount(references := found.reference[kept], evidence, len(numbers))
        verified.evidence[totals > best] = 0
        better = (totals > best)[references]
        where = references[better], found.ours[kept[better]]
        verified.evidence[where], verified.partners[where] = evidence[better], found.theirs[kept[better]]
        best = np.maximum(best, totals)
    return verified._replace(offered=pairs.gain.sum(axis=1))


def _correspondences(index: CityIndex, probe: Probe, numbers: Ints) -> Correspondences:
    parts = []
    for segment, within, share in index.by_segment(numbers):
        with segment.records(within) as records:
            part = pair_up(probe, *records)
        parts.append(part._replace(reference=part.reference + share.start))
    return Correspondences._make(map(np.concatenate, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]


@kernel
def _sort_keys(found: Correspondences, gains: Floats, references: int) -> tuple[Array, Ints]:
    """Keys that order pairs by reference, likeliest first, with those no likelier than chance last of all."""
    keys = np.empty(len(gains), np.uint16)
    for pair in each(len(gains)):
        falling = 255 - np.uint8(np.minimum(_GAIN_STEPS * gains[pair], 255))
        keys[pair] = (256 * found.reference[pair] + falling) | np.uint16(0xFF00) * (found.ratio[pair] <= 1)
    return keys, np.bincount(keys >> 8, minlength=256)[:references]


@kernel
def _lay_out(probe: Probe, found: Correspondences, gains: Floats, order: Ints, starts: Ints, pairs: Pairs) -> Ints:
    """Fill `pairs` in this order. Returns each one's slot among its reference's; the last slot takes any excess."""
    slots = np.arange(len(order))
    for item in each(len(order)):
        pair = np.uint32(order[item])
        slots[item] = np.minimum(slots[item] - starts[found.reference[pair]], _MAX_PAIRS)
        at, ours = (found.reference[pair], np.uint32(slots[item])), found.ours[pair]
        pairs.x[at], pairs.y[at], pairs.gain[at] = probe.x[ours], probe.y[ours], gains[pair]
        pairs.u[at], pairs.v[at] = COORDINATE[found.stored[pair, 0]], COORDINATE[found.stored[pair, 1]]
        pairs.zoom[at] = probe.octave[ours] - OCTAVE[found.stored[pair, 2]]
    return slots


@kernel
def _one_to_one(found: Correspondences, order: Ints, slots: Ints, misfits: Floats) -> tuple[Ints, Floats]:
    """The pairs that fit, and their evidence. Each keypoint counts once: in the pair where it has most."""
    kept, evidence, count = np.empty(len(order) + 1, np.int64), np.empty(len(order) + 1, np.float32), 0
    for item in each(len(order)):
        misfit = misfits[found.reference[order[item]], slots[item]]
        append(evidence, count, misfit, misfit < _MAX_MISFIT)
        count = append(kept, count, order[item], misfit < _MAX_MISFIT)
    for item in each(count):
        evidence[item] = np.log(np.float32(1) + found.ratio[kept[item]] * np.exp(-evidence[item]))
    highest, sole = np.empty(len(misfits) * MAX_KEYPOINTS, np.float32), np.ones(count, np.bool_)
    for keypoints in (found.ours, found.theirs):
        keys = np.empty(count, np.uint32)
        for item in each(count):
            keys[item] = np.uint32(keypoints[kept[item]]) * len(misfits) + found.reference[kept[item]]
            highest[keys[item]] = 0
        for item in each(count):
            raise_to(highest, keys[item], evidence[item])
        for item in each(count):
            sole[item] &= evidence[item] == highest[keys[item]]
    return kept[:count][sole], evidence[:count][sole]
