"""Overlays: a logo, caption or figure that is pasted on several references, and so says nothing of their landmark.

Two views of a thing always differ a little. A part of two photos was pasted on if it looks the same to the pixel while
the rest does not; or, as with a watermark that lets the photo through, if it alone keeps its exact size and place.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.features.vocabulary import UNIT
from sightmark.search.index.entry import Entry

_SHIFT = 4  # from a coordinate's byte to its block's
SIDE = 256 >> _SHIFT  # blocks along a photo's long side
SURE = 2  # the votes from which a block is an overlay's


class OverlayOptions:
    """Distances are between unit descriptors, squared. Set on pasted logos and figures, against real pairs of views."""

    tries = 3  # keypoints of one word that are compared
    similar, alike = 0.25, 0.07  # keypoints that may show the same thing, and that may be copies
    copied = 0.012  # the median that no second view reaches, so that one other photo is proof; else it takes two
    resampled = 0.045  # that of a copy at another size, and of a view from the next step
    density, least = 0.2, 4  # of the keypoints round a block, the share and the number that are pasted
    keypoints = 7  # in all
    growth = 3  # blocks by which the overlay is then followed through thinner matches
    most = 0.65  # of either photo's keypoints may lie under it; more, and the photo itself is the copy
    elsewhere = 0.04  # the share of the rest that does likewise, beyond which the whole view is much the same
    rigid, loose = 1, 8  # steps of a stored point, by which a shift may differ to be the same, or much the same
    stretched = 1.6  # a view's shifts vary smoothly, so that more than so many are much the same for each that is
    enclosed = 0.95  # of the pairs with that shift; a camera on a tripod leaves some all over
    rigid_density = 0.04  # lower, as most keypoints under a watermark are the photo's own


class Overlay(NamedTuple):
    """In each of two photos, (SIDE * SIDE,) votes for its blocks."""

    first: Array
    second: Array


def blocks_of(keypoints: Array) -> Ints:
    """For (n, 2 or more) stored bytes."""
    blocks: Ints = (keypoints[:, 1] >> _SHIFT).astype(np.int64) * SIDE + (keypoints[:, 0] >> _SHIFT)
    return blocks


def covered_blocks(photos: Ints, votes: Array) -> tuple[Ints, Bools]:
    """From votes (k, blocks) for these k photos: each photo once, rising, and its blocks that have enough."""
    distinct, rows = np.unique(photos, return_inverse=True)
    summed = np.zeros((len(distinct), SIDE**2), np.int32)
    np.add.at(summed, rows, votes)
    return distinct, summed >= SURE


def shared_overlay(first: Entry, second: Entry) -> Overlay | None:
    options, (partners, distances) = OverlayOptions, _nearest_in(second, first)
    similar, alike, blocks = distances < options.similar, distances < options.alike, blocks_of(first.keypoints)
    if regions := _regions(alike, options.density, first, second, partners):
        under = regions.first[blocks]
        distance = np.median(distances[under & similar])
        if distance <= options.copied:
            return Overlay(*(each * np.uint8(SURE) for each in regions))
        subject = _is_the_subject(regions.first, first) and _is_the_subject(regions.second, second)
        if distance <= options.resampled and alike[~under].mean() <= options.elsewhere and not subject:
            return regions
    off = _off_the_commonest_shift(first, second, partners, similar)
    rigid = off <= options.rigid
    regions = _regions(rigid, options.rigid_density, first, second, partners)
    if not regions or np.count_nonzero(off <= options.loose) > options.stretched * np.count_nonzero(rigid):
        return None
    return regions if regions.first[blocks[rigid]].mean() >= options.enclosed else None


def _regions(matched: Bools, density: float, first: Entry, second: Entry, partners: Ints) -> Overlay | None:
    """Where the first's matched keypoints lie thick, in both photos, unless that is nowhere or nearly everywhere."""
    options, blocks, other_blocks = OverlayOptions, blocks_of(first.keypoints), blocks_of(second.keypoints)
    matches, keypoints = (_around(np.bincount(blocks, weights, SIDE**2))[blocks] for weights in (matched, None))
    thick = matched & (matches >= np.maximum(density * keypoints, options.least))
    if thick.sum() < options.keypoints:
        return None
    for _ in range(options.growth):
        thick = matched & (_around(np.bincount(blocks[thick], None, SIDE**2))[blocks] > 0)
    ours, theirs = (
        _around(np.bincount(at, None, SIDE**2)) > 0 for at in (blocks[thick], other_blocks[partners[thick]])
    )
    return Overlay(ours, theirs) if max(ours[blocks].mean(), theirs[other_blocks].mean()) <= options.most else None


def _off_the_commonest_shift(first: Entry, second: Entry, partners: Ints, similar: Bools) -> Floats:
    """How far each similar pair lies from it. A watermark keeps its place, so only the frames' difference shifts it."""
    shifts = first.keypoints[:, :2].astype(np.int64) - second.keypoints[partners, :2]
    half = 128 * np.subtract(first.frame, second.frame)
    placed = similar & (np.abs(shifts - half) <= np.abs(half) + OverlayOptions.rigid).all(axis=1)
    codes, counts = np.unique((shifts[placed] + 256) @ (512, 1), return_counts=True)
    commonest = np.array(divmod(codes[counts.argmax()], 512)) - 256 if len(codes) else 0
    return np.where(similar, np.abs(shifts - commonest).max(axis=1), np.inf)


def _nearest_in(entry: Entry, asking: Entry) -> tuple[Ints, Floats]:
    """For each of the asking photo's keypoints, the entry's nearest that has its word first or second."""
    order = np.argsort(words := entry.words[:, :2].ravel(), kind="stable")
    starts = np.searchsorted(words[order], asking.words[:, 0])
    tried = order[np.minimum(starts[:, None] + np.arange(OverlayOptions.tries), len(order) - 1)] // 2
    differences = asking.fine[:, None].astype(np.float32) - entry.fine[tried]
    distances = np.einsum("ktd,ktd->kt", differences, differences) / UNIT**2
    return tried[np.arange(len(tried)), distances.argmin(axis=1)], distances.min(axis=1)


def _around(counts: Array) -> Floats:
    """The sum over each block and its eight neighbours."""
    grid = counts.reshape(SIDE, SIDE).astype(np.float32)
    return np.asarray(
        cv2.boxFilter(grid, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT), np.float32
    ).ravel()


def _is_the_subject(region: Bools, entry: Entry) -> bool:
    """A far tower keeps its looks while the foreground changes. It holds the middle, and is clear of the bottom."""
    grid, (columns, rows) = region.reshape(SIDE, SIDE), np.ceil(np.array(entry.frame) * SIDE - 0.5).astype(int)
    return bool(grid[: rows * 2 // 3, columns // 2].any() and not grid[rows - 1].any())
