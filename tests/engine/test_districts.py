"""A large city is searched by the district of the query's position first."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.geo import Position
from sightmark.hsbof.scheme import Scheme
from sightmark.search.index.city import CityIndex
from sightmark.search.index.district import DistrictIndex
from sightmark.search.index.graph import graph_of, subgraph
from sightmark.search.index.positions import DISTRICT_METRES, Positions, Strips, in_strips
from sightmark.search.index.postings import SKIP
from sightmark.search.index.segment import Segment, index_arrays
from sightmark.search.search import DistrictOptions, search
from tests.engine.cities import MODEL_ID, VOCABULARY, code_alone, random_entry, rows_of, segment_of, view_of

HERE, ACROSS_TOWN = Position(51.5, -0.1), Position(51.55, -0.1)
IDS = np.arange(1, 41)
NEARBY = IDS % 5 == 0
CODES = np.linalg.qr(np.random.default_rng(0).normal(size=(384, len(IDS))))[0].T
ENTRIES = [random_entry(seed).with_code(code) for seed, code in enumerate(CODES)]


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setattr(DistrictOptions, "city", len(IDS))
    monkeypatch.setattr(DistrictOptions, "least", 5)
    rows, sites = rows_of(ENTRIES, IDS), np.where(NEARBY[:, None], (HERE.lat, HERE.lon), (51.6, -0.1))
    parts = [(segment_of(tmp_path, each, model_id=MODEL_ID), {10}) for each in (rows[:17], rows[17:19], rows[19:])]
    parts.append((segment_of(tmp_path, [rows[0]._replace(photo_id=99, landmark_id=0, entry=random_entry(99))]), ()))
    positions = Positions(IDS[:0], sites[:0], IDS, sites)
    return CityIndex(VOCABULARY, parts, model_id=MODEL_ID, positions=positions)


def view(photo):
    return view_of(ENTRIES[photo - 1], np.arange(80))


@pytest.mark.parametrize("query", [view(25), replace(view(25), code=code_alone(CODES[24]).code)], ids=["words", "both"])
def test_a_sure_name_comes_from_the_district_alone(index, query):
    result = search(index, query, top=7, near=HERE)
    assert result.match.photo_id == result.references[0].photo_id == 25
    assert {hit.photo_id for hit in result.references} == set(IDS[NEARBY]) - {10}


@pytest.mark.parametrize("near", [HERE, ACROSS_TOWN])
def test_a_wrong_position_still_gets_the_name(index, near):
    assert search(index, view(24), top=5, near=near).match.photo_id == 24


def test_a_deleted_photo_names_nothing(index):
    assert search(index, view(10), top=5, near=HERE).match is None


def test_a_district_gives_its_photos_the_citys_votes(index):
    numbers = index.district_of(HERE)
    assert DistrictIndex(index, numbers).votes(view(25)) == pytest.approx(index.votes(view(25))[numbers])


@pytest.mark.parametrize(("photo", "whole_city"), [(25, False), (24, True)])
def test_a_doubtful_district_stands_only_if_it_holds_the_nearest_code(index, monkeypatch, photo, whole_city):
    monkeypatch.setattr(DistrictOptions, "sure", 2)
    monkeypatch.setattr(index, "fully_coded", True)  # but for its background photo
    result = search(index, replace(view(photo), code=code_alone(CODES[photo - 1]).code), top=5, near=HERE)
    assert result.match.photo_id == photo
    assert {hit.photo_id for hit in result.references}.issubset(IDS[NEARBY]) != whole_city


def test_the_nearest_code_proves_nothing_while_some_photos_have_none(index, monkeypatch):
    uncoded = replace(view_of(random_entry(99), np.arange(80)), code=code_alone(CODES[24]).code)
    monkeypatch.setattr(DistrictOptions, "sure", 2)
    assert 99 in {hit.photo_id for hit in search(index, uncoded, top=5, near=HERE).references}


@pytest.fixture(scope="module")
def arrays():
    entries = (replace(entry := random_entry(seed, 2), words=entry.words % 40) for seed in range(3 * SKIP + 1))
    held = index_arrays(rows_of(entries, [1] * (3 * SKIP + 1)), VOCABULARY, None, len, VOCABULARY.size)
    for array in held.values():
        array.setflags(write=False)
    return held


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sets(st.integers(0, 3 * SKIP) | st.sampled_from([SKIP - 1, SKIP, 3 * SKIP]), min_size=1))
def test_some_photos_get_the_same_votes_with_skip_pointers_and_without(arrays, wanted):
    asking, among = (np.arange(40), np.arange(1.0, 41), Scheme.values), np.array(sorted(wanted))
    earlier = {name: array for name, array in arrays.items() if name != "skips"}
    for segment in (Segment(each, VOCABULARY.id, None) for each in (arrays, earlier)):
        assert segment.votes(*asking, among=among).tolist() == segment.votes(*asking)[among].tolist()
        assert segment.votes(*asking, among=among).all()


@pytest.mark.parametrize("centre", [HERE, Position(-16.8, 180), Position(78.22, 15.65)])
def test_a_district_is_a_circle_and_lies_in_few_runs(centre):
    points = np.add((centre.lat, centre.lon), np.random.default_rng(0).uniform(-0.1, 0.1, (20_000, 2)))
    points[:, 1] = (points[:, 1] + 180) % 360 - 180
    points[::9] = np.nan
    points = points[in_strips(points)]
    near, metres = np.sort(Strips.of(np.arange(len(points)), points).near_to(centre)), centre.metres_to(points)
    assert metres[near].max() < DISTRICT_METRES + 1
    assert np.nanmin(np.delete(metres, near)) > DISTRICT_METRES - 1
    assert np.count_nonzero(np.diff(near) > 100) <= 3


def test_a_subgraph_keeps_the_links_within_it():
    graph = graph_of(np.array([0, 1, 3]), np.array([1, 3, 4]), np.ones(3), 5)
    part = subgraph(graph, np.array([1, 2, 3]))
    assert (part.starts.tolist(), part.neighbours.tolist()) == ([0, 1, 1, 2], [2, 0])
    assert part.weights == pytest.approx([graph.weights[2]] * 2)
