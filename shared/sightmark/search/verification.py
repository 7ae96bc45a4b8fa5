"""The geometric check of references against a query: pair keypoints, fit transforms, and count what each explains.

A pair counts for the log of its likelihood ratio, which falls with its distance from where it should lie.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.kernels import add_to, append, each, kernel, raise_to, take_turns
from sightmark.search.correspondences import Correspondences, Probe, probe_of
from sightmark.search.geometry import GeometryOptions, Pairs, fit_transforms
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import COORDINATE, MAX_KEYPOINTS, OCTAVE
from sightmark.search.index.overlays import blocks_of
from sightmark.signature.coding import Signature

MATCHED = 1.0  # the evidence from which a keypoint counts as matched
_MAX_PAIRS = 4096  # of one reference, which bounds the work for any signature; the likeliest are kept
_MAX_MISFIT = 7  # a pair that is farther off counts for next to nothing
_GAIN_STEPS = 16  # pairs are ordered by their gain, to within one part in so many
_GRADES = 192  # of such steps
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
    sources: Array  # for each pair: which correspondence it is,
    slots: Array  # and its slot, counted through all rows


def verify(index: CityIndex, signature: Signature, numbers: Ints, *, overlays: bool = False) -> Verified:
    """Check the photos with these numbers, which rise. Their known overlays count only if `overlays`."""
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
    """A counting sort, by reference and falling gain."""
    gains, graded = np.log(1 + found.ratio), np.zeros((references, _GRADES), np.uint32)
    sources, keys = _sort_keys(found, gains, graded.ravel())
    ends = graded.cumsum(axis=1, dtype=np.uint32)
    held = np.minimum(-(-ends[:, -1].astype(np.int64) // _VECTOR) * _VECTOR, _MAX_PAIRS)
    columns = np.zeros((len(Pairs._fields), references, held.max() + 1), np.float32)
    slots = _fill(columns, probe, found, gains, sources, keys, (ends - graded).ravel())
    return _Table(Pairs._make(columns), held, sources, slots)


@kernel
def _sort_keys(found: Correspondences, gains: Floats, counts: Array) -> tuple[Array, Array]:
    """The correspondences that are likelier than chance, and the key of each. `counts` gets how many have each key."""
    reference, ratio, numbers = found.reference, found.ratio, np.arange(len(gains)).astype(np.uint32)
    sources, count = np.empty(len(gains) + 1, np.uint32), 0
    for pair in each(len(gains)):
        count = append(sources, count, numbers[pair], ratio[pair] > 1)
    keys = np.empty(count, np.uint32)
    for item in each(count):
        grade = np.uint32(np.minimum(np.float32(_GAIN_STEPS) * gains[sources[item]], np.float32(_GRADES - 1)))
        keys[item] = np.uint32(reference[sources[item]]) * _GRADES + (_GRADES - 1) - grade
        add_to(counts, keys[item], np.uint32(1))
    return sources[:count], keys


@kernel
def _fill(
    columns: Floats, probe: Probe, found: Correspondences, gains: Floats, sources: Array, keys: Array, free: Array
) -> Array:
    """`free` holds each key's first slot in its row. Returns the slots."""
    reference, ours, _, _, stored = found
    flat, width, slots = columns.reshape((len(columns), -1)), np.uint32(columns.shape[2]), np.empty_like(sources)
    for item in each(len(sources)):
        slots[item] = reference[sources[item]] * width + np.minimum(take_turns(free, keys[item]), _MAX_PAIRS)
    x, y, u, v, zoom, gain = flat[0], flat[1], flat[2], flat[3], flat[4], flat[5]
    for item in each(len(sources)):
        pair, at, keypoint = sources[item], slots[item], ours[sources[item]]
        x[at], y[at], gain[at] = probe.x[keypoint], probe.y[keypoint], gains[pair]
        u[at], v[at] = COORDINATE[stored[pair, 0]], COORDINATE[stored[pair, 1]]
        zoom[at] = probe.octave[keypoint] - OCTAVE[stored[pair, 2]]
    return slots


@kernel
def _one_to_one(found: Correspondences, table: _Table, misfits: Floats) -> tuple[Ints, Floats]:
    """The correspondences that fit, and their evidence. Each keypoint counts once: in the pair where it has most."""
    sources, slots, by_slot, count = table.sources, table.slots, misfits.reshape(-1), 0
    kept, evidence = np.empty(len(sources) + 1, np.int64), np.empty(len(sources) + 1, np.float32)
    for item in each(len(sources)):
        misfit = by_slot[slots[item]]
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
