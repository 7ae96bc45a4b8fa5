"""The geometric check of references against a query: pair keypoints, fit transforms, and count what each explains.

A pair counts for the log of its likelihood ratio, which falls with its distance from where it should lie.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.search.correspondences import Correspondences, Probe, probe_of
from sightmark.search.geometry import GeometryOptions, Pairs, fit_transforms
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import COORDINATE, MAX_KEYPOINTS, OCTAVE
from sightmark.search.index.overlays import blocks_of
from sightmark.search.kernels import append, each, kernel, raise_to
from sightmark.signature.coding import Signature

MATCHED = 1.0  # the evidence from which a keypoint counts as matched
_MAX_REFERENCES = 255  # in one call: a sort key has one byte for the reference
_MAX_PAIRS = 4096  # of one reference, which bounds the work for any signature; the likeliest are kept
_MAX_MISFIT = 7  # a pair that is farther off counts for next to nothing
_GAIN_STEPS = 16  # pairs are ordered by their gain, to within one part in so many
_VECTOR = 16  # rows are padded to a multiple, so that compiled loops have no slow remainder
_OPTIONS = GeometryOptions._make(map(np.float32, GeometryOptions()))


class CaptionOptions:
    """Cameras and editors print along the top and the bottom. Two photos that match only there share a caption."""

    top, bottom = 0.1, 0.17  # of the long side
    most = 0.3  # of the height, for each
    outweigh = 3  # all evidence counts for at most so many times that between them


_OUTWEIGH = CaptionOptions.outweigh  # compiled code sees no class


class Verified(NamedTuple):
    """For r references and a query of n keypoints."""

    evidence: Floats  # (r, n) what each of the query's keypoints counts for; 0 where it has no partner
    partners: Ints  # (r, n) the reference's keypoint, where there is evidence
    offered: Floats  # (r,) what all pairs would count for if all lay right: chance does better where more is offered


class _Table(NamedTuple):
    """The correspondences that are likelier than chance, laid out for `fit_transforms`."""

    pairs: Pairs  # a row for each reference, with a spare slot at its end that takes any excess
    counts: Ints  # (r,) the pairs in each row, with padding
    sources: Ints  # for each pair, row by row: which correspondence it is,
    slots: Ints  # and its slot in its row


def verify(index: CityIndex, signature: Signature, numbers: Ints, *, overlays: bool = False) -> Verified:
    """Check the photos with these numbers, which rise. Their known overlays count only if `overlays`."""
    assert len(numbers) <= _MAX_REFERENCES
    shape = len(numbers), len(signature.words)
    evidence, partners = np.zeros(shape, np.float32), np.zeros(shape, np.int16)
    if not evidence.size:
        return Verified(evidence, partners, np.zeros(len(numbers), np.float32))
    probe = probe_of(signature, index.vocabulary)
    found = index.correspondences(signature, probe, numbers)
    if not overlays and (covered := index.overlays_at(numbers)) is not None:
        pairs = np.flatnonzero(covered.any(axis=1).take(found.reference))
        found.ratio[pairs[covered[found.reference[pairs], blocks_of(found.stored.take(pairs, axis=0))]]] = 0
    table, inner, best = _table_of(probe, found, len(numbers)), _is_inner(signature), np.zeros(len(numbers))
    for misfits in fit_transforms(table.pairs, table.counts, _OPTIONS):
        _keep_better(found, *_one_to_one(found, table, misfits), inner, best, evidence, partners)
    return Verified(evidence, partners, table.pairs.gain.sum(axis=1))


@kernel
def _keep_better(
    found: Correspondences, inliers: Ints, values: Floats, inner: Bools, best: Floats, evidence: Floats, partners: Ints
) -> None:
    """Each photo keeps the evidence of the transform that counts for most, which is its `best`."""
    references, ours = found.reference[inliers], found.ours[inliers]
    totals = np.bincount(references, values, len(best))
    counted = np.minimum(totals, _OUTWEIGH * np.bincount(references, values * inner[ours], len(best)))
    better, shares = counted > best, counted / (totals + 1e-9)
    best[better], evidence[better] = counted[better], 0
    taken = np.flatnonzero(better[references])
    for item in each(len(taken)):
        pair, reference = taken[item], references[taken[item]]
        evidence[reference, ours[pair]] = values[pair] * shares[reference]
        partners[reference, ours[pair]] = found.theirs[inliers[pair]]


def _is_inner(signature: Signature) -> Bools:
    options, rows, down = CaptionOptions, signature.grid[1], signature.cells[:, 1] + 0.5
    top, bottom = (min(band * max(signature.grid), options.most * rows) for band in (options.top, options.bottom))
    inner: Bools = (down > top) & (down < rows - bottom)
    return inner


def _table_of(probe: Probe, found: Correspondences, references: int) -> _Table:
    gains = np.log(1 + found.ratio)
    keys, counts = _sort_keys(found, gains)
    counts = counts[:references]
    sources = np.argsort(keys, kind="stable")[: counts.sum()]
    held = np.minimum(-(-counts // _VECTOR) * _VECTOR, _MAX_PAIRS)
    pairs = Pairs._make(np.zeros((len(Pairs._fields), references, held.max() + 1), np.float32))
    return _Table(pairs, held, sources, _fill(pairs, probe, found, gains, sources, np.cumsum(counts) - counts))


@kernel
def _sort_keys(found: Correspondences, gains: Floats) -> tuple[Array, Ints]:
    """Two bytes for each: its reference, or _MAX_REFERENCES if it is no likelier than chance; then its falling gain.

    And how many have each first byte.
    """
    keys = np.empty(len(gains), np.uint16)
    for pair in each(len(gains)):
        row = np.maximum(found.reference[pair], np.uint16(_MAX_REFERENCES) * (found.ratio[pair] <= 1))
        keys[pair] = 256 * row + 255 - np.uint8(np.minimum(_GAIN_STEPS * gains[pair], 255))
    return keys, np.bincount(keys >> 8, minlength=256)


@kernel
def _fill(pairs: Pairs, probe: Probe, found: Correspondences, gains: Floats, sources: Ints, starts: Ints) -> Ints:
    """`starts` says where each reference's begin among the sources. Returns the slots."""
    slots = np.arange(len(sources))
    for item in each(len(sources)):
        pair = np.uint32(sources[item])
        slots[item] = np.minimum(slots[item] - starts[found.reference[pair]], _MAX_PAIRS)
        at, ours = (found.reference[pair], np.uint32(slots[item])), found.ours[pair]
        pairs.x[at], pairs.y[at], pairs.gain[at] = probe.x[ours], probe.y[ours], gains[pair]
        pairs.u[at], pairs.v[at] = COORDINATE[found.stored[pair, 0]], COORDINATE[found.stored[pair, 1]]
        pairs.zoom[at] = probe.octave[ours] - OCTAVE[found.stored[pair, 2]]
    return slots


@kernel
def _one_to_one(found: Correspondences, table: _Table, misfits: Floats) -> tuple[Ints, Floats]:
    """The correspondences that fit, and their evidence. Each keypoint counts once: in the pair where it has most."""
    sources, slots, count = table.sources, table.slots, 0
    kept, evidence = np.empty(len(sources) + 1, np.int64), np.empty(len(sources) + 1, np.float32)
    for item in each(len(sources)):
        misfit = misfits[found.reference[sources[item]], slots[item]]
        append(evidence, count, misfit, misfit < _MAX_MISFIT)
        count = append(kept, count, sources[item], misfit < _MAX_MISFIT)
    for item in each(count):
        evidence[item] = np.log(np.float32(1) + found.ratio[kept[item]] * np.exp(-evidence[item]))

    # By keypoint and reference. Only what is used is cleared.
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
