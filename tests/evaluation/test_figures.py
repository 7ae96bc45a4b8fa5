from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark_server.evaluation.figures import Confusion, summarise
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.evaluation.samples import Sample
from sightmark_server.evaluation.trials import Trial, cross_validation, held_back

OUTCOMES = [
    Outcome("gate", 100, 2, (1, 4), "gate", 1.0, answered=True),
    Outcome("gate", 120, 2, (2,), "tower", 0.95, answered=True),
    Outcome("gate", 100, 2, (1, 2), "gate", 0.3),
    Outcome("tower", 120, 1, (1,), "tower", 0.91, answered=True),
    Outcome("gate", 100, 2, (1,), "gate", 0.99, answered=True, half=True),
    Outcome("tower", 100, 0, (), "gate", 0.92, answered=True, half=True),
    Outcome("tower", 100, 0, (), "gate", 0.1, half=True),
    Outcome(None, 100, 0, ()),
    Outcome(None, 100, 0, (), "gate", 0.93, answered=True, half=True),
    *[Outcome(None, 100, 0, (), half=True)] * 3,
]


def test_the_figures_are_those_worked_out_by_hand():
    figures = summarise(OUTCOMES)
    assert (figures.queries, figures.bytes) == (4, 110)
    assert figures.map == pytest.approx(((1 + 2 / 4) / 2 + (1 / 2) / 2 + 1 + 1) / 4)
    assert (figures.top1, figures.named, figures.misnamed) == (0.75, 0.5, 0.25)
    assert (figures.named_half, figures.neighbours, figures.strangers) == (1, 0.5, 0.25)
    assert (figures.recall[1], figures.recall[5]) == (0.5, 0.875)


def test_weak_and_confused_landmarks_are_found():
    figures = summarise(OUTCOMES)
    assert [(each.landmark, each.weak) for each in figures.landmarks] == [("gate", True), ("tower", False)]
    assert figures.confusions == [Confusion("gate", "tower", guessed=1, misnamed=1)]


def test_a_doubtful_guess_is_a_confusion_only_when_it_recurs():
    doubtful = Outcome("gate", 100, 2, (), "tower", 0.1)
    assert summarise([doubtful]).confusions == []
    assert summarise([doubtful] * 2).confusions == [Confusion("gate", "tower", guessed=2, misnamed=0)]


def test_calibration_counts_a_named_stranger_or_neighbour_as_wrong():
    bands = [(band.low, band.guesses, band.right) for band in summarise(OUTCOMES).calibration]
    assert bands == [(0, 1, 0), (0.25, 1, 1), (0.9, 4, 0.25), (0.99, 2, 1)]


def test_what_was_not_asked_has_no_figure():
    figures = summarise(OUTCOMES[:1])
    assert (figures.named_half, figures.neighbours, figures.strangers) == (None, None, None)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("abcdef"), max_size=60), st.integers(2, 8))
def test_each_photo_is_asked_about_once_and_never_of_an_index_that_holds_it(landmarks, folds):
    samples = [Sample(name, str(number), None, None) for number, name in enumerate(landmarks)]
    trials = cross_validation(samples, folds)
    asked = Counter(query for trial in trials for query in trial.queries)
    assert asked == {sample: 1 for sample in samples if landmarks.count(sample.landmark) > 1}
    assert len(trials) <= folds
    for trial in trials:
        assert sorted([*trial.references, *trial.queries]) == sorted(samples)
        assert {each.landmark for each in trial.references} == set(landmarks)


def test_files_that_sort_together_are_held_back_together():
    assert held_back(["gate"] * 6, 3) == [{0, 1}, {2, 3}, {4, 5}]


@pytest.mark.parametrize(("names", "turn", "kept"), [("abc", 0, ["a", "c"]), ("abc", 1, ["b"]), ("a", 1, ["a"])])
def test_a_half_keeps_every_other_landmark_and_no_background(names, turn, kept):
    samples = [Sample(name, name, None, None) for name in names]
    half = Trial(samples, samples, background=samples).halved(turn)
    assert ([each.landmark for each in half.references], half.queries, half.background) == (kept, samples, ())
