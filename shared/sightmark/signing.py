"""From a photo to its signature: describe it, then keep what is worth most in the city and fits the budget."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sightmark.arrays import Array, Floats, Ints, earlier_alike
from sightmark.errors import MismatchError
from sightmark.features.model import Model, describing
from sightmark.features.sift import KeypointOptions, extract, require_detail
from sightmark.features.vocabulary import FINE_DIMENSIONS, UNIT, Vocabulary
from sightmark.hsbof.printed import scheme_named
from sightmark.photos import SIDE, Photo
from sightmark.signature.coding import Code, Signature, encode_within, room_for_code
from sightmark.signature.learned_code import encode_code
from sightmark.signature.limits import DEFAULT_BYTES, MAX_BYTES, SCALES, USUAL_GEOMETRY_BITS, check_budget
from sightmark.signature.word_list import WordList

SMALLEST_SIZE = 1.4 / SIDE  # what scale 0 stands for; each further scale is half an octave larger


class SigningOptions:
    """Chosen for the share of tuning photos that are named at each budget."""

    probes = 4  # branches of the vocabulary that are searched for a keypoint's word
    # The best keypoints that are described, for each byte and at least. The rest would bring 2% of those that are sent.
    weighed, least_weighed = 1.6, 800
    # A keypoint's worth is its score, and these. All but the first are per unit of a logarithm, or of an octave.
    level_worth = 0.25  # for each level of the word list
    size_worth = 0.2  # large keypoints are found again from farther off, and in other light
    distance_cost = 5  # for its squared distance from its word: the next photo of a far one gets another word
    frequency_cost = 0.45  # a common word says little
    repeat_cost = 0.45  # for the better keypoints with the same word
    crowding_cost = 0.3  # and for those in the same block, which say much the same
    blocks = 12  # along the photo's long side
    code_share = 0.2  # of the budget, for the learned code
    code_bytes = (56, 96)  # at least, if there is room; and at most, since its cosine with the vector is then 0.96
    bare_keypoints = 400  # once so many fit, residual bits are worth more than further keypoints
    grids = ((1600, 28), (8000, 40), (math.inf, 56))  # under so many bits, so many regions: fine ones cost bits


@dataclass(frozen=True, eq=False)
class Query:
    """All that could be sent of a photo."""

    vocabulary: Vocabulary
    frame: tuple[float, float]  # the photo's width and height; like points and sizes, as fractions of its long side
    points: Floats  # (n, 2)
    sizes: Floats  # (n,)
    scores: Floats  # (n,) falling
    words: Ints  # (n,)
    residuals: Ints  # (n,) FINE_DIMENSIONS bits each; see `residuals_of`
    distances: Floats  # (n,) from their words, squared
    vector: Floats | None = None  # the learned model's
    model_tag: int = 0

    def first(self, count: int | None) -> "Query":
        columns = "points", "sizes", "scores", "words", "residuals", "distances"
        return replace(self, **{name: getattr(self, name)[:count] for name in columns})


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
    return compress(describe_query(photo, vocabulary, model, budget=budget), word_list, budget)


def describe_query(
    photo: Photo, vocabulary: Vocabulary, model: Model | None = None, *, budget: int = MAX_BYTES
) -> Query:
    """For signatures of up to `budget` bytes."""
    check_budget(budget)
    scheme, limit = scheme_named(vocabulary.scheme), _weighed(vocabulary, budget) or KeypointOptions.most
    with describing(photo, model) as vector:
        features, layers = scheme.descriptors_to_quantise(require_detail(extract(photo.levelled, limit)))
        vectors = vocabulary.project(features.descriptors)
        words = vocabulary.nearest(vectors, layers, count=1, probes=SigningOptions.probes)[0][:, 0]
        learned = vector(), model.tag if model else 0
    keypoints = features.frame, features.points, features.sizes, features.scores
    return Query(vocabulary, *keypoints, words, *residuals_of(vectors, words, vocabulary), *learned)


def compress(query: Query, word_list: WordList, budget: int) -> bytes:
    check_budget(budget)
    budget = int(budget)  # it may be numpy's, or a float
    query = query.first(_weighed(query.vocabulary, budget))
    every_keypoint = replace(plan(query, budget), keypoints=len(query.words))  # the coder finds how many fit
    return encode_within(draft(query, every_keypoint, word_list), budget)


def _weighed(vocabulary: Vocabulary, budget: int) -> int | None:
    """How many of the best keypoints may be sent, and so need describing. The printed schemes pool them all."""
    if not scheme_named(vocabulary.scheme).verified:
        return None
    return min(max(SigningOptions.least_weighed, int(SigningOptions.weighed * budget)), KeypointOptions.most)


def plan(query: Query, budget: int) -> Plan:
    """The learned code comes first. Residual bits pay once there is room for most keypoints without them."""
    options, (least, most) = SigningOptions, SigningOptions.code_bytes
    share = min(max(least, int(budget * options.code_share)), most)
    code_bytes = 0 if query.vector is None else min(room_for_code(budget), share)
    bits = 8 * (budget - code_bytes)
    bare = query.vocabulary.word_bits + USUAL_GEOMETRY_BITS
    wanted = min(len(query.words), options.bare_keypoints)
    choices = scheme_named(query.vocabulary.scheme).residual_bits
    residual_bits = max(extra for extra in choices if not extra or bits >= wanted * (bare + extra))
    grid_side = next(side for limit, side in options.grids if bits < limit)
    return Plan(code_bytes, grid_side, residual_bits, bits // (bare + residual_bits))


def best_first(query: Query, word_list: WordList) -> Ints:
    """The keypoints' numbers, by their worth in the list's city."""
    if word_list.vocabulary_id != query.vocabulary.id or len(word_list.levels) != query.vocabulary.size:
        raise MismatchError(f"the word list is for vocabulary {word_list.vocabulary_id}, not {query.vocabulary.id}")
    options, blocks = SigningOptions, (query.points * SigningOptions.blocks).astype(np.int64)
    worth = (
        query.scores
        + options.level_worth * word_list.levels[query.words]
        + options.size_worth * np.log2(query.sizes)
        - options.distance_cost * query.distances
        - options.frequency_cost * np.log(query.vocabulary.frequency[query.words], dtype=np.float32)
        - options.repeat_cost * np.log1p(earlier_alike(query.words))
        - options.crowding_cost * np.log1p(earlier_alike(blocks @ (1, options.blocks + 1)))
    )
    return np.argsort(-worth, kind="stable")


def draft(query: Query, spending: Plan, word_list: WordList | None = None) -> Signature:
    """A signature of the keypoints that are worth most, best first: by the list, or else by their own scores."""
    order = best_first(query, word_list) if word_list else np.arange(len(query.words))
    side, chosen = spending.grid_side, order[: spending.keypoints]
    columns, rows = (max(1, math.ceil(length * side - 1e-6)) for length in query.frame)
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


def residuals_of(vectors: Array, words: Ints, vocabulary: Vocabulary) -> tuple[Ints, Floats]:
    """For each coordinate, from the highest bit down, whether the vector lies above its word's centre.

    And how far it lies from the centre in those coordinates, squared, as between unit vectors.
    """
    residuals = vectors[:, :FINE_DIMENSIONS].astype(np.float32) - vocabulary.centres[words, :FINE_DIMENSIONS]
    bits = np.packbits(residuals > 0, axis=1).view(">u4")[:, 0].astype(np.int64)
    return bits, np.square(residuals / UNIT).sum(axis=1)
