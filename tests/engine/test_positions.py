"""Distances, a city's positions as arrays, and an answer weighed by the exact position."""

import math
from dataclasses import replace

import numpy as np
import pytest

from sightmark.answer import Answer, Match, Reference, winner_of
from sightmark.errors import InputError
from sightmark.geo import Fix, Position
from sightmark.search.index.positions import Positions
from sightmark.search.proximity import with_exact_position
from sightmark.search.search import search
from tests.engine.cities import index_of, random_entry, rows_of, view_of

HERE, UP_THE_ROAD, ACROSS_TOWN = Position(51.5, -0.1), Position(51.506, -0.1), Position(51.55, -0.1)


@pytest.mark.parametrize(
    ("start", "end", "degrees"),
    [((0, 179.5), (0, -179.5), 1), ((89.5, 0), (89.5, 180), 1), ((90, 10), (90, -70), 0), ((30, 20), (-30, -160), 180)],
)
def test_distances_hold_across_the_antimeridian_and_the_poles(start, end, degrees):
    metres, unknown = Position(*start).metres_to(np.array([end, (np.nan, np.nan)]))
    assert metres == pytest.approx(111_195.08 * degrees, abs=1)
    assert Position(*start).km_to(Position(*end)) == pytest.approx(metres / 1000, abs=1e-3)
    assert np.isnan(unknown)


@pytest.mark.parametrize("accuracy", [-1, math.nan, math.inf, "5"])
def test_an_accuracy_is_a_number_of_metres(accuracy):
    with pytest.raises(InputError, match="metres"):
        Fix(HERE, accuracy)


def test_an_index_knows_each_photos_viewpoint_and_site(tmp_path):
    entries = [random_entry(seed) for seed in range(3)]
    positions = Positions(
        np.array([9, 3, 1]), np.array([[9.0, 9], [3, 4], [1, 2]]), np.array([7]), np.array([[5.0, 6]])
    )
    index = index_of(tmp_path, rows_of(entries, [7, 7, 8]), positions=positions)
    np.testing.assert_array_equal(index.viewpoints, [[1, 2], [np.nan, np.nan], [3, 4]])
    np.testing.assert_array_equal(index.sites, [[5, 6], [5, 6], [np.nan, np.nan]])
    assert search(index, view_of(entries[2], np.arange(60)), near=Position(3, 4)).match.viewpoint == Position(3, 4)


def test_a_search_without_a_position_loads_none(tmp_path):
    entries = [random_entry(seed) for seed in range(3)]
    index = index_of(tmp_path, rows_of(entries, [1, 2, 3]), positions=lambda: pytest.fail("they were loaded"))
    assert search(index, view_of(entries[2], np.arange(60))).match.landmark_id == 3


def landmark(name, log_odds, position, viewpoint=None):
    return Match(name, name, 0.5, f"{name} photo", position, None, log_odds, viewpoint)


def undecided(*candidates):
    references = Reference("far photo", "far", 9), Reference("street", None, 5), Reference("far again", "far", -1)
    return Answer("town", "query", 500, None, references, candidates, threshold=0.7)


@pytest.mark.parametrize("places", [(HERE, None), (ACROSS_TOWN, HERE), (None, HERE)])
def test_of_two_that_look_alike_the_near_one_is_named(places):
    answer = undecided(landmark("far", 3.2, UP_THE_ROAD), landmark("near", 3, *places))
    answer = with_exact_position(answer, Fix(HERE, 10))
    assert (answer.match.name, [each.name for each in answer.candidates]) == ("near", ["far"])
    assert [(each.photo, each.score) for each in answer.references] == [
        ("near photo", 9),
        ("far photo", 5),
        ("street", -1),
    ]


@pytest.mark.parametrize("fix", [Fix(ACROSS_TOWN, 10), Fix(HERE, 20_000), Fix(HERE, 1e200)])
def test_a_wrong_or_vague_fix_decides_nothing(fix):
    answer = undecided(landmark("far", 3.2, UP_THE_ROAD), landmark("near", 3, HERE), landmark("unplaced", 0, None))
    weighed = with_exact_position(answer, fix)
    assert (weighed.match, weighed.references) == (None, answer.references)
    assert [each.name for each in weighed.candidates] == ["far", "near", "unplaced"]
    assert 0.85 < weighed.candidates[0].confidence / (math.exp(3.2) / (2 + math.exp(3.2) + math.exp(3))) < 1.01


def test_an_answer_of_an_older_server_stays_as_it_is():
    answer = replace(undecided(landmark("far", None, UP_THE_ROAD), landmark("near", None, HERE)), threshold=None)
    assert with_exact_position(answer, Fix(HERE)) == answer


def test_a_rival_in_another_city_still_counts_under_the_exact_position():
    def named(name, confidence):
        match = replace(landmark(name, math.log(confidence / (1 - confidence)), HERE), confidence=confidence)
        return Answer(name, "query", 500, match, (), threshold=0.6)

    doubtful = winner_of([named("tower", 0.8), named("dome", 0.85)], candidates=8)
    weighed = with_exact_position(doubtful, Fix(HERE))
    assert weighed.match is None
    assert weighed.candidates[0].confidence == pytest.approx(doubtful.candidates[0].confidence, abs=0.001)


def test_only_an_answer_to_a_search_with_a_position_has_the_fields_for_it():
    answer = undecided(landmark("near", 3, HERE))
    assert {"log_odds", "viewpoint"} <= answer.to_dict()["candidates"][0].keys()
    plain = replace(answer, threshold=None).to_dict()
    assert not {"log_odds", "viewpoint", "threshold"} & (plain.keys() | plain["candidates"][0].keys())


def placed_city(folder, entries, at):
    """Each photo is a landmark of its own."""
    ids, points = np.arange(1, len(entries) + 1), np.array([(each.lat, each.lon) for each in at])
    return index_of(folder, rows_of(entries, ids.tolist()), positions=Positions(ids, points, ids, points))


def test_the_district_is_verified_however_many_get_more_votes_elsewhere(tmp_path):
    true, rng = random_entry(0), np.random.default_rng(0)
    shuffled = [replace(true.first(300), keypoints=rng.permutation(true.keypoints[:300])) for _ in range(150)]
    index = placed_city(tmp_path, [*shuffled, true], [ACROSS_TOWN] * 150 + [HERE])
    signature = view_of(true, np.arange(200))
    assert search(index, signature).match is None
    result = search(index, signature, near=HERE)
    assert result.match.landmark_id == result.references[0].landmark_id == 151


def test_a_wrong_position_keeps_a_sure_name_and_adds_none(tmp_path):
    entries = [random_entry(seed) for seed in range(200)]
    index = placed_city(tmp_path, entries, [HERE] + [ACROSS_TOWN] * 199)
    assert search(index, view_of(entries[0], np.arange(40)), near=ACROSS_TOWN).match.landmark_id == 1
    assert search(index, view_of(random_entry(500), np.arange(40)), near=ACROSS_TOWN).match is None


def test_being_near_proves_nothing_where_all_candidates_are():
    answer = with_exact_position(undecided(landmark("one", 0.5, HERE), landmark("other", -3, HERE)), Fix(HERE, 10))
    assert answer.candidates[0].confidence == pytest.approx(math.exp(0.5) / (1 + math.exp(0.5) + math.exp(-3)))
