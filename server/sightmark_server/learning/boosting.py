"""Making a city's word list, and publishing it only if it does no worse on photos that it was not made from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Floats
from sightmark.search.index.city import CityIndex
from sightmark.search.shortlist import shortlist
from sightmark.signature.coding import Signature
from sightmark.signature.word_list import WordList
from sightmark.signing import Plan, draft
from sightmark_server.learning.word_choice import choose_words, levels_of
from sightmark_server.learning.word_gains import Example, word_gains


class BoostingOptions:
    references = 3000  # that serve as queries
    work = 200_000_000  # and no more than this over the city's photos, as each search then takes longer
    hold_back = 6  # one in so many photos of a landmark,
    first_held_back = 4  # from this one on, so that a landmark with few keeps them all for learning
    most_held_back = 200
    least_held_back = 5  # with fewer, nothing can vouch for anonymous examples, and they are left out
    anonymous = 0.3  # the weight of an anonymous example, beside an operator's 1
    trial = Plan(code_bytes=0, grid_side=40, residual_bits=0, keypoints=100)  # a small signature, where lists differ


@dataclass(frozen=True)
class Boosted:
    word_list: WordList  # the current one, unless `published`
    published: bool
    score_before: float  # see `_trial`; both 0 if nothing could be held back
    score_after: float
    held_back: int


def boost(index: CityIndex, current: WordList | None, examples: Sequence[Example] = ()) -> Boosted:
    """The references are always among the queries: logged signatures hold only what the last list favoured."""
    standing, listed = current or WordList.neutral(index.vocabulary), set(index.labels[index.labelled].tolist())
    numbers, held_back = _references(index)
    training = [Example(int(index.labels[number]), index.photo_at(number).entry, number) for number in numbers]
    for example in examples:
        vouched_for = len(held_back) >= BoostingOptions.least_held_back or not isinstance(example.asked, Signature)
        if vouched_for and example.landmark_id in listed:
            training.append(example)
    if not training:
        return Boosted(standing, False, 0, 0, 0)

    chosen = choose_words([word_gains(index, example) for example in training], _weights(training), index.vocabulary)
    new = WordList.of(index.vocabulary, levels_of(chosen, index.vocabulary, len(training) / len(listed)))
    before = _trial(index, standing, held_back)
    after = before if new.id == standing.id else _trial(index, new, held_back)
    published = after >= before and new.id != standing.id
    return Boosted(new if published else standing, published, before, after, len(held_back))


def _references(index: CityIndex) -> tuple[list[int], list[int]]:
    """The numbers of those to learn from and to hold back. The choice goes by age, so later photos do not change it."""
    options, numbers = BoostingOptions, index.labelled[np.argsort(index.photo_ids[index.labelled], kind="stable")]
    seen: Counter[int] = Counter()
    turns = []  # each photo's turn among its landmark's, and its number
    for number, landmark in zip(numbers.tolist(), index.labels[numbers].tolist(), strict=True):
        seen[landmark] += 1
        turns.append((seen[landmark], number))
    turns.sort()
    training = [number for turn, number in turns if turn % options.hold_back != options.first_held_back]
    held_back = [number for turn, number in turns if turn % options.hold_back == options.first_held_back]
    limit = min(options.references, options.work // max(1, index.photo_count))
    return training[:limit], held_back[: min(options.most_held_back, limit // 4)]


def _weights(examples: Sequence[Example]) -> Floats:
    """A landmark with many examples weighs more, but not in proportion. Anonymous ones never outweigh the rest."""
    groups = [(example.landmark_id, isinstance(example.asked, Signature)) for example in examples]
    counts, anonymous = Counter(groups), np.array([is_anonymous for _, is_anonymous in groups])
    weights: Floats = np.array([counts[group] ** -0.5 for group in groups])
    if anonymous.any():
        weights[anonymous] *= min(BoostingOptions.anonymous, weights[~anonymous].sum() / weights[anonymous].sum())
    return weights


def _trial(index: CityIndex, word_list: WordList, held_back: Sequence[int]) -> float:
    """From 0 to 1: by how much the right landmark's best photo beats all others, on average."""
    margins = []
    for number in held_back:
        query = index.photo_at(number).entry.as_query(index.vocabulary)
        found = shortlist(index, draft(query, BoostingOptions.trial, word_list), index.live_without(number))
        right = index.labels[found.numbers] == index.labels[number]
        ours, theirs = (float(found.geometry[side].max(initial=0)) + 1 for side in (right, ~right))
        margins.append(ours**2 / (ours**2 + theirs**2))
    return sum(margins) / max(1, len(margins))
