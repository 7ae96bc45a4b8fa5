"""A query, from its signature to its answer: shortlist and check, then order the photos and name the landmark."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats
from sightmark.errors import NotFoundError
from sightmark.photos import Photo
from sightmark.signature import Signature, decode
from sightmark.signing import sign
from sightmark.vocabulary import default_vocabulary
from sightmark.word_list import WordList
from sightmark_server.index.city_index import NOWHERE, CityIndex
from sightmark_server.index.entry import PLACE, describe_reference
from sightmark_server.index.links import Links
from sightmark_server.index.segment import Row, Segment, write_segment
from sightmark_server.ranking.naming import MATCHED, Candidate, name
from sightmark_server.ranking.ordering import order_scores
from sightmark_server.ranking.shortlist import best_of, check, shortlist, usable_vector

__all__ = ["Candidate", "Hit", "Result", "matched_keypoints", "search", "warm_up"]


class Hit(NamedTuple):
    photo_id: int
    landmark_id: int
    score: float


@dataclass(frozen=True)
class Result:
    references: list[Hit]  # best first
    match: Candidate | None  # the first candidate, if it is sure enough
    candidates: list[Candidate]  # best first


def search(index: CityIndex, signature: Signature, *, top: int = 5) -> Result:
    vector = usable_vector(index, signature)
    if not index.photo_count:
        return Result([], None, [])
    found = shortlist(index, signature, vector, index.live)
    scores = order_scores(index, found)
    best = best_of(scores, index.live, top)
    best = best[np.lexsort((index.photo_ids[best], -scores[best]))]
    columns = index.photo_ids[best].tolist(), index.landmark_ids[best].tolist(), scores[best].tolist()
    return Result(list(map(Hit, *columns)), *name(index, signature, found))


def matched_keypoints(index: CityIndex, signature: Signature, photo_id: int) -> Floats:
    """(m, 4): x and y in the query, then in the reference, as fractions of each one's width and height."""
    usable_vector(index, signature)
    places = index.places_of(np.array([photo_id]))
    if places[0] == NOWHERE:
        raise NotFoundError(f"there is no photo {photo_id} in this city")
    entry = index.row_at(int(places[0])).entry
    evidence, partners, _ = check(index, signature, places)
    matched = evidence[0] > MATCHED
    ours = (signature.cells[matched] + 0.5) / signature.grid
    theirs = PLACE[entry.keypoints[partners[0, matched], :2]] / entry.extent
    return np.minimum(np.column_stack([ours, theirs]), 1)


@cache
def warm_up() -> None:
    """Search a city of noise, so that the loops are compiled or loaded before anyone waits for them."""
    vocabulary = default_vocabulary()
    photo = Photo(np.random.default_rng(0).integers(0, 256, (16, 64, 3), np.uint8), None, (64, 16))
    entry, ids = describe_reference(photo, vocabulary), np.array([1, 2])
    links = replace(Links.empty(), sources=ids, targets=ids[::-1], strengths=np.ones(2, np.float32))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "segment")
        write_segment(path, [Row(1, 1, entry), Row(2, 1, entry)], vocabulary=vocabulary, model_id=None)
        index = CityIndex(vocabulary, [(Segment.open(path), ())], links=links)
        search(index, decode(sign(photo, vocabulary, WordList.neutral(vocabulary))))
