"""Making a city's word list, and publishing it only if it does no worse on photos that it was not made from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from sightmark.arrays import Floats
from sightmark.signature import Signature
from sightmark.signing import Plan, Query, best_first, draft
from sightmark.word_list import WordList
from sightmark_server.index.city_index import CityIndex
from sightmark_server.learning.examples import Example
from sightmark_server.learning.word_choice import choose_words, levels_of
from sightmark_server.learning.word_gains import word_gains
from sightmark_server.ranking.shortlist import shortlist

MAX_REFERENCES = 3000  # that serve as queries
HOLD_BACK = 6  # one in so many photos of a landmark
MAX_HELD_BACK = 200
MIN_HELD_BACK = 5  # with fewer, nothing can vouch for anonymous examples, and they are left out
TRIAL = Plan(code_bytes=0, grid_side=40, residual_bits=0, keypoints=100)
_WORK = 200_000_000  # references that serve as queries, times the city's photos


@dataclass(frozen=True)
class Boosted:
    word_list: WordList  # the current one, unless `published`
    published: bool
    score_before: float  # see `_trial`; both 0 if nothing could be held back
    score_after: float
    held_back: int

    @property
    def words(self) -> int:
        return self.word_list.listed


def boost(index: CityIndex, current: WordList | None, examples: Sequence[Example] = ()) -> Boosted:
    """The references are always among the queries: logged signatures hold only what the last list favoured."""
    standing = current or WordList.neutral(index.vocabulary)
    training, held_back = _references(index)
    for example in examples:
        vouched_for = len(held_back) >= MIN_HELD_BACK or not isinstance(example.asked, Signature)
        if vouched_for and example.landmark_id in index.photo_counts:
            training.append(example)
    if not training:
        return Boosted(standing, False, 0, 0, 0)

    queries = [word_gains(index, example) for example in training]
    chosen = choose_words(queries, _weights(training), index.vocabulary)
    candidate = WordList.of(index.vocabulary, levels_of(chosen, index.vocabulary))
    before, after = _trial(index, standing, held_back), _trial(index, candidate, held_back)
    published = after >= before and candidate.id != standing.id
    return Boosted(candidate if published else standing, published, before, after, len(held_back))


def _references(index: CityIndex) -> tuple[list[Example], list[Example]]:
    """References to train on and to hold back. The choice goes by age, so later photos do not change it."""
    places = index.labelled[np.argsort(index.photo_ids[index.labelled], kind="stable")]
    seen: Counter[int] = Counter()
    training: list[tuple[int, int]] = []  # each photo's turn among its landmark's, and its place
    held_back: list[tuple[int, int]] = []
    for place, landmark in zip(places.tolist(), index.landmark_ids[places].tolist(), strict=True):
        seen[landmark] += 1
        (held_back if seen[landmark] % HOLD_BACK == 4 else training).append((seen[landmark], place))

    def examples(chosen: list[tuple[int, int]], limit: int) -> list[Example]:
        rows = ((place, index.row_at(place)) for _, place in sorted(chosen)[:limit])
        return [Example(row.landmark_id, row.entry.as_query(index.vocabulary), place) for place, row in rows]

    limit = min(MAX_REFERENCES, _WORK // max(1, index.photo_count))
    return examples(training, limit), examples(held_back, min(MAX_HELD_BACK, limit // 4))


def _weights(examples: Sequence[Example]) -> Floats:
    """A landmark with many examples weighs more, but not in proportion. Anonymous ones never outweigh the rest."""
    groups = [(example.landmark_id, isinstance(example.asked, Signature)) for example in examples]
    counts, anonymous = Counter(groups), np.array([is_anonymous for _, is_anonymous in groups])
    weights: Floats = np.array([counts[group] ** -0.5 for group in groups])
    if anonymous.any():
        weights[anonymous] *= min(0.3, weights[~anonymous].sum() / weights[anonymous].sum())
    return weights


def _trial(index: CityIndex, word_list: WordList, held_back: Sequence[Example]) -> float:
    """From 0 to 1: by how much the right landmark's best photo beats all others, on average, in a small signature."""
    margins = []
    for example in held_back:
        query = cast(Query, example.asked)
        signature = draft(query, best_first(query, word_list)[: TRIAL.keypoints], TRIAL)
        found = shortlist(index, signature, None, index.live_without(example.place))
        right = index.landmark_ids[found.places] == example.landmark_id
        ours, theirs = (float(found.geometry[side].max(initial=0)) + 1 for side in (right, ~right))
        margins.append(ours**2 / (ours**2 + theirs**2))
    return sum(margins) / max(1, len(margins))
