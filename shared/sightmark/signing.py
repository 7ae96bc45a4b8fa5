"""From a photo to its signature: describe all of it, then keep what is worth most in the city and fits the budget."""

import math
from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.errors import MismatchError
from sightmark.features import SIDE, extract, require_detail
from sightmark.learned_code import encode_code
from sightmark.model import Model
from sightmark.photos import Photo
from sightmark.signature import Code, Signature, encode_within, room_for_code
from sightmark.signature_limits import DEFAULT_BYTES, RESIDUAL_BITS, SCALES, USUAL_GEOMETRY_BITS, check_budget
from sightmark.vocabulary import FINE_DIMENSIONS, Vocabulary, things_to_name
from sightmark.word_list import WordList

SMALLEST_SIZE = 1.4 / SIDE  # what scale 0 stands for; each further scale is half an octave larger
LEVEL_WORTH = 0.6  # what a level of the word list adds to a keypoint's promise
REPEAT_COST = 0.3  # what it loses for each better keypoint with the same word
PROBES = 4


@dataclass(frozen=True, eq=False)
class Query:
    """All that could be sent of a photo."""

    vocabulary: Vocabulary
    extent: tuple[float, float]  # the photo's width and height; like points and sizes, as fractions of its long side
    points: Floats  # (n, 2)
    sizes: Floats  # (n,)
    promise: Floats  # (n,) falling
    words: Ints  # (n,)
    residuals: Ints  # (n,) FINE_DIMENSIONS bits each; see `residuals_of`
    vector: Floats | None = None  # the learned model's
    model_tag: int = 0


@dataclass(frozen=True)
class Plan:
    """How a budget is spent."""

    code_bytes: int
    grid_side: int
    residual_bits: int
    keypoints: int  # about as many fit


def sign(
    photo: Photo,
    vocabulary: Vocabulary,
    word_list: WordList,
    *,
    budget: int = DEFAULT_BYTES,
    model: Model | None = None,
) -> bytes:
    check_budget(budget)
    return compress(describe_query(photo, vocabulary, model), word_list, budget)


def describe_query(photo: Photo, vocabulary: Vocabulary, model: Model | None = None) -> Query:
    features, layers = things_to_name(require_detail(extract(photo)), vocabulary.scheme)
    vectors = vocabulary.project(features.descriptors)
    words = vocabulary.nearest(vectors, layers, count=1, probes=PROBES)[0][:, 0]
    places = features.extent, features.points, features.sizes, features.promise
    learned = (model.describe(photo), model.tag) if model else (None, 0)
    return Query(vocabulary, *places, words, residuals_of(vectors, words, vocabulary), *learned)


def compress(query: Query, word_list: WordList, budget: int) -> bytes:
    check_budget(budget)
    return encode_within(draft(query, best_first(query, word_list), plan(query, budget)), budget)


def plan(query: Query, budget: int) -> Plan:
    """The learned code comes first. Residual bits pay once there is room for most keypoints without them."""
    code_bytes = 0 if query.vector is None else min(room_for_code(budget), max(56, min(budget // 5, 96)))
    bits = 8 * (budget - code_bytes)
    bare = query.vocabulary.word_bits + USUAL_GEOMETRY_BITS
    wanted = min(len(query.words), 400)
    choices = RESIDUAL_BITS if query.vocabulary.scheme == "keypoints" else (0,)
    residual_bits = max(extra for extra in choices if not extra or bits >= wanted * (bare + extra))
    grid_side = 28 if bits < 1600 else 40 if bits < 8000 else 56
    return Plan(code_bytes, grid_side, residual_bits, bits // (bare + residual_bits))


def best_first(query: Query, word_list: WordList) -> Ints:
    """The keypoints' numbers, by their worth in the list's city."""
    if word_list.vocabulary_id != query.vocabulary.id or len(word_list.levels) != query.vocabulary.size:
        raise MismatchError(f"the word list is for vocabulary {word_list.vocabulary_id}, not {query.vocabulary.id}")
    by_word = np.argsort(query.words, kind="stable")
    repeats = np.empty(len(by_word))
    repeats[by_word] = np.arange(len(by_word)) - np.searchsorted(query.words[by_word], query.words[by_word])
    worth = query.promise + LEVEL_WORTH * word_list.levels[query.words] - REPEAT_COST * repeats
    return np.argsort(-worth, kind="stable")


def draft(query: Query, chosen: Ints, spending: Plan) -> Signature:
    """The signature of the chosen keypoints, in their order."""
    side = spending.grid_side
    columns, rows = (max(1, math.ceil(length * side - 1e-6)) for length in query.extent)
    code = None
    if query.vector is not None and spending.code_bytes:
        code = Code(query.model_tag, encode_code(query.vector, spending.code_bytes))
    return Signature(
        vocabulary_tag=query.vocabulary.tag,
        word_bits=query.vocabulary.word_bits,
        grid=(columns, rows),
        cells=np.clip(query.points[chosen] * side, 0, (columns - 1, rows - 1)).astype(np.int64),
        scales=np.clip(np.round(2 * np.log2(query.sizes[chosen] / SMALLEST_SIZE)), 0, SCALES - 1).astype(np.int64),
        words=query.words[chosen],
        residual_bits=spending.residual_bits,
        residuals=query.residuals[chosen] >> (FINE_DIMENSIONS - spending.residual_bits),
        code=code,
    )


def residuals_of(vectors: Array, words: Ints, vocabulary: Vocabulary) -> Ints:
    """For each coordinate, from the highest bit down, whether the vector lies above its word's centre."""
    above = vectors[:, :FINE_DIMENSIONS] > vocabulary.centres[words, :FINE_DIMENSIONS]
    return np.packbits(above, axis=1).view(">u4")[:, 0].astype(np.int64)
