"""The inverted lists: for each word, the photos that hold it, and how strongly."""

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.hsbof.scheme import Bag
from sightmark.kernels import each, kernel

_GAP = 1024  # photos whose postings are sooner read than skipped


def invert(bags: list[Bag], word_count: int) -> tuple[Ints, Array, Array]:
    """Where each word's list starts, and the lists: photos' numbers (uint16) and values."""
    counts = np.zeros(word_count + 1, np.int64)
    for bag in bags:
        counts[1:][bag.words] += 1
    starts = np.cumsum(counts)
    photos, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.uint8)
    free = starts.copy()
    for number, bag in enumerate(bags):
        postings = free[bag.words]
        photos[postings], values[postings] = number, bag.values
        free[bag.words] += 1
    return starts, photos, values


def parts_holding(numbers: Ints, starts: Ints, ends: Ints, photos: Array) -> tuple[Ints, Ints]:
    """For each run of these rising numbers, and then for each list: the part of the list that lies within the run."""
    breaks = np.flatnonzero(np.diff(numbers) > _GAP)
    bounds = np.concatenate([numbers[:1], numbers[breaks + 1], numbers[breaks] + 1, numbers[-1:] + 1])
    cuts = _bisect(photos, np.tile(starts, len(bounds)), np.tile(ends, len(bounds)), np.repeat(bounds, len(starts)))
    return cuts[: len(cuts) // 2], cuts[len(cuts) // 2 :]


@kernel
def _bisect(photos: Array, low: Ints, high: Ints, wanted: Ints) -> Ints:
    """All searches take each step together, so that their reads from memory overlap."""
    while (low < high).any():
        for search in each(len(low)):
            middle = (low[search] + high[search]) // 2
            above = (photos[np.minimum(middle, len(photos) - 1)] < wanted[search]) & (middle < high[search])
            low[search] += above * (middle + 1 - low[search])
            high[search] = middle + above * (high[search] - middle)
    return low


@kernel
def add_votes(
    votes: Floats,
    starts: Ints,
    ends: Ints,
    weights: Floats,
    photos: Array,
    values: Array,
    table: Floats,
    harmonic: bool,
) -> None:
    """For each word's weight q and each posting's value v, add q v to its photo; or, if `harmonic`, q v / (q + v)."""
    worth = np.empty(256, np.float32)
    for word in range(len(starts)):
        q, holders, held = weights[word], photos[starts[word] : ends[word]], values[starts[word] : ends[word]]
        for byte in each(256):
            worth[byte] = q * table[byte] / (q + table[byte]) if harmonic else q * table[byte]
        for posting in each(len(holders)):
            votes[holders[posting]] += worth[held[posting]]
