"""The photos that may show what the query shows, and the evidence for each."""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.errors import FormatError, MismatchError
from sightmark.learned_code import decode_code
from sightmark.packing import tag_of
from sightmark.signature import Signature
from sightmark_server.index.city_index import CityIndex
from sightmark_server.ranking.correspondences import probe_of
from sightmark_server.ranking.geometry import Checked, Tolerances, check_records
from sightmark_server.ranking.voting import vote

BY_VOTES = 100
BY_CODE = 40
TOLERANCES = Tolerances()
_SIFTED = 64  # codes that are compared in full, from each large segment
_MANY = 2**15  # scores, of which one in _SAMPLED is looked at first
_SAMPLED = 64


@dataclass(frozen=True, eq=False)
class Shortlist:
    votes: Floats  # (photos,) for the whole city
    vector: Floats | None  # the query's learned code, if the city can use it
    likeness: Floats | None  # (photos,) the cosine of the learned codes, 0 where unknown; None if the query has none
    allowed: Bools  # (photos,) which may be answered with
    places: Ints  # (r,) rising
    checked: Checked
    geometry: Floats  # (r,) the sum of each photo's evidence


def shortlist(index: CityIndex, signature: Signature, vector: Floats | None, allowed: Bools) -> Shortlist:
    for segment in index.segments:
        segment.check_unchanged()
    votes = vote(index, signature.words)
    likeness = None if vector is None else _likeness(index, vector)
    if likeness is None:
        places = np.sort(best_of(votes, allowed, BY_VOTES))
    else:
        by_votes = best_of(votes, allowed, BY_VOTES - BY_CODE if len(signature.words) else 0)
        places = np.union1d(by_votes, best_of(likeness, allowed, BY_CODE))
    checked = check(index, signature, places)
    return Shortlist(votes, vector, likeness, allowed, places, checked, _totals(index, signature, checked.evidence))


def check(index: CityIndex, signature: Signature, places: Ints) -> Checked:
    """The geometric check of photos at rising places."""
    shape = len(places), len(signature.words)
    checked = Checked(np.zeros(shape, np.float32), np.zeros(shape, np.int16), np.zeros(len(places), np.float32))
    if len(signature.words):
        probe = probe_of(signature, index.vocabulary)
        for segment, rows, share in index.by_segment(places):
            with segment.records(rows) as records:
                check_records(probe, *records, TOLERANCES, Checked._make(part[share] for part in checked))
    return checked


def usable_vector(index: CityIndex, signature: Signature) -> Floats | None:
    """Refuse a signature that was made for something else, and decode its learned code if the city can use that."""
    vocabulary, code = index.vocabulary, signature.code
    if signature.vocabulary_tag != vocabulary.tag or signature.word_bits != vocabulary.word_bits:
        raise MismatchError(
            "the signature was made with another vocabulary than this city's: fetch its word list again"
        )
    if signature.words.max(initial=0) >= vocabulary.size:
        raise FormatError("the signature holds a word that is not in its vocabulary")
    if code and index.model_id and code.model_tag == tag_of(index.model_id):
        return decode_code(code.data)
    if code and not len(signature.words):
        raise MismatchError("the signature holds only the code of a model that this server does not have")
    return None


def best_of(scores: Floats, allowed: Bools, count: int) -> Ints:
    """The places of the `count` highest scores that are allowed, in no order."""
    if count >= len(scores):
        return np.flatnonzero(allowed)
    if len(scores) > _MANY:  # a sample's best tell how high to look, which spares partitioning them all
        sample = scores[::_SAMPLED]
        floor = sample[best_of(sample, allowed[::_SAMPLED], count)].min(initial=np.inf)
        if len(above := np.flatnonzero((scores > floor) & allowed)) > count:
            return above[np.argpartition(-scores[above], count)[:count]]
    falling = np.where(allowed, -scores, np.inf)
    places = np.argpartition(falling, count)[:count]
    return places[allowed[places]]


def _totals(index: CityIndex, signature: Signature, evidence: Floats) -> Floats:
    """A region of the tree lives on through many groupings, so under the printed schemes each place counts once."""
    if index.vocabulary.scheme != "keypoints" and evidence.size:
        cells = signature.cells @ (1, signature.grid[0])
        order = np.argsort(cells, kind="stable")
        evidence = np.maximum.reduceat(evidence[:, order], np.unique(cells[order], return_index=True)[1], axis=1)
    totals: Floats = evidence.sum(axis=1)
    return totals


def _likeness(index: CityIndex, vector: Floats) -> Floats:
    likeness = np.zeros(len(index.live), np.float32)
    for segment, start in zip(index.segments, index.starts, strict=False):
        if segment.model_id == index.model_id:
            rows = segment.near_codes(vector, _SIFTED)
            likeness[start + rows] = segment.codes(rows) @ vector.astype(np.float32)
    return likeness
