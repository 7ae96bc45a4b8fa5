"""The photos that may show what the query shows, and the evidence for each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.errors import FormatError, MismatchError
from sightmark.packing import tag_of
from sightmark.search.index.city import CityIndex
from sightmark.search.verification import Verified, verify
from sightmark.signature.coding import Signature
from sightmark.signature.learned_code import code_fidelity, decode_code

_MANY = 2**15  # scores, of which one in _SAMPLED is looked at first
_SAMPLED = 64


class ShortlistOptions:
    photos = 90  # that are verified, which takes most of a search's time; with fewer, hard queries begin to miss
    by_code = 36  # of them are those with the nearest codes, where the query has one


class Learned(NamedTuple):
    """What the learned model says of a query."""

    vector: Floats
    fidelity: float  # by which its coding has shrunk all cosines
    similarity: Floats  # (photos,) the cosine with each photo's code; 0 where unknown


@dataclass(frozen=True, eq=False)
class Shortlist:
    allowed: Bools  # (photos,) which of the city's may be answered with
    votes: Floats  # (photos,)
    learned: Learned | None  # None unless the query has a code that the city can use
    numbers: Ints  # (r,) of the photos on the list, rising
    verified: Verified
    geometry: Floats  # (r,) the sum of each photo's evidence


def shortlist(index: CityIndex, signature: Signature, allowed: Bools) -> Shortlist:
    for segment in index.segments:
        segment.check_unchanged()
    require_fit(index, signature)
    votes, learned, options = vote(index, signature.words), _learned(index, signature), ShortlistOptions
    if learned is None:
        numbers = np.sort(best_of(votes, allowed, options.photos))
    else:
        by_votes = best_of(votes, allowed, options.photos - options.by_code if len(signature.words) else 0)
        numbers = np.union1d(by_votes, best_of(learned.similarity, allowed, options.by_code))
    verified = verify(index, signature, numbers)
    geometry = index.scheme.independent(verified.evidence, signature).sum(axis=1)
    return Shortlist(allowed, votes, learned, numbers, verified, geometry)


def require_fit(index: CityIndex, signature: Signature) -> None:
    """Refuse a signature that was made for something else."""
    vocabulary = index.vocabulary
    if signature.vocabulary_tag != vocabulary.tag or signature.word_bits != vocabulary.word_bits:
        raise MismatchError(
            "the signature was made with another vocabulary than this city's: fetch its word list again"
        )
    if signature.words.max(initial=0) >= vocabulary.size:
        raise FormatError("the signature holds a word that is not in its vocabulary")


def vote(index: CityIndex, words: Ints) -> Floats:
    """A first score for every photo of the city, deleted ones too, from the inverted lists alone. Higher is better."""
    if not len(words) or not index.segments:
        return np.zeros(len(index.live), np.float32)
    weighted = index.scheme.weights(words, index.vocabulary)
    scores = [index.scheme.scores(segment, *weighted, index.vocabulary) for segment in index.segments]
    return np.concatenate(scores, dtype=np.float32)


def best_of(scores: Floats, allowed: Bools, count: int) -> Ints:
    """The numbers of the `count` highest scores that are allowed, in no order."""
    if count >= len(scores):
        return np.flatnonzero(allowed)
    if len(scores) > _MANY:  # a sample's best tell how high to look, which spares partitioning them all
        sample = scores[::_SAMPLED]
        floor = sample[best_of(sample, allowed[::_SAMPLED], count)].min(initial=np.inf)
        if len(above := np.flatnonzero((scores > floor) & allowed)) > count:
            return above[np.argpartition(-scores[above], count)[:count]]
    numbers = np.argpartition(np.where(allowed, -scores, np.inf), count)[:count]
    return numbers[allowed[numbers]]


def _learned(index: CityIndex, signature: Signature) -> Learned | None:
    code = signature.code
    if not (code and index.model_id and code.model_tag == tag_of(index.model_id)):
        if code and not len(signature.words):
            raise MismatchError("the signature holds only the code of a model that this server does not have")
        return None
    vector, similarity = decode_code(code.data).astype(np.float32), np.zeros(len(index.live), np.float32)
    for segment, start in zip(index.segments, index.starts, strict=False):
        if segment.model_id == index.model_id:
            near = segment.near_codes(vector)
            similarity[start + near] = segment.codes(near) @ vector
    return Learned(vector, code_fidelity(len(code.data)), similarity)
