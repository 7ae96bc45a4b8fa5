from dataclasses import replace

import numpy as np
import pytest

from sightmark.errors import MismatchError
from sightmark.search.calibration import calibration_for, calibrations
from sightmark.search.candidates import AGAINST, FOR
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND, Entry, describe_reference
from sightmark.search.index.links import Links
from sightmark.search.index.whitening import learn_whitening, whitened_cosines
from sightmark.search.search import matched_keypoints, search
from sightmark.search.verification import verify
from sightmark.signature.coding import decode
from sightmark.signature.word_list import WordList
from sightmark.signing import compress, describe_query
from sightmark_server.learning.linking import link_photos
from sightmark_server.learning.training import train_vocabulary
from tests.engine.cities import (
    MODEL_ID,
    VOCABULARY,
    asked,
    code_alone,
    index_of,
    joined,
    photo_at,
    random_entry,
    rows_of,
    view_of,
)

ENTRIES = [random_entry(seed) for seed in range(20)]
ROWS = rows_of(ENTRIES, range(1, 21))


def test_a_planted_transform_is_recovered_among_outliers(tmp_path):
    index, signature = index_of(tmp_path, ROWS), view_of(ENTRIES[3], np.arange(30), outliers=170)
    evidence, partners, _ = verify(index, signature, np.array([3]))
    assert np.count_nonzero(evidence[0, :30] > 1) >= 28
    assert np.count_nonzero(evidence[0, 30:] > 1) <= 2
    assert (partners[0, :30] == np.arange(30))[evidence[0, :30] > 1].all()
    assert search(index, signature).match.landmark_id == 4
    ours, theirs = np.hsplit(matched_keypoints(index, signature, 4) * ([1, 0.75] * 2), 2)
    assert np.median(np.abs(theirs @ np.array([[0.8, 0], [0.05, 0.7]]).T + (0.1, 0.08) - ours)) < 0.01


def test_the_same_words_in_other_places_are_not_a_match(tmp_path):
    signature = view_of(ENTRIES[3], np.arange(30), outliers=170)
    shuffled = replace(signature, cells=np.random.default_rng(0).permutation(signature.cells))
    assert search(index_of(tmp_path, ROWS), shuffled).match is None


def test_the_region_lies_round_what_matched(tmp_path):
    signature = view_of(ENTRIES[3], np.arange(60), linear=((0.5, 0), (0, 0.5)), shift=(0.5, 0.0))
    region = search(index_of(tmp_path, ROWS), signature).match.region
    assert region == pytest.approx((0.53, 0.04, 0.97, 0.47), abs=0.08)


def test_confidence_rises_with_the_evidence_to_certainty(tmp_path):
    index = index_of(tmp_path, ROWS)
    results = [search(index, view_of(ENTRIES[3], np.arange(n), outliers=400 - n)) for n in (2, 12, 40, 150, 399)]
    confidences = [result.candidates[0].confidence for result in results]
    assert confidences[0] < 0.1
    assert confidences == sorted(confidences)
    assert confidences[-1] > 0.999
    assert all(sum(each.confidence for each in result.candidates) <= 1 + 1e-9 for result in results)


def test_a_background_photo_is_ranked_and_never_named(tmp_path):
    rows = [row._replace(landmark_id=BACKGROUND) if row.photo_id == 4 else row for row in ROWS]
    result = search(index_of(tmp_path, rows), view_of(ENTRIES[3], np.arange(60)))
    assert result.references[0][:2] == (4, BACKGROUND)
    assert result.match is None


def test_an_empty_city_and_an_empty_signature_are_not_known(tmp_path):
    assert search(CityIndex(VOCABULARY, []), view_of(ENTRIES[3], np.arange(30))).references == []
    assert search(index_of(tmp_path, ROWS), view_of(ENTRIES[3], np.arange(0), outliers=0)).match is None


