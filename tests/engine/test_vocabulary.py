import numpy as np
import pytest

from sightmark.errors import FormatError, InputError, MismatchError
from sightmark.features.sift import extract
from sightmark.features.vocabulary import UNIT, Vocabulary
from sightmark.hsbof.printed import scheme_named
from sightmark.signature.coding import decode
from sightmark.signature.word_list import MAX_BYTES, TOP_LEVEL, WordList
from sightmark.signing import best_first, compress, describe_query, sign
from sightmark_server.learning.training import train_vocabulary
from tests.engine.cities import NEUTRAL, VOCABULARY, flat_photo, photo_at


@pytest.fixture(scope="module")
def photos(town):
    return [photo_at(path) for path in town.views.values()]


def test_the_default_vocabulary_is_at_most_4_mb():
    assert len(VOCABULARY.to_bytes()) <= 4_000_000


def test_the_tree_finds_what_a_full_search_finds(photos):
    vectors = VOCABULARY.project(extract(photos[0], 200).descriptors)
    centres = VOCABULARY.centres.astype(float)
    distances = (UNIT**2 - 2 * vectors @ centres.T + np.square(centres).sum(axis=1)) / UNIT**2
    layers = np.zeros(len(vectors), int)
    words, found = VOCABULARY.nearest(vectors, layers, count=3, probes=len(VOCABULARY.branches))
    assert np.allclose(found, np.sort(distances, axis=1)[:, :3], atol=1e-4)
    assert np.allclose(found, np.take_along_axis(distances, words, axis=1), atol=1e-4)
    assert np.mean(VOCABULARY.nearest(vectors, layers, count=1, probes=4)[0][:, 0] == words[:, 0]) > 0.75


def test_each_layer_of_a_multi_layer_codebook_has_its_own_words(photos):
    vocabulary = train_vocabulary(photos, scheme="multi-layer", words=600)
    regions, layers = scheme_named("multi-layer").descriptors_to_quantise(extract(photos[0]))
    words, _ = vocabulary.nearest(vocabulary.project(regions.descriptors), layers, count=1, probes=4)
    assert (vocabulary.layer_of(words[:, 0]) == layers).all()
    sizes = np.bincount(vocabulary.layers)
    assert len(sizes) > 3
    assert (np.diff(sizes) <= 0).all()


def test_training_is_repeatable_and_keeps_to_the_number_of_words(photos):
    first, second = (train_vocabulary(photos[:2], words=100) for _ in range(2))
    assert first.id == second.id == Vocabulary.from_bytes(first.to_bytes()).id
    assert 90 <= first.size <= 100


def test_blank_photos_train_nothing():
    with pytest.raises(InputError, match="too little detail"):
        train_vocabulary([flat_photo(np.zeros((50, 50)))])


def test_a_word_list_never_passes_its_limit_and_keeps_its_best_words():
    leaves = np.zeros((256, 256, 64))
    parts = {"mean": VOCABULARY.mean, "projection": VOCABULARY.projection, "branches": leaves[0], "leaves": leaves}
    largest = Vocabulary.of("keypoints", **parts, layers=np.zeros(256), frequency=np.ones(65536))
    levels = np.random.default_rng(0).integers(0, TOP_LEVEL + 1, largest.size)
    word_list = WordList.of(largest, levels)
    assert len(word_list.to_bytes()) <= MAX_BYTES
    assert ((word_list.levels == TOP_LEVEL) == (levels == TOP_LEVEL)).all()


def test_a_newer_format_says_to_upgrade():
    with pytest.raises(FormatError, match="upgrade"):
        WordList.from_bytes(NEUTRAL.data[:5] + b"\x09" + NEUTRAL.data[6:])


@pytest.mark.parametrize("budget", [32, 33, 64, 128, 512, 1500, 4096, 16384])
def test_a_signature_fills_its_budget_or_holds_every_keypoint(photos, budget):
    query = describe_query(photos[0], VOCABULARY)
    data = compress(query, NEUTRAL, budget)
    assert len(data) <= budget
    assert len(data) > budget - 8 or len(decode(data).words) == len(query.words)


def test_listed_words_go_first_and_the_rest_are_not_barred(photos):
    query = describe_query(photos[0], VOCABULARY)
    levels = np.zeros(VOCABULARY.size, int)
    levels[query.words[150]] = TOP_LEVEL
    order = best_first(query, WordList.of(VOCABULARY, levels))
    assert 150 in order[:10]
    assert sorted(order) == list(range(len(query.words)))


def test_a_list_of_another_vocabulary_is_refused(photos):
    with pytest.raises(MismatchError):
        sign(photos[0], VOCABULARY, WordList.neutral(train_vocabulary(photos[:1], words=16)))
