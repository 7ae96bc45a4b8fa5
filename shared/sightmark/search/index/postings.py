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


@kernel
def parts_holding(numbers: Ints, starts: Ints, ends: Ints, photos: Array) -> tuple[Ints, Ints]:
    """For each list and each run of these rising numbers, (lists, runs): the part of the list that lies within the run.

    All searches take each step together, so that their reads from memory overlap.
    """
    breaks = np.flatnonzero(numbers[1:] - numbers[:-1] > _GAP)
    bounds = np.concatenate((numbers[:1], numbers[breaks + 1], numbers[breaks] + 1, numbers[-1:] + 1))
    low, high = np.repeat(starts, len(bounds)), np.repeat(ends, len(bounds))
    wanted = (np.zeros((len(starts), 1), np.int64) + bounds).ravel()
    while (low < high).any():
        for search in each(len(low)):
            first, last = low[search], high[search]
            middle = (first + last) >> 1
            above = (photos[np.uint64(np.minimum(middle, len(photos) - 1))] < wanted[search]) & (middle < last)
            low[search], high[search] = first + above * (middle + 1 - first), middle + above * (last - middle)
    cuts = low.reshape((len(starts), 2, len(bounds) // 2))
    return cuts[:, 0].copy(), cuts[:, 1].copy()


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
    """For each word's weight q and each posting's value v, add q v to its photo; or, if `harmonic`, q v / (q + v).

    `starts` and `ends` are (words, parts of a list).
    """
    worth = np.empty(256, np.float32)
    for word in range(len(starts)):
        q = weights[word]
        for byte in each(256):
            worth[byte] = q * table[byte] / (q + table[byte]) if harmonic else q * table[byte]
        for part in range(starts.shape[1]):
            holders, held = photos[starts[word, part] : ends[word, part]], values[starts[word, part] : ends[word, part]]
            for posting in each(len(holders)):
                votes[holders[posting]] += worth[held[posting]]