def test_one_word_sent_thousands_of_times_is_not_known(tmp_path):
    signature = view_of(ENTRIES[3], np.arange(0), outliers=4096)
    assert (
        search(index_of(tmp_path, ROWS), replace(signature, words=np.full(4096, ENTRIES[3].words[0, 0]))).match is None
    )


def test_links_reach_a_photo_that_shares_nothing_with_the_query_whatever_the_labels(tmp_path):
    front, back = random_entry(50), random_entry(51)
    entries, signature = [*ENTRIES, front, joined(front, back), back], view_of(front, np.arange(40))
    rankings = []
    for landmarks in ([1] * 23, range(1, 24), [BACKGROUND] * 23):
        rows = rows_of(entries, landmarks)
        links = Links.from_bytes(link_photos(index_of(tmp_path, rows)).to_bytes())
        result = search(index_of(tmp_path, rows, links=links), signature, top=23)
        rankings.append([hit.photo_id for hit in result.references])
    assert set(rankings[0][:3]) == {21, 22, 23}
    assert rankings[0] == rankings[2]
    leader, *others = rankings[1]  # the likeliest landmark's photo comes first, and that is all that labels change
    assert others == [photo for photo in rankings[0] if photo != leader]


def test_a_named_query_with_no_code_is_ordered_by_the_codes_of_its_matches(tmp_path):
    codes = np.linalg.qr(np.random.default_rng(0).normal(size=(384, 20)))[0].T
    codes[[7, 15]] = 0.8 * codes[3] + 0.6 * codes[[7, 15]]
    rows = rows_of(map(Entry.with_code, ENTRIES, codes), range(1, 21))
    index, view = index_of(tmp_path, rows, model_id=MODEL_ID), view_of(ENTRIES[3], np.arange(80))
    first, *others = (hit.photo_id for hit in search(index, view, top=3).references)
    assert (first, set(others)) == (4, {8, 16})
    stranger = view_of(ENTRIES[3], np.arange(3))
    assert search(index, stranger).references == search(index_of(tmp_path, rows), stranger).references


