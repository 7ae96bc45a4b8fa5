"""The inverted lists: for each word, the photos that hold it, and how strongly."""

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.hsbof.scheme import Bag
from sightmark.kernels import each, kernel

SKIP = 256  # photos from one skip pointer to the next; part of the file format


def invert(bags: list[Bag], word_count: int) -> tuple[Ints, Array, Array, Array]:
    """Where each word's list starts, the lists (photos' numbers as uint16, and values), and their skip pointers.

    Those are (blocks, words): how far into each list the photos of each block of SKIP begin.
    """
    counts = np.zeros(word_count + 1, np.int64)
    for bag in bags:
        counts[1:][bag.words] += 1
    starts = np.cumsum(counts)
    photos, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.uint8)
    free, skips = starts.copy(), np.empty((-(-len(bags) // SKIP), word_count), np.uint16)
    for number, bag in enumerate(bags):
        if number % SKIP == 0:
            skips[number // SKIP] = (free - starts)[:-1]
        postings = free[bag.words]
        photos[postings], values[postings] = number, bag.values
        free[bag.words] += 1
    return starts, photos, values, skips


@kernel
def parts_of(blocks: Ints, words: Ints, starts: Ints, ends: Ints, skips: Array) -> tuple[Ints, Ints]:
    """(words, blocks): where in these words' lists each block's photos start and end."""
    firsts, lasts = np.empty((len(words), len(blocks)), np.int64), np.empty((len(words), len(blocks)), np.int64)
    for part, block in enumerate(blocks):
        for word in each(len(words)):
            firsts[word, part] = starts[word] + skips[block, words[word]]
            lasts[word, part] = starts[word] + skips[block + 1, words[word]] if block + 1 < len(skips) else ends[word]
    return firsts, lasts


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
