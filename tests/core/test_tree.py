from math import dist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.errors import InputError
from sightmark.hsbof.tree import NONE, build_tree
from sightmark.signature.hilbert import scan


def groupings_by_the_paper(points, width, height, interval, threshold):
    """Section 3.2 step by step. A region is the list of its keypoints' numbers."""
    segments = [scan(width, height)[int(y), int(x)] // interval for x, y in points]
    regions = [[number for number, its in enumerate(segments) if its == each] for each in sorted(set(segments))]

    def pull(source, region):
        return len(source) / dist(points[source].mean(axis=0), points[region].mean(axis=0))

    while regions:
        yield regions
        main = []
        for place in sorted(range(len(regions)), key=lambda place: -len(regions[place])):
            if sum(len(regions[each]) for each in main) <= threshold * len(points):
                main.append(place)
        if len(main) == len(regions):
            return
        merged = {place: list(regions[place]) for place in sorted(main)}
        for place, region in enumerate(regions):
            neighbours = [each for each in (place + 1, place - 1) if each in main]
            if place not in main and neighbours:
                merged[max((pull(regions[each], region), each) for each in neighbours)[1]] += region
        regions = [sorted(region) for region in merged.values()]


def members(grouping):
    return [np.flatnonzero(grouping.region_of == region).tolist() for region in range(len(grouping.counts))]


@st.composite
def scenes(draw):
    width, height = draw(st.integers(1, 90)), draw(st.integers(1, 90))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    points = random.random((draw(st.integers(0, 120)), 2)) ** draw(st.sampled_from([1, 3])) * (width, height)
    return points, width, height, draw(st.integers(1, 200)), draw(st.floats(0.05, 0.95))


@settings(derandomize=True, deadline=None)
@given(scenes())
def test_the_tree_is_the_papers(scene):
    points, width, height, interval, threshold = scene
    tree = build_tree(points, width, height, interval=interval, threshold=threshold)
    assert [members(grouping) for grouping in tree.groupings] == list(groupings_by_the_paper(*scene))


@settings(derandomize=True, deadline=None)
@given(scenes())
def test_each_region_describes_its_keypoints_and_points_to_their_next_region(scene):
    points, width, height, interval, threshold = scene
    groupings = build_tree(points, width, height, interval=interval, threshold=threshold).groupings
    segments = scan(width, height)[points[:, 1].astype(int), points[:, 0].astype(int)] // interval
    for level, grouping in enumerate(groupings, 1):
        above = groupings[level].region_of if level < len(groupings) else np.full(len(points), NONE)
        assert grouping.main.all() == (level == len(groupings))
        for region, held in enumerate(members(grouping)):
            assert grouping.counts[region] == len(held)
            assert np.allclose(grouping.centres[region], points[held].mean(axis=0))
            assert grouping.first_segment[region] == segments[held].min()
            assert set(above[held]) == {grouping.parent[region]}


def row_of_regions(counts_at):
    points = np.array([(x, 0.0) for x, count in counts_at.items() for _ in range(count)])
    return build_tree(points, 100, 1, interval=1).groupings[0]


@pytest.mark.parametrize(("x", "parent"), [(60, 0), (70, 1)])
def test_a_full_region_pulls_from_farther_away(x, parent):
    assert row_of_regions({0: 20, x: 1, 99: 10}).parent.tolist() == [0, parent, 1]


def test_a_region_with_no_main_neighbour_is_filtered_out():
    assert row_of_regions({0: 20, 10: 1, 20: 1, 30: 1, 40: 20}).parent.tolist() == [0, 0, NONE, 1, 1]


def test_keypoints_on_the_border_count():
    tree = build_tree(np.array([[64.0, 48.0], [-0.4, -1.0]]), 64, 48)
    assert tree.groupings[0].counts.tolist() == [1, 1]


@pytest.mark.parametrize("options", [{"interval": 0}, {"threshold": 0}, {"threshold": 1}])
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError):
        build_tree(np.zeros((1, 2)), 8, 8, **options)
