"""Queries with known answers, asked of cities of many shapes: what the confidence is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sightmark.features.vocabulary import Vocabulary
from sightmark.packs.references import packed_index
from sightmark.search.candidates import Candidates, candidates_of
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark.search.index.packed import WholeQuery
from sightmark.search.index.segment import Segment
from sightmark.search.shortlist import shortlist
from sightmark.signature.coding import Signature
from sightmark.signature.word_list import WordList
from sightmark.signing import Query, draft, plan
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.linking import link_photos
from tuning.layouts import Layout

_HEADER_BYTES = 10
_MODEL_ID = "0000"


@dataclass(frozen=True)
class Case:
    group: str
    city: str
    shape: str
    budget: int
    role: str  # known, neighbour or stranger
    candidates: Candidates
    right: list[bool]  # for each candidate


def cases_of(layout: Layout, vocabulary: Vocabulary, budgets: dict[str, Sequence[int]]) -> list[Case]:
    """Each photo is asked at all the budgets of each kind of evidence."""
    names = sorted({photo.landmark for photo in layout.references if photo.landmark})
    ids: dict[str | None, int] = {name: number for number, name in enumerate(names, 1)}
    photos = (
        IndexedPhoto(n, ids.get(each.landmark, BACKGROUND), each.description)
        for n, each in enumerate(layout.references, 1)
    )
    parts = [(Segment.of(photos, vocabulary, _MODEL_ID), ())]
    bare = CityIndex(vocabulary, parts, model_id=_MODEL_ID)
    index = CityIndex(vocabulary, parts, links=link_photos(bare, bare.photo_ids[bare.labelled]), model_id=_MODEL_ID)
    word_list, packed, cases = boost(index, None).word_list, packed_index(index), []
    for photo in layout.asked:
        role = "known" if photo.landmark in ids else "neighbour" if photo.landmark else "stranger"
        for kind, budget in ((each, size) for each, sizes in budgets.items() for size in sizes):
            entry = photo.description if kind.endswith("code") else photo.description.with_code(None)
            if kind in packed.kinds:
                searched, signature = packed, WholeQuery.of(entry, vocabulary, _MODEL_ID)
            else:
                searched, signature = index, _signature(entry.as_query(vocabulary), budget, word_list)
            found = shortlist(searched, signature, searched.live)
            among = candidates_of(searched, signature, found, trust_code=True)
            right = searched.labels[found.numbers[among.best]] == ids.get(photo.landmark, -1)
            if among.features:
                cases.append(Case(layout.group, layout.city, layout.shape, budget, role, among, right.tolist()))
    return cases


def _signature(query: Query, budget: int, word_list: WordList) -> Signature:
    """About as the coder would fill the budget, in far less time."""
    spending = plan(query, budget)
    fitting = max(0, spending.keypoints * (budget - _HEADER_BYTES) // budget - bool(spending.code_bytes) * 3)
    return draft(query, replace(spending, keypoints=fitting), word_list)
