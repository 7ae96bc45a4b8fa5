"""The accuracy benchmark's own parts. Its figures are evidence, so its baselines must be right."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.accuracy import report
from benchmarks.accuracy.bags import gap_coded_bytes, search_bags
from benchmarks.accuracy.cache import Cache
from benchmarks.accuracy.methods import METHODS
from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.product import BUDGETS, _splits
from benchmarks.accuracy.ranking import ranked
from benchmarks.accuracy.samples import Sample
from benchmarks.accuracy.trials import Method, run_trials
from sightmark.features.vocabulary import default_vocabulary
from sightmark_server import Sightmark
from sightmark_server.evaluation.figures import summarise


def bag(landmark, words):
    return Sample("", landmark, "", SimpleNamespace(words=np.array(words), vocabulary=SimpleNamespace(size=60)))


@pytest.mark.parametrize("measure", ["cosine", "chi-square"])
def test_bags_are_ranked_by_the_papers_equations(measure):
    chance = np.random.default_rng(0)
    query, *indexed = (bag(str(number % 3), chance.integers(0, 60, chance.integers(10, 40))) for number in range(31))
    counts = np.array([np.bincount(each.description.words, minlength=60) for each in (query, *indexed)])
    ours, *theirs = counts / counts.sum(axis=1, keepdims=True) * np.log(30 / (counts[1:] > 0).sum(axis=0))
    scores = {
        "cosine": [ours @ each / np.linalg.norm(ours) / np.linalg.norm(each) for each in theirs],
        "chi-square": [-((ours - each) ** 2 / np.maximum(ours + each, 1e-12)).sum() for each in theirs],
    }[measure]
    assert search_bags(indexed, [query], measure)[0].ranks == ranked(query, indexed, np.array(scores), 0).ranks


def test_only_the_rarest_words_count_when_a_share_is_kept():
    indexed = [bag("gate", [1, 2]), bag("tower", [1, 2, 3, 3, 3, 3, 3, 3]), bag(None, [4]), bag(None, [4])]
    query = [bag("tower", [1, 2] * 9 + [3])]
    assert search_bags(indexed, query, "cosine")[0].ranks == (2,)
    assert search_bags(indexed, query, "cosine", share=0.25)[0].ranks == (1,)


def test_a_tie_goes_against_the_right_photo():
    assert ranked(bag("gate", []), [bag("gate", []), bag(None, [])], np.zeros(2), 0).ranks == (2,)


def test_gap_coding_is_close_to_the_information_in_a_set_of_words():
    words = np.random.default_rng(0).choice(16384, 1024, replace=False)
    information = 1024 * (4 + 15 * np.log2(16 / 15)) / 8
    assert information < gap_coded_bytes(words) < 1.05 * information


@pytest.fixture
def photos(town, tmp_path):
    for landmark, view in list(town.views.items())[:3]:
        shutil.copytree(town.references / landmark, tmp_path / "cities/town/reference" / landmark)
        (tmp_path / "cities/town/test" / landmark).mkdir(parents=True)
        shutil.copy(view, tmp_path / "cities/town/test" / landmark)
    for folder, landmark in zip(("vocabulary", "distractors", "unknown"), list(town.views)[3:], strict=True):
        shutil.copytree(town.references / landmark, tmp_path / "world" / folder)
    return PhotoSets(tmp_path, Cache(tmp_path / "cache"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["default", "bag", "vlad"])
def test_a_method_finds_the_drawn_buildings(photos, name):
    assert report.point_of(METHODS[name].measure(photos)[-1], METHODS[name])["top1"] == 1


@pytest.mark.slow
def test_the_benchmark_in_memory_gives_the_figures_of_an_evaluation(photos, tmp_path):
    folders = {"queries": "cities/town/test", "background": "world/distractors", "strangers": "world/unknown"}
    options = {name: photos.root / folder for name, folder in folders.items()}
    evaluation = Sightmark(tmp_path / "data").evaluate(
        photos.root / "cities/town/reference", budgets=BUDGETS, use_position=False, **options
    )
    [whole] = _splits(photos, "default", vocabulary := default_vocabulary())
    outcomes = run_trials([whole, whole.halved(0), whole.halved(1)], Method(vocabulary), BUDGETS)  # as `evaluate` does
    assert list(map(summarise, outcomes.values())) == list(evaluation.budgets.values())


def test_photos_are_described_once_and_again_when_the_describing_changes(photos):
    calls = []

    def describer(version):
        return Describer("mean", lambda photo: calls.append(version) or (version, photo.rgb.mean()))

    for version in (1, 1, 2):
        assert [each.description[0] for each in photos.background(describer(version))] == [version] * 3
    assert calls == [1] * (1 + 3) + [1] + [2] * (1 + 3)  # each time, the first photo is tried


def test_the_docs_show_the_stored_results():
    page = report.PAGE.read_text(encoding="utf-8")
    assert all(f"<!-- {method.table} -->" in page for method in METHODS.values())
    assert report.with_tables(page, report.stored()) == page
