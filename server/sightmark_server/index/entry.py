"""What the index holds of one photo."""

from dataclasses import dataclass, replace

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features import extract, require_detail
from sightmark.photos import Photo
from sightmark.signing import SMALLEST_SIZE, Query, residuals_of
from sightmark.vocabulary import FINE_DIMENSIONS, Vocabulary, as_bytes, things_to_name

MIN_GOOD_KEYPOINTS = 60  # with fewer, a photo is seldom recognised
FILINGS = 6  # words that each keypoint is filed under: the one that another photo sends may be any near one
KEYPOINT_BYTES = 4 + 3 * FILINGS + FINE_DIMENSIONS
_PROBES = 5
_USUAL_WORDS = 16384  # odds are relative to those of a word of a vocabulary of this size
_SOFTNESS = 0.12  # of the choice among near words, in squared distance

# What each byte stands for. Sizes are in octaves above SMALLEST_SIZE.
PLACE = ((np.arange(256) + 0.5) / 256).astype(np.float32)
OCTAVE = (np.arange(256) / 16 - 1).astype(np.float32)
PROMISE = (np.arange(256) / 16 - 10).astype(np.float32)
ODDS = np.append(0, 2 ** (np.arange(1, 256) / 16 - 12)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Entry:
    """Keypoints are held best first, so that a shorter entry is a prefix."""

    extent: tuple[float, float]  # width and height, as fractions of the long side
    keypoints: Array  # (n, 4) bytes: PLACE across, PLACE down, OCTAVE, PROMISE
    words: Array  # (n, FILINGS) uint16, nearest first
    odds: Array  # (n, FILINGS) bytes of ODDS: how much likelier each word is from this keypoint than by chance
    fine: Array  # (n, FINE_DIMENSIONS) int8: the start of the projected descriptor, to hold residual bits against
    code: Floats | None = None  # the learned model's vector

    @property
    def keypoint_count(self) -> int:
        return len(self.keypoints)

    def with_code(self, code: Floats | None) -> "Entry":
        return replace(self, code=code)

    def first(self, count: int) -> "Entry":
        keypoints, words, odds, fine = (part[:count] for part in (self.keypoints, self.words, self.odds, self.fine))
        return Entry(self.extent, keypoints, words, odds, fine, self.code)

    def as_query(self, vocabulary: Vocabulary) -> Query:
        """The photo as a phone would describe it."""
        words = self.words[:, 0].astype(np.int64)
        sizes = SMALLEST_SIZE * 2 ** OCTAVE[self.keypoints[:, 2]]
        places = PLACE[self.keypoints[:, :2]], sizes, PROMISE[self.keypoints[:, 3]]
        return Query(vocabulary, self.extent, *places, words, residuals_of(self.fine, words, vocabulary), self.code)

    def to_record(self) -> bytes:
        """KEYPOINT_BYTES for each keypoint. The compiled loops read this layout too."""
        return b"".join(part.tobytes() for part in (self.words, self.odds, self.keypoints, self.fine))

    @classmethod
    def from_record(cls, record: Array, extent: tuple[float, float], code: Floats | None) -> "Entry":
        count = len(record) // KEYPOINT_BYTES
        words, odds, keypoints, fine = np.split(record, count * np.cumsum([2 * FILINGS, FILINGS, 4]))
        filed = words.view(np.uint16).reshape(count, FILINGS), odds.reshape(count, FILINGS)
        return cls(extent, keypoints.reshape(count, 4), *filed, fine.view(np.int8).reshape(count, -1), code)


def describe_reference(photo: Photo, vocabulary: Vocabulary) -> Entry:
    features, layers = things_to_name(require_detail(extract(photo)), vocabulary.scheme)
    vectors = vocabulary.project(features.descriptors)
    words, distances = vocabulary.nearest(vectors, layers, count=FILINGS, probes=_PROBES)
    octaves = np.log2(features.sizes / SMALLEST_SIZE)
    keypoints = [
        nearest_byte(PLACE, features.points),
        nearest_byte(OCTAVE, octaves),
        nearest_byte(PROMISE, features.promise),
    ]
    odds = nearest_byte(ODDS, _odds(words, distances, vocabulary))
    fine = as_bytes(vectors[:, :FINE_DIMENSIONS])
    return Entry(features.extent, np.column_stack(keypoints), words.astype(np.uint16), odds, fine)


def _odds(words: Ints, distances: Floats, vocabulary: Vocabulary) -> Floats:
    """Damped where the photo repeats a word, as a row of windows does, and where it has many keypoints to offer."""
    shares = np.exp((distances[:, :1] - distances) / _SOFTNESS)
    shares /= shares.sum(axis=1, keepdims=True)
    repeats = np.bincount(words.ravel(), shares.ravel())[words] - shares
    chance = vocabulary.frequency[words] / vocabulary.frequency.mean(dtype=np.float32) / vocabulary.size
    odds: Floats = shares / (chance * _USUAL_WORDS) / np.sqrt((1 + repeats) * (len(words) + 100) / 1000)
    return odds


def nearest_byte(table: Floats, values: Floats) -> Array:
    """The byte that stands for the nearest value."""
    return np.searchsorted((table[1:] + table[:-1]) / 2, values).astype(np.uint8)
