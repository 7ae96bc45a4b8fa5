import re
import shutil
from functools import partial

import pytest
from PIL import Image

from sightmark import answering
from sightmark.errors import InputError, TooLargeError
from sightmark_server import Sightmark
from sightmark_server.evaluation.figures import LookAlike

pytestmark = pytest.mark.slow


@pytest.fixture
def evaluate(tmp_path):
    return partial(Sightmark(tmp_path / "data").evaluate, budgets=[512])


def copied(photo, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(photo, target)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_is_split_measured_and_drawn_and_no_data_is_made(town, installation, tmp_path):
    report = installation.run("evaluate", town.references, "--bytes", 512, "--plot", tmp_path / "plot.png").stdout
    assert "18 photos of 6 landmarks" in report
    assert "Asked about 18 photos, with SIFT alone" in report
    assert "Recall@R" in report
    with Image.open(tmp_path / "plot.png") as plot:
        assert plot.width > 1000
    assert not installation.data.exists()


def test_given_queries_get_the_servers_own_answers_and_its_data_stays_as_it_is(town, own_town, server, tmp_path):
    for landmark, view in town.views.items():
        copied(view, tmp_path / "queries" / landmark / "view.jpg")
    copied(town.unknown, tmp_path / "strangers/unknown.jpg")
    before = contents(own_town.data), contents(town.references)
    options = "--queries", tmp_path / "queries", "--strangers", tmp_path / "strangers", "--plot", tmp_path / "plot.svg"
    [report] = own_town.json("evaluate", town.references, *options, "--bytes", 512, "--bytes", 32)
    assert (contents(own_town.data), contents(town.references)) == before

    assert list(report["budgets"]) == ["32", "512"]
    assert (report["budgets"]["512"]["named"], report["budgets"]["512"]["strangers"]) == (1, 0)
    asking = "--server", server.url, "--city", town.city, "--bytes", 32, "--top", 1000
    precisions = []
    for landmark, answer in zip(town.views, own_town.json("query", *town.views.values(), *asking), strict=True):
        ranks = [rank for rank, hit in enumerate(answer["references"], 1) if hit["landmark"] == landmark]
        precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / 3)
    assert report["budgets"]["32"]["map"] == pytest.approx(sum(precisions) / len(precisions))


def test_a_messy_folder_is_measured_and_its_faults_are_named(evaluate, town, tmp_path):
    first, second, third, *_ = (town.references / landmark for landmark in town.views)
    shutil.copytree(first, tmp_path / "Église")
    shutil.copytree(second, tmp_path / "mixed up")
    copied(town.views[first.name], tmp_path / "mixed up/misfiled.jpg")
    copied(first / "front.jpg", tmp_path / "Église/same again.jpg")
    copied(third / "front.jpg", tmp_path / "lonely/front.jpg")
    (tmp_path / "lonely/broken.jpg").write_bytes(b"\xff\xd8\xff\xe0 and no more")
    Image.new("RGB", (640, 480)).save(tmp_path / "lonely/blank.png")

    evaluation = evaluate(tmp_path, folds=3)
    assert (evaluation.photos, evaluation.landmarks, evaluation.untested) == (8, 3, ["lonely"])
    reasons = {name.rpartition("/")[2]: reason for name, reason in evaluation.skipped}
    assert set(reasons) == {"same again.jpg", "broken.jpg", "blank.png"}
    assert reasons["same again.jpg"].startswith("a copy of")
    assert ("mixed up", "Église") in {(each.landmark, each.taken_for) for each in evaluation.budgets[512].confusions}


def test_a_background_photo_takes_a_rank_and_a_query_without_references_is_a_neighbour(evaluate, town, tmp_path):
    landmark, view = next(iter(town.views.items()))
    copied(town.references / landmark / "left.jpg", tmp_path / "references/gate/left.jpg")
    copied(view, tmp_path / "queries/gate/view.jpg")
    copied(town.unknown, tmp_path / "queries/next door/view.jpg")
    (tmp_path / "background").mkdir()
    with Image.open(view) as twin:
        twin.save(tmp_path / "background/twin.png")

    folders = {"queries": tmp_path / "queries", "background": tmp_path / "background"}
    evaluation = evaluate(tmp_path / "references", **folders)
    figures = evaluation.budgets[512]
    assert (figures.queries, figures.map, figures.neighbours) == (1, 0.5, 0)
    assert evaluation.warnings == ['"next door" has no references, so it counts as a neighbour']


@pytest.mark.quick
def test_folders_that_cannot_be_measured_are_refused_with_the_cause(evaluate, town, tmp_path, monkeypatch):
    one, twin, other, empty = (tmp_path / name for name in ("one", "twin", "other", "empty"))
    copied(town.unknown, one / "gate/a.jpg")
    copied(town.unknown, twin / "gate/b.jpg")
    copied(next(iter(town.views.values())), other / "tower/c.jpg")
    empty.mkdir()
    for folder, options, cause in [
        (tmp_path / "missing", {}, "no folder"),
        (empty, {}, "holds no photo"),
        (one, {}, "no landmark has two photos"),
        (one, {"queries": one}, "given twice"),
        (one, {"queries": twin}, "a copy of"),
        (one, {"queries": other}, "named after a landmark"),
        (one, {"folds": 1}, "2 folds"),
        (one, {"budgets": [5]}, "32"),
    ]:
        with pytest.raises(InputError, match=cause):
            evaluate(folder, **options)
    monkeypatch.setattr("sightmark_server.evaluation.folders.MAX_PHOTOS", 17)
    with pytest.raises(TooLargeError, match="at most 17 photos"):
        evaluate(town.references)


@pytest.mark.parametrize(("plot", "cause"), [("plot.txt", ".png"), ("nowhere/plot.png", "no folder")])
def test_a_plot_that_cannot_be_written_is_refused_before_the_work(town, installation, tmp_path, plot, cause):
    assert cause in installation.run("evaluate", town.references, "--plot", tmp_path / plot, status=2).stderr


@pytest.mark.quick
def test_each_landmark_is_left_out_once_and_a_look_alike_is_named(evaluate, town, installation, tmp_path):
    folder = tmp_path / "photos"
    for twin, view in (("east", "left"), ("west", "right")):
        copied(town.references / "old_fort" / f"{view}.jpg", folder / twin / "reference.jpg")
    copied(town.views["old_fort"], tmp_path / "queries/east/view.jpg")
    figures = evaluate(folder, queries=tmp_path / "queries").budgets[512]
    assert (figures.neighbours, figures.look_alikes) == (1, [LookAlike("east", "west", 1)])
    options = "--queries", tmp_path / "queries", "--bytes", 512, "--plot", tmp_path / "plot.png"
    assert re.search(
        r"left out +taken for +times\s+east +west +1", installation.run("evaluate", folder, *options).stdout
    )


def test_queries_are_asked_with_their_positions_unless_that_is_declined(evaluate, town, monkeypatch):
    given, search = [], answering.search
    monkeypatch.setattr(
        answering, "search", lambda *args, **named: given.append(named["near"]) or search(*args, **named)
    )
    assert (evaluate(town.references, folds=2).located, all(given)) == (18, True)
    given.clear()
    assert (evaluate(town.references, folds=2, use_position=False).located, set(given)) == (0, {None})
