"""What the index holds of one photo."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Floats, Ints, nearest_byte
from sightmark.features.model import Model, describing
from sightmark.features.sift import extract, require_detail
from sightmark.features.vocabulary import FINE_DIMENSIONS, Vocabulary, as_bytes
from sightmark.hsbof.printed import scheme_named
from sightmark.photos import Photo
from sightmark.signing import SMALLEST_SIZE, Query, residuals_of

BACKGROUND = 0  # the landmark of a photo that is never named
MIN_GOOD_KEYPOINTS = 60  # with fewer, a photo is seldom recognised
MAX_KEYPOINTS = 8192  # the printed schemes have most: ten groupings of up to 819 regions
ASSIGNMENTS = 6  # words for each keypoint: the one that another photo sends may be any near one
# A record holds all words, then all odds, and so on. Each part starts so many bytes in, for each keypoint.
ODDS_AT, KEYPOINTS_AT, FINE_AT, KEYPOINT_BYTES = np.cumsum([2 * ASSIGNMENTS, ASSIGNMENTS, 4, FINE_DIMENSIONS]).tolist()

# What each byte stands for. Sizes are in octaves above SMALLEST_SIZE.
COORDINATE = ((np.arange(256) + 0.5) / 256).astype(np.float32)
OCTAVE = (np.arange(256) / 16 - 1).astype(np.float32)
SCORE = (np.arange(256) / 16 - 10).astype(np.float32)
ODDS = np.append(0, 2 ** (np.arange(1, 256) / 16 - 12)).astype(np.float32)


class AssignmentOptions:
    """Soft multiple assignment (Philbin et al., 2008). Stored odds depend on these, and the calibration on those."""

    probes = 5  # branches of the vocabulary: one more than a query takes, as a reference is described only once
    softness = 0.12  # of the choice among near words, in squared distance
    usual_words = 16384  # odds are relative to those of a word of a vocabulary of this size
    usual_keypoints = 1000  # and to those of a photo with so many: more keypoints offer more chance pairs
    spare_keypoints = 100  # added to a photo's own, so that a nearly blank one gets no huge odds


@dataclass(frozen=True, eq=False)
class Entry:
    """Keypoints are held best first, so that a shorter entry is a prefix."""

    frame: tuple[float, float]  # width and height, as fractions of the long side
    keypoints: Array  # (n, 4) bytes: COORDINATE across, COORDINATE down, OCTAVE, SCORE
    words: Array  # (n, ASSIGNMENTS) uint16, nearest first
    odds: Array  # (n, ASSIGNMENTS) bytes of ODDS: how much likelier each word is from this keypoint than by chance
    fine: Array  # (n, FINE_DIMENSIONS) int8: the start of the projected descriptor, to hold residual bits against
    code: Floats | None = None  # the learned model's vector
    roll: int = 0  # by which the photo was levelled before it was described; see `Photo.roll`

    @property
    def keypoint_count(self) -> int:
        return len(self.keypoints)

    def with_code(self, code: Floats | None) -> "Entry":
        return replace(self, code=code)

    def first(self, count: int) -> "Entry":
        keypoints, words, odds, fine = (part[:count] for part in (self.keypoints, self.words, self.odds, self.fine))
        return replace(self, keypoints=keypoints, words=words, odds=odds, fine=fine)

    def as_query(self, vocabulary: Vocabulary, model_tag: int = 0) -> Query:
        """The photo as a phone would describe it."""
        words = self.words[:, 0].astype(np.int64)
        sizes = SMALLEST_SIZE * 2 ** OCTAVE[self.keypoints[:, 2]]
        keypoints = COORDINATE[self.keypoints[:, :2]], sizes, SCORE[self.keypoints[:, 3]]
        residuals = residuals_of(self.fine, words, vocabulary)
        return Query(vocabulary, self.frame, *keypoints, words, *residuals, self.code, model_tag)

    def to_record(self) -> bytes:
        return b"".join(part.tobytes() for part in (self.words, self.odds, self.keypoints, self.fine))

    @classmethod
    def from_record(cls, record: Array, frame: tuple[float, float], code: Floats | None, roll: int) -> "Entry":
        count = len(record) // KEYPOINT_BYTES
        words, odds, keypoints, fine = np.split(record, [count * ODDS_AT, count * KEYPOINTS_AT, count * FINE_AT])
        assigned = words.view(np.uint16).reshape(count, ASSIGNMENTS), odds.reshape(count, ASSIGNMENTS)
        return cls(frame, keypoints.reshape(count, 4), *assigned, fine.view(np.int8).reshape(count, -1), code, roll)


class IndexedPhoto(NamedTuple):
    photo_id: int
    landmark_id: int
    entry: Entry


def describe_reference(photo: Photo, vocabulary: Vocabulary, model: Model | None = None) -> Entry:
    with describing(photo, model) as vector:
        return _keypoints_of(photo, vocabulary).with_code(vector())


def _keypoints_of(photo: Photo, vocabulary: Vocabulary) -> Entry:
    features, layers = scheme_named(vocabulary.scheme).descriptors_to_quantise(require_detail(extract(photo.levelled)))
    vectors = vocabulary.project(features.descriptors)
    words, distances = vocabulary.nearest(vectors, layers, count=ASSIGNMENTS, probes=AssignmentOptions.probes)
    keypoints = [
        nearest_byte(COORDINATE, features.points),
        nearest_byte(OCTAVE, np.log2(features.sizes / SMALLEST_SIZE)),
        nearest_byte(SCORE, features.scores),
    ]
    odds = nearest_byte(ODDS, _odds(words, distances, vocabulary))
    fine = as_bytes(vectors[:, :FINE_DIMENSIONS])
    return Entry(features.frame, np.column_stack(keypoints), words.astype(np.uint16), odds, fine, roll=photo.roll)


def _odds(words: Ints, distances: Floats, vocabulary: Vocabulary) -> Floats:
    """Damped where the photo repeats a word, as a row of windows does, and where it has many keypoints to offer."""
    options = AssignmentOptions
    shares = np.exp((distances[:, :1] - distances) / options.softness)
    shares /= shares.sum(axis=1, keepdims=True)
    repeats = np.bincount(words.ravel(), shares.ravel())[words] - shares
    chance = vocabulary.frequency[words] / vocabulary.frequency.mean(dtype=np.float32) / vocabulary.size
    crowding = (1 + repeats) * (len(words) + options.spare_keypoints) / options.usual_keypoints
    odds: Floats = shares / (chance * options.usual_words) / np.sqrt(crowding)
    return odds
