"""Queries with known answers, asked of cities of many shapes: what the confidence is fitted to."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.accuracy.samples import Sample
from sightmark.features.vocabulary import Vocabulary
from sightmark.search.candidates import Candidates, candidates_of
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND, Entry, IndexedPhoto
from sightmark.search.index.segment import Segment
from sightmark.search.shortlist import shortlist
from sightmark.signing import draft, plan
from sightmark_server.learning.boosting import boost

Photos = Sequence[Sample[Entry]]

_FOLDS = 3
_STRANGERS = 60  # asked of each city
_HEADER_BYTES = 10
_MODEL_ID = "0000"


@dataclass(frozen=True)
class Layout:
    city: str
    shape: str
    references: Photos
    asked: Photos


@dataclass(frozen=True)
class Case:
    city: str
    shape: str
    budget: int
    role: str  # known, neighbour or stranger
    candidates: Candidates
    right: list[bool]  # for each candidate


def layouts(cities: dict[str, Photos], world: Photos, folds: int = _FOLDS) -> Iterator[Layout]:
    """Each city whole, halved both ways, and with a few photos a landmark; then all of them as one large city."""
    rng = random.Random(0)
    background, strangers = world[::2], list(world[1::2])
    for fold in range(folds):
        for city, photos in cities.items():
            groups, asked = _held_back(photos, fold)
            few = [rng.sample(group, min(len(group), fold + 1)) for group in groups[fold % 2 :: 2]]
            shapes = [("whole", [*groups, background]), ("half", groups[::2]), ("half", groups[1::2]), ("few", few)]
            for shape, chosen in shapes:
                references = [photo for group in chosen for photo in group]
                others = rng.sample(strangers if shape == "whole" else world, _STRANGERS)
                yield Layout(city, shape, references, [*asked, *others])
    groups, asked = _held_back([photo for photos in cities.values() for photo in photos], 0)
    listed = [photo for number, group in enumerate(groups) if number % 5 for photo in group]
    singles = [replace(photo, landmark=photo.name) for photo in background]
    # No strangers here: some of the world's photos show the same place, and would be named rightly.
    yield Layout("all", "large", listed + singles, asked)


def cases_of(layout: Layout, vocabulary: Vocabulary, budgets: Sequence[int], rarer: Sequence[int]) -> list[Case]:
    """Each photo is asked at all of `budgets` and at one of `rarer`."""
    names = sorted({photo.landmark for photo in layout.references if photo.landmark})
    ids: dict[str | None, int] = {name: number for number, name in enumerate(names, 1)}
    photos = (
        IndexedPhoto(n, ids.get(each.landmark, BACKGROUND), each.description)
        for n, each in enumerate(layout.references, 1)
    )
    index, cases = CityIndex(vocabulary, [(Segment.of(photos, vocabulary, _MODEL_ID), ())], model_id=_MODEL_ID), []
    word_list = boost(index, None).word_list
    for turn, photo in enumerate(layout.asked):
        query = photo.description.as_query(vocabulary)
        role = "known" if photo.landmark in ids else "neighbour" if photo.landmark else "stranger"
        for budget in (*budgets, rarer[turn % len(rarer)]):
            spending = plan(query, budget)
            fitting = max(0, spending.keypoints * (budget - _HEADER_BYTES) // budget - bool(spending.code_bytes) * 3)
            signature = draft(query, replace(spending, keypoints=fitting), word_list)
            found = shortlist(index, signature, index.live)
            among = candidates_of(index, signature, found, trust_code=True)
            right = index.labels[found.numbers[among.best]] == ids.get(photo.landmark, -1)
            if among.best:
                cases.append(Case(layout.city, layout.shape, budget, role, among, right.tolist()))
    return cases


def _held_back(photos: Photos, fold: int) -> tuple[list[list[Sample[Entry]]], list[Sample[Entry]]]:
    """Each landmark's references, and the photos to ask about."""
    groups, asked = [], []
    for landmark in sorted({str(photo.landmark) for photo in photos}):
        own = [photo for photo in photos if photo.landmark == landmark]
        held = range(fold % min(_FOLDS, len(own)), len(own), _FOLDS) if len(own) > 1 else range(0)
        groups.append([photo for number, photo in enumerate(own) if number not in held])
        asked += (own[number] for number in held)
    return groups, asked
