import numpy as np
import pytest

from sightmark.search.index.entry import describe_reference
from sightmark.search.search import search
from sightmark.signature.word_list import TOP_LEVEL, WordList
from sightmark.signing import describe_query
from sightmark_server.learning import boosting
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.word_choice import choose_words, levels_of
from sightmark_server.learning.word_gains import Example, Gains
from tests.engine.cities import NEUTRAL, VOCABULARY, asked, index_of, photo_at, rows_of


def gains(by_word):
    return Gains(np.array(list(by_word)), np.array(list(by_word.values()), float), np.arange(VOCABULARY.size))


def test_a_query_that_is_served_badly_gets_the_next_word():
    words = np.argsort(np.abs(VOCABULARY.frequency - 1))[:9].tolist()  # all about equally common
    served = [gains({words[0]: 6, words[1]: 4})] * 4
    lonely = gains({words[2]: 6, words[3]: 3.99, words[4]: 0.01})
    chosen = choose_words([*served, lonely], np.ones(5), VOCABULARY).tolist()
    assert chosen[:2] == [words[0], words[2]]  # without reweighting, words[1] would be second: four queries want it
    assert words[4] not in chosen  # the loss is under the threshold by then


def test_earlier_words_get_higher_levels():
    levels = levels_of(np.arange(1000), VOCABULARY, photos_per_landmark=20)
    assert (levels[0], levels[800], levels[1000]) == (TOP_LEVEL, 1, 0)
    assert (np.diff(levels.astype(int)) <= 0).all()


def test_a_list_from_one_photo_a_landmark_is_lenient():
    assert levels_of(np.arange(1000), VOCABULARY, photos_per_landmark=1).max() == 1


@pytest.fixture(scope="module")
def oxford(shared_photos, tmp_path_factory):
    names = ["all_souls", "hertford", "radcliffe_camera"]
    folders = [shared_photos / "cities/oxford/reference" / name for name in names]
    paths = [(number, path) for number, folder in enumerate(folders, 1) for path in sorted(folder.iterdir())[:16]]
    entries = [describe_reference(photo_at(path), VOCABULARY) for _, path in paths]
    index = index_of(tmp_path_factory.mktemp("oxford"), rows_of(entries, [number for number, _ in paths]))
    logs = (shared_photos / "cities/oxford/log" / name for name in names)
    return index, [(n, photo_at(path)) for n, folder in enumerate(logs, 1) for path in sorted(folder.iterdir())[:8]]


def test_a_boosted_list_makes_small_signatures_surer(oxford):
    index, log = oxford
    boosted = boost(index, None)
    assert boosted.published
    assert boosted.held_back == 9

    def sureness(word_list):
        results = ((truth, search(index, asked(photo, word_list, 64))) for truth, photo in log)
        return np.mean([sum(c.confidence for c in r.candidates if c.landmark_id == truth) for truth, r in results])

    assert 1 - sureness(boosted.word_list) < 0.6 * (1 - sureness(NEUTRAL))


def test_the_operators_log_changes_the_list(oxford):
    index, log = oxford
    examples = [Example(truth, describe_query(photo, VOCABULARY)) for truth, photo in log]
    assert boost(index, None, examples).word_list.id != boost(index, None).word_list.id


def test_a_worse_list_is_not_published(oxford, monkeypatch):
    index, _ = oxford
    good = boost(index, None).word_list
    monkeypatch.setattr(boosting, "levels_of", lambda *_: TOP_LEVEL - good.levels)
    kept = boost(index, good)
    assert not kept.published
    assert kept.word_list is good
    assert kept.score_after < kept.score_before


def test_anonymous_examples_count_only_where_held_back_photos_can_vouch(tmp_path, town, town_rows):
    index = index_of(tmp_path, town_rows)
    examples = [Example(1, asked(photo_at(path))) for path in town.views.values()] * 20
    assert boost(index, None, examples).word_list.id == boost(index, None).word_list.id


def test_a_landmark_newer_than_the_list_is_found(tmp_path, town, town_rows, town_ids):
    old = boost(index_of(tmp_path, [row for row in town_rows if row.landmark_id <= 3]), None).word_list
    index = index_of(tmp_path, town_rows)
    for name, path in town.views.items():
        assert search(index, asked(photo_at(path), old)).match.landmark_id == town_ids[name]


def test_a_city_with_nothing_labelled_keeps_the_neutral_list(tmp_path, town_rows):
    boosted = boost(index_of(tmp_path, [row._replace(landmark_id=0) for row in town_rows]), None)
    assert (boosted.published, boosted.word_list.id) == (False, WordList.neutral(VOCABULARY).id)
