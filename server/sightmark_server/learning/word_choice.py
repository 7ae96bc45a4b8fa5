"""Algorithm 1 of Ji et al., "A Low Bit Rate Vocabulary Coding Scheme for Mobile Landmark Search".

Words are chosen one after another. A query's ranking loss falls exponentially with the evidence that the chosen words
bring for its right photos, and that loss is its weight in the next round (equation 7), so words for the queries that
are still served badly come next (equation 6). It stops once the total loss is under the threshold; the paper's loop
condition has that inverted.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.features.vocabulary import Vocabulary
from sightmark.signature.word_list import TOP_LEVEL
from sightmark_server.learning.word_gains import Gains


class ChoiceOptions:
    loss_threshold = 0.02  # of the loss with no words; the words after that serve one photo each
    enough = 0.35  # the share of a query's gains that cuts its loss to 1 / e
    slack = 0.9  # a word is taken while it is worth this share of the next best, which spares most weighing
    # Of each landmark, for each level. A few show little of what the next photo will hold, and a list that is firm
    # about their words drops true matches.
    photos = 3
    local = 0.5  # the weight of the city's own photos in a word's cost, beside the world's 1: they are few


def choose_words(queries: Sequence[Gains], weights: Floats, vocabulary: Vocabulary) -> Ints:
    """The words in the order of their choice."""
    asker = np.repeat(np.arange(len(queries)), [len(query.words) for query in queries])
    words = np.concatenate([query.words for query in queries])
    gains = np.concatenate([query.gains / (ChoiceOptions.enough * (query.gains.sum() + 1e-9)) for query in queries])
    by_word = np.argsort(words, kind="stable")
    asker, relief = asker[by_word], -np.expm1(-gains[by_word])
    starts = np.searchsorted(words[by_word], np.arange(vocabulary.size + 1)).tolist()
    costs = _costs(queries, vocabulary)

    losses = weights / weights.sum() * np.array([len(query.words) > 0 for query in queries])
    total = float(losses.sum())
    floor = total * (
        np.exp(-1 / ChoiceOptions.enough) + ChoiceOptions.loss_threshold
    )  # all words together leave the first term
    first = np.bincount(words[by_word], losses[asker] * relief, vocabulary.size) / costs
    # A word's worth only ever falls, so it is weighed again only at the top of the heap.
    heap = [(-worth, word) for word, worth in enumerate(first.tolist()) if worth > 0]
    heapq.heapify(heap)
    chosen = []
    while heap and total > floor:
        _, word = heapq.heappop(heap)
        own = slice(starts[word], starts[word + 1])
        saved = losses[asker[own]] * relief[own]
        worth = saved.sum() / costs[word]
        if heap and worth < -ChoiceOptions.slack * heap[0][0]:
            heapq.heappush(heap, (-worth, word))
        else:
            chosen.append(word)
            losses[asker[own]] -= saved
            total -= saved.sum()
    return np.array(chosen, np.int64)


def levels_of(chosen: Ints, vocabulary: Vocabulary, photos_per_landmark: float) -> Ints:
    """The first words get the top level. Each lower level holds more of them."""
    levels, top = np.zeros(vocabulary.size, np.uint8), min(TOP_LEVEL, photos_per_landmark / ChoiceOptions.photos + 1)
    rank = (np.arange(len(chosen)) + 0.5) / max(1, len(chosen))
    levels[chosen] = np.rint(top * (1 - np.sqrt(rank)))
    return levels


def _costs(queries: Sequence[Gains], vocabulary: Vocabulary) -> Floats:
    """How often each word would take up room in a signature."""
    seen = np.bincount(np.concatenate([query.sent for query in queries]), minlength=vocabulary.size)
    world = vocabulary.frequency.astype(np.float64)
    costs: Floats = ChoiceOptions.local * seen / seen.mean() + world / world.mean()
    return costs