def test_whitened_cosines_are_those_of_the_whitened_codes():
    codes = np.random.default_rng(0).normal(size=(90, 384)).astype(np.float32) / 384**0.5
    whitening = learn_whitening(codes, np.arange(90) // 9)
    shrunk = codes - codes @ whitening.T @ whitening
    shrunk /= np.linalg.norm(shrunk, axis=1, keepdims=True)
    assert whitened_cosines(codes, codes[0], whitening) == pytest.approx(shrunk @ shrunk[0], abs=1e-5)


def test_linking_asks_only_about_new_photos_and_forgets_deleted_ones(tmp_path):
    first = link_photos(index_of(tmp_path, ROWS[:10]))
    marked = replace(first, strengths=np.full_like(first.strengths, 0.123))
    second = link_photos(index_of(tmp_path, ROWS[1:], links=marked))
    assert second.asked.tolist() == list(range(2, 21))
    assert ((second.strengths == np.float32(0.123)) == (second.sources <= 10)).all()
    assert 1 not in np.append(second.sources, second.targets)


@pytest.mark.parametrize("budget", [128, 512, 4096, 16384])
def test_the_town_is_named_and_its_unknown_building_is_not(tmp_path, town, town_rows, town_ids, budget):
    index = index_of(tmp_path, town_rows)
    named = {name: search(index, asked(photo_at(path), budget=budget)).match for name, path in town.views.items()}
    assert {name: match and match.landmark_id for name, match in named.items()} == town_ids
    assert search(index, asked(photo_at(town.unknown), budget=budget)).match is None


def test_another_vocabularys_signature_is_refused(tmp_path):
    with pytest.raises(MismatchError, match="another vocabulary"):
        search(index_of(tmp_path, ROWS), replace(view_of(ENTRIES[3], np.arange(30)), vocabulary_tag=VOCABULARY.tag ^ 1))


def test_a_learned_code_names_a_landmark_alone_but_only_for_its_own_model(tmp_path):
    rng = np.random.default_rng(0)
    views = rng.normal(size=(21, 1, 384)) + 0.4 * rng.normal(size=(21, 2, 384))
    views /= np.linalg.norm(views, axis=2, keepdims=True)
    rows = [row._replace(entry=row.entry.with_code(code)) for row, code in zip(ROWS, views[:, 0], strict=False)]
    index = index_of(tmp_path, rows, model_id=MODEL_ID)
    index = index_of(tmp_path, rows, model_id=MODEL_ID, links=link_photos(index))

    result = search(index, code_alone(views[5, 1]))
    assert result.match.landmark_id == result.references[0].landmark_id == 6
    assert search(index, code_alone(views[20, 1])).match is None
    foreign = code_alone(views[5, 1], "00ac")
    assert search(index, replace(view_of(ENTRIES[3], np.arange(40)), code=foreign.code)).match.landmark_id == 4
    with pytest.raises(MismatchError, match="model"):
        search(index, foreign)

    uncalibrated = search(index_of(tmp_path, rows, model_id="00ac"), foreign)
    assert (uncalibrated.references[0].landmark_id, uncalibrated.match) == (6, None)


def test_a_calibration_is_read_by_key():
    stored = calibrations()["words"][0]
    features = dict(zip(stored.weights, np.eye(len(stored.weights)) * 3, strict=True))
    del features["constant"]
    reordered = replace(stored, weights=dict(reversed(stored.weights.items())))
    assert reordered.log_odds(dict(reversed(features.items()))) == pytest.approx(stored.log_odds(features))


def test_between_two_sizes_a_calibration_lies_between_theirs():
    first, second, *_, last = calibrations()["words"]
    between = calibration_for("words", np.sqrt(first.size * second.size), None)
    assert between.threshold == pytest.approx((first.threshold + second.threshold) / 2)
    assert between.weights["rival"] == pytest.approx(np.mean([first.weights["rival"], second.weights["rival"]], axis=0))
    assert [calibration_for("words", size, None).weights for size in (0, 10**6)] == [first.weights, last.weights]


def test_no_calibration_loses_confidence_to_more_evidence():
    for calibration in (each for fitted in calibrations(MODEL_ID).values() for each in fitted):
        for name, weights in calibration.weights.items():
            assert min(np.array(weights) * ((name in FOR) - (name in AGAINST))) >= 0


@pytest.mark.parametrize(("scheme", "budget"), [("multi-layer", 16384), ("multi-layer", 256), ("multi-size", 16384)])
def test_the_printed_schemes_score_by_the_papers_equations(tmp_path, town, scheme, budget):
    photos = [photo_at(path) for path in town.views.values()]
    vocabulary = train_vocabulary(photos, scheme=scheme, words=500)
    entries = [describe_reference(photo, vocabulary) for photo in photos]
    query = describe_query(photo_at(town.unknown), vocabulary)
    signature = decode(compress(query, WordList.neutral(vocabulary), budget))
    layers = vocabulary.layer_of(np.arange(vocabulary.size))

    sent = np.unique(layers[signature.words])

    def vectors(words):
        counts, idf = np.bincount(words, minlength=vocabulary.size), -np.log(vocabulary.frequency.astype(float))
        return [(counts / counts[layers == layer].sum() * idf)[layers == layer] for layer in sent]

    pairs = [list(zip(vectors(signature.words), vectors(entry.words[:, 0]), strict=True)) for entry in entries]
    expected = {
        "cosine": [sum(q @ v / np.linalg.norm(q) / np.linalg.norm(v) for q, v in each) for each in pairs],
        "chi-square": [-sum(((q - v) ** 2 / (q + v + 1e-12)).sum() for q, v in each) for each in pairs],
    }
    for measure, scores in expected.items():
        index = index_of(tmp_path, rows_of(entries, range(1, 7)), vocabulary, measure=measure)
        found = [hit.score for hit in sorted(search(index, signature, top=6).references)]
        assert found == pytest.approx(scores, rel=0.03)
