"""The photos that may show what the query shows, and the evidence for each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats, Ints, among
from sightmark.errors import FormatError, MismatchError
from sightmark.geo import Position
from sightmark.packing import tag_of
from sightmark.search.index.city import CityIndex
from sightmark.search.verification import Verified, verify
from sightmark.signature.coding import Signature
from sightmark.signature.learned_code import code_fidelity, decode_code

_MANY = 2**15  # scores, of which one in _SAMPLED is looked at first
_SAMPLED = 64


class ShortlistOptions:
    by_code = 0.4  # the share of the list that goes to the photos with the nearest codes, where the query has one
    nearby = 0.6  # the share that is kept for the district of a position; the rest find what a wrong one would miss
    chance_geometry = 25  # evidence that unrelated photos reach
    geometry = 0.3  # what evidence above chance adds to a cosine


class Learned(NamedTuple):
    """What the learned model says of a query."""

    vector: Floats
    fidelity: float  # by which its coding has shrunk all cosines
    numbers: Ints  # rising, of the photos whose codes were compared: in a large city, only the nearest
    codes: Floats  # (numbers, DIMENSIONS)
    similarity: Floats  # (photos,) the cosine with each photo's code; 0 where unknown

    @property
    def cosines(self) -> Floats:
        """(numbers,)"""
        return self.similarity[self.numbers]


@dataclass(frozen=True, eq=False)
class Shortlist:
    allowed: Bools  # (photos,) which of the city's may be answered with
    votes: Floats  # (photos,)
    learned: Learned | None
    numbers: Ints  # (r,) of the photos on the list, rising
    verified: Verified
    geometry: Floats  # (r,) the sum of each photo's evidence
    nearby: Bools  # (r,) in the district of the query's position

    @cached_property
    def strength(self) -> Floats:
        """(r,) geometry and code together, on the scale of a cosine."""
        return self.above_chance + self.learned.similarity[self.numbers] if self.learned else self.above_chance

    @property
    def above_chance(self) -> Floats:
        """(r,) what geometry adds to a cosine, which for chance is next to nothing."""
        return ShortlistOptions.geometry * np.log1p(np.square(self.geometry / ShortlistOptions.chance_geometry))


def shortlist(
    index: CityIndex,
    signature: Signature,
    allowed: Bools,
    near: Position | None = None,
    *,
    overlays: bool = False,
    learned: Learned | None = None,
) -> Shortlist:
    """`near` is a rounded position. See `verify` for `overlays`. `learned` spares `learned_of` a second time."""
    for segment in index.segments:
        segment.check_unchanged()
    require_fit(index, signature)
    district = index.district_of(near) if near else np.empty(0, np.int64)
    votes, learned = index.votes(signature), learned or learned_of(index, signature, district)
    by_code = round(ShortlistOptions.by_code * index.shortlisted) if learned else 0
    by_votes = index.shortlisted - by_code if len(signature.words) or not learned else 0
    numbers = np.sort(_best_with(district, votes, allowed, by_votes))
    if learned:
        coded, nearby = learned.numbers, np.flatnonzero(among(learned.numbers, district))
        numbers = np.union1d(numbers, coded[_best_with(nearby, learned.cosines, allowed[coded], by_code)])
    verified = verify(index, signature, numbers, overlays=overlays)
    geometry = index.scheme.independent(verified.evidence, signature).sum(axis=1)
    return Shortlist(allowed, votes, learned, numbers, verified, geometry, among(numbers, district))


def require_fit(index: CityIndex, signature: Signature) -> None:
    """Refuse a signature that was made for something else."""
    vocabulary = index.vocabulary
    if signature.vocabulary_tag != vocabulary.tag or signature.word_bits != vocabulary.word_bits:
        raise MismatchError(
            "the signature was made with another vocabulary than this city's: fetch its word list again"
        )
    if signature.words.max(initial=0) >= vocabulary.size:
        raise FormatError("the signature holds a word that is not in its vocabulary")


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


def _best_with(district: Ints, scores: Floats, allowed: Bools, count: int) -> Ints:
    """As `best_of`, with the district's best first."""
    if len(district) in (0, len(scores)):
        return best_of(scores, allowed, count)
    nearby = district[best_of(scores[district], allowed[district], round(count * ShortlistOptions.nearby))]
    allowed = allowed.copy()
    allowed[nearby] = False
    return np.append(nearby, best_of(scores, allowed, count - len(nearby)))


def learned_of(index: CityIndex, signature: Signature, district: Ints) -> Learned | None:
    """None unless the query has a code that the city can use."""
    code = signature.code
    if not (code and index.model_id and code.model_tag == tag_of(index.model_id)):
        if code and not len(signature.words):
            raise MismatchError("the signature holds only the code of a model that this server does not have")
        return None
    return compare_codes(index, decode_code(code.data).astype(np.float32), code_fidelity(len(code.data)), district)


def compare_codes(index: CityIndex, vector: Floats, fidelity: float, district: Ints) -> Learned:
    near, similarity = index.near_codes(vector, district), np.zeros(len(index.live), np.float32)
    codes = index.codes_at(near)
    similarity[near] = codes @ vector
    return Learned(vector, fidelity, near, codes, similarity)
