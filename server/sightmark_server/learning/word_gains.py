"""What each word does for one query's ranking."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.signature import Signature
from sightmark.signing import Plan, draft
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.entry import ODDS
from sightmark_server.learning.examples import Example
from sightmark_server.ranking.shortlist import best_of, check
from sightmark_server.ranking.voting import vote

PLAN = Plan(code_bytes=0, grid_side=56, residual_bits=32, keypoints=1000)
RIGHT_PHOTOS = 24  # of the query's landmark, those with most votes, that its ranking should keep on top
CHANCE = 30.0  # a photo with less evidence than this was probably not matched at all
OWN = 0.1  # what a reference's keypoint is worth though no other photo has shown it


class Gains(NamedTuple):
    words: Ints  # each once
    gains: Floats  # the evidence that each brings for the photos that should be ranked first
    sent: Ints  # the word of every keypoint that the query could send


def word_gains(index: CityIndex, example: Example) -> Gains:
    asked = example.asked
    if isinstance(asked, Signature):
        signature = asked
    else:
        signature = draft(asked, np.arange(len(asked.words))[: PLAN.keypoints], PLAN)
    right = index.live_without(example.place) & (index.landmark_ids == example.landmark_id)
    places = np.sort(best_of(vote(index, signature.words), right, RIGHT_PHOTOS))
    evidence = check(index, signature, places).evidence
    totals = evidence.sum(axis=1)
    trust = np.clip(totals / CHANCE - 1, 0, 1)
    # A keypoint that is found in many photos is worth more, but not in proportion.
    found = np.sqrt(trust @ np.minimum(evidence / 5, 1))

    words, gains = signature.words, found
    if example.place is not None:
        # The next photo of this keypoint may send any of the words that it is filed under.
        entry = index.row_at(example.place).entry.first(len(found))
        shares = ODDS[entry.odds] * index.vocabulary.frequency[entry.words]
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        words, gains = entry.words.ravel().astype(np.int64), (shares * (found + OWN)[:, None]).ravel()
    distinct, inverse = np.unique(words, return_inverse=True)
    summed: Array = np.bincount(inverse, gains)
    return Gains(distinct[summed > 0], summed[summed > 0], signature.words)
