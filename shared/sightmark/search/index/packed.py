"""The index of a pack. Its roles are swapped: the references are short signatures, and the query is a whole entry."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints, ranges
from sightmark.features.vocabulary import Vocabulary
from sightmark.hsbof.scheme import GAIN
from sightmark.packing import tag_of
from sightmark.search.correspondences import MAX_REPEATS, Correspondences, Probe
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import ASSIGNMENTS, ODDS, Entry
from sightmark.search.index.positions import Positions
from sightmark.search.index.segment import Segment
from sightmark.signature.coding import Signature
from sightmark.signing import Plan, draft


class PackedPhotos(NamedTuple):
    photo_ids: Ints
    landmark_ids: Ints
    strongest_links: Floats  # see `CityIndex.strongest_links`
    has_code: Bools
    codes: Floats  # (photos, DIMENSIONS)
    bounds: Ints  # (photos + 1,) where each one's keypoints start
    words: Array  # (keypoints,) rising within each photo
    points: Array  # (keypoints, 3) bytes, as in `Entry.keypoints`


@dataclass(frozen=True, eq=False, kw_only=True)
class WholeQuery(Signature):
    """A photo that need not fit a budget: all its keypoints, and the entry that holds their other words."""

    entry: Entry

    @classmethod
    def of(cls, entry: Entry, vocabulary: Vocabulary, model_id: str | None) -> "WholeQuery":
        query = entry.as_query(vocabulary, tag_of(model_id) if model_id else 0)
        plan = Plan(code_bytes=192, grid_side=56, residual_bits=0, keypoints=entry.keypoint_count)
        return cls(**vars(draft(query, plan)), entry=entry)


class PackedIndex(CityIndex):
    """It is searched with a `WholeQuery`. So few keypoints need no inverted lists: all are looked up in the query's."""

    shortlisted = 25  # a phone has no compiler, and votes from so many keypoints seldom put the right photo lower

    def __init__(
        self, vocabulary: Vocabulary, photos: PackedPhotos, model_id: str | None, positions: Positions
    ) -> None:
        segment = _Codes(photos, vocabulary.id, model_id)
        super().__init__(vocabulary, [(segment, ())], model_id=model_id, positions=positions)
        self.kinds = "packed words", "packed code"
        self._photos = photos

    @cached_property
    def strongest_links(self) -> Floats:
        return self._photos.strongest_links

    def votes(self, signature: Signature) -> Floats:
        """As `Scheme.scores`, with the query's bag as the postings."""
        assert isinstance(signature, WholeQuery)
        entry, size = signature.entry, self.vocabulary.size
        bag = self.scheme.bag(entry.words, ODDS.take(entry.odds), self.vocabulary, size)
        table = np.full(size, -bag.norms[0], np.float32)
        table[bag.words] += self.scheme.values.take(bag.values)
        return self._sums(table.take(self._photos.words) * self._weights) / self._lengths / np.float32(bag.norms[1])

    def correspondences(self, signature: Signature, probe: Probe, numbers: Ints) -> Correspondences:
        assert isinstance(signature, WholeQuery)
        photos, words, odds = self._photos, signature.entry.words.ravel(), signature.entry.odds.ravel()
        order = np.argsort(words.astype(np.uint32) << 8 | ~odds)  # by word, and the likeliest first
        counts = np.bincount(words, minlength=self.vocabulary.size)
        reference, held = ranges(photos.bounds[numbers], np.diff(photos.bounds)[numbers])
        asked = photos.words[held]
        pair, listed = ranges((np.cumsum(counts) - counts)[asked], np.minimum(counts, MAX_REPEATS)[asked])
        reference, held, assignment = reference[pair], held[pair], order[listed]
        ratio = np.float32(GAIN) * self._weights[held] * ODDS.take(odds[assignment])
        ends = reference, assignment // ASSIGNMENTS, held - photos.bounds[numbers][reference]
        reference, ours, theirs = (each.astype(np.uint16) for each in ends)
        return Correspondences(reference, ours, theirs, ratio, photos.points.take(held, axis=0))

    @cached_property
    def _weights(self) -> Floats:
        """(keypoints,) less for a word that its photo repeats."""
        words, bounds = self._photos.words, self._photos.bounds
        first = np.append(True, np.append(words[1:] != words[:-1], True))
        first[bounds] = True
        repeats = np.diff(np.flatnonzero(first[: len(words) + 1]))
        return np.repeat(repeats.astype(np.float32) ** -0.5, repeats)

    @cached_property
    def _lengths(self) -> Floats:
        lengths: Floats = np.sqrt(np.maximum(np.diff(self._photos.bounds), 1), dtype=np.float32)
        return lengths

    def _sums(self, values: Floats) -> Floats:
        """Of each photo's keypoints."""
        sums, held = np.zeros(len(self.live), np.float32), np.diff(self._photos.bounds) > 0
        sums[held] = np.add.reduceat(values, self._photos.bounds[:-1][held])
        return sums


class _Codes(Segment):
    def __init__(self, photos: PackedPhotos, vocabulary_id: str, model_id: str | None) -> None:
        super().__init__(
            photos._asdict() | {"norms": np.empty(0), "record_starts": np.empty(0)}, vocabulary_id, model_id
        )
        self._codes = photos.codes

    def codes(self, numbers: Ints) -> Floats:
        return self._codes if len(numbers) == len(self._codes) else self._codes[numbers]
