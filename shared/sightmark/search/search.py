"""A query, from its signature to its answer: shortlist and verify, then order the photos and name the landmark."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightmark.answer import DEFAULT_TOP
from sightmark.arrays import Floats, Ints, among
from sightmark.errors import NotFoundError
from sightmark.geo import Position
from sightmark.photos.levelling import turned_back
from sightmark.search.index.city import ABSENT, CityIndex
from sightmark.search.index.district import DistrictIndex
from sightmark.search.index.entry import COORDINATE
from sightmark.search.naming import Candidate, name
from sightmark.search.ordering import lead_with, order_scores
from sightmark.search.shortlist import Learned, best_of, learned_of, require_fit, shortlist
from sightmark.search.verification import MATCHED, verify
from sightmark.signature.coding import Signature


class DistrictOptions:
    """A large city is searched whole unless a sure name, or else the learned code, bears out the query's position."""

    city = 50_000  # photos; a smaller city costs little more than a district does
    least = 256  # photos in the district: enough rivals to tell what chance can reach
    most = 0.25  # of the city's
    sure = 0.98  # above any threshold: the position may be wrong, and the true landmark then no rival


class Hit(NamedTuple):
    photo_id: int
    landmark_id: int
    score: float


@dataclass(frozen=True)
class Result:
    references: list[Hit]  # best first
    match: Candidate | None  # the first candidate, if it is sure enough
    candidates: list[Candidate]  # best first
    threshold: float  # the confidence from which a candidate is the match


def search(index: CityIndex, signature: Signature, *, top: int = DEFAULT_TOP, near: Position | None = None) -> Result:
    """`near` is where the query was taken, rounded to about a kilometre."""
    options, learned = DistrictOptions, None
    if near and index.photo_count >= options.city:
        numbers = index.district_of(near)
        if max(options.least, top) <= len(numbers) <= options.most * index.photo_count:
            result = _search(DistrictIndex(index, numbers), signature, top, near)
            if result.match and result.match.confidence >= options.sure:
                return result
            if (learned := learned_of(index, signature, numbers)) and _points_into(numbers, learned, index):
                return result
    return _search(index, signature, top, near, learned)


def _points_into(district: Ints, learned: Learned, index: CityIndex) -> bool:
    """Whether the nearest code of all the city's is in the district. With a wrong position, it seldom is."""
    nearest = learned.numbers[best_of(learned.cosines, index.live[learned.numbers], 1)]
    return index.fully_coded and bool(among(nearest, district).any())


def _search(
    index: CityIndex, signature: Signature, top: int, near: Position | None, learned: Learned | None = None
) -> Result:
    found = shortlist(index, signature, index.live, near, learned=learned)
    match, candidates, threshold = name(index, signature, found, near)
    if not top:
        return Result([], match, candidates, threshold)
    scores = order_scores(index, found, expand=match is not None)
    if candidates:
        lead_with(index, found, scores, int(np.argmax(index.photo_ids[found.numbers] == candidates[0].photo_id)))
    best = best_of(scores, index.live, top)
    best = best[np.lexsort((index.photo_ids[best], -scores[best]))]
    columns = index.photo_ids[best].tolist(), index.landmark_ids[best].tolist(), scores[best].tolist()
    return Result(list(map(Hit, *columns)), match, candidates, threshold)


def matched_keypoints(index: CityIndex, signature: Signature, photo_id: int) -> Floats:
    """(m, 4): x and y in the levelled query, then in the reference, as fractions of each one's width and height."""
    require_fit(index, signature)
    numbers = index.numbers_of(np.array([photo_id]))
    if numbers[0] == ABSENT:
        raise NotFoundError(f"there is no photo {photo_id} in this city")
    entry = index.photo_at(int(numbers[0])).entry
    evidence, partners, _ = verify(index, signature, numbers)
    matched = evidence[0] > MATCHED
    ours = (signature.cells[matched] + 0.5) / signature.grid
    theirs = COORDINATE[entry.keypoints[partners[0, matched], :2]] / entry.frame
    return np.column_stack([ours, turned_back(theirs, entry.roll, entry.frame)])
