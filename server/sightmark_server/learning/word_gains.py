"""What each word does for the ranking of one past query."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import ODDS, Entry
from sightmark.search.shortlist import best_of
from sightmark.search.verification import verify
from sightmark.signature.coding import Signature
from sightmark.signing import Plan, Query, draft


class GainOptions:
    plan = Plan(code_bytes=0, grid_side=56, residual_bits=32, keypoints=1000)  # all that any budget is likely to send
    photos = 24  # of the query's landmark, those with most votes, that its ranking should keep on top
    chance = 30.0  # a photo with less evidence than this was probably not matched at all; with twice this, it was
    sure = 5.0  # the evidence from which a keypoint counts as wholly found in a photo
    own = 0.1  # what a reference's keypoint is worth though no other photo has shown it


@dataclass(frozen=True, eq=False)
class Example:
    """A query with its answer."""

    landmark_id: int
    asked: Query | Signature | Entry  # an operator's photo, the signature that someone anonymous sent, or a reference
    number: int | None = None  # of that reference, in the index


class Gains(NamedTuple):
    words: Ints  # each once
    gains: Floats  # the evidence that each brings for the photos that should be ranked first
    sent: Ints  # the word of every keypoint that the query could send


def word_gains(index: CityIndex, example: Example) -> Gains:
    asked, options = example.asked, GainOptions
    query = asked.as_query(index.vocabulary) if isinstance(asked, Entry) else asked
    signature = draft(query, options.plan) if isinstance(query, Query) else query
    right = index.live_without(example.number) & (index.labels == example.landmark_id)
    evidence = verify(index, signature, np.sort(best_of(index.votes(signature), right, options.photos))).evidence
    trust = np.clip(evidence.sum(axis=1) / options.chance - 1, 0, 1)
    # A keypoint that is found in many photos is worth more, but not in proportion.
    words, gains = signature.words, np.sqrt(trust @ np.minimum(evidence / options.sure, 1))
    if isinstance(asked, Entry):  # the next photo of this keypoint may send any of the words that it is assigned to
        entry = asked.first(len(gains))
        shares = ODDS[entry.odds] * index.vocabulary.frequency[entry.words]
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        words, gains = entry.words.ravel().astype(np.int64), (shares * (gains + options.own)[:, None]).ravel()
    distinct, inverse = np.unique(words, return_inverse=True)
    summed: Array = np.bincount(inverse, gains)
    return Gains(distinct[summed > 0], summed[summed > 0], signature.words)
