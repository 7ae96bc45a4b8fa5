"""Positions from photos, and extents from landmarks."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from sightmark.geo import Position
from sightmark_server.service import Service
from sightmark_server.store.extent import Site, extent_of, site_of
from tests.durability.keep_format import FORMATS
from tests.store.workshop import CITY

HERE, NEXT_DOOR, OUTSKIRTS = Position(51.752, -1.258), Position(51.753, -1.259), Position(51.977, -1.258)  # 25 km
FAR, SWAPPED = Position(48.85, 2.35), Position(-1.258, 51.752)


def test_a_stray_photo_does_not_move_a_landmark():
    site = site_of([FAR, HERE, NEXT_DOOR], near=None)
    assert site.position.km_to(HERE) <= NEXT_DOOR.km_to(HERE)
    assert site.witnesses == 2


@pytest.mark.parametrize("positions", [[FAR, HERE], [HERE, FAR]])
def test_the_city_settles_one_word_against_another(positions):
    assert site_of(positions, near=NEXT_DOOR) == Site(HERE, witnesses=0)


@pytest.mark.parametrize(
    "stray",
    [Site(FAR, 1), Site(FAR, 9), Site(FAR, given=True), Site(SWAPPED, given=True), Site(Position(52.3, -1.258), 1)],
)
def test_a_stray_landmark_neither_moves_nor_stretches_a_city(stray):
    centre, radius = extent_of([stray, Site(HERE, 3), Site(NEXT_DOOR, 2)], centre=None)
    assert centre.km_to(HERE) < 0.2
    assert radius == 15
    assert extent_of([stray], centre=HERE) == (HERE, 15)


def test_of_two_landmarks_the_better_witnessed_places_the_city():
    assert extent_of([Site(FAR, 1), Site(HERE, 2)], centre=None) == (HERE, 15)


@pytest.mark.parametrize("outlier", [Site(OUTSKIRTS, 1), Site(Position(52.3, -1.258), 2), Site(OUTSKIRTS, given=True)])
def test_a_city_reaches_its_farthest_landmark(outlier):
    centre, radius = extent_of([Site(HERE, 3), Site(NEXT_DOOR, 3), outlier], centre=None)
    assert centre.km_to(HERE) < 0.2
    assert radius == pytest.approx(centre.km_to(outlier.position) + 1, abs=0.1)


def test_one_typed_position_does_not_take_a_city_along():
    assert extent_of([Site(FAR, given=True), Site(HERE, 1)], centre=None, before=HERE) == (HERE, 15)
    assert extent_of([Site(FAR, given=True), Site(HERE, 1), Site(HERE, 1)], centre=None) == (HERE, 15)


def test_a_derived_position_is_no_photos_own():
    assert site_of([Position(51.75342, -1.25397)], near=None).position == Position(51.753, -1.254)


@pytest.mark.parametrize("centre_lost", [False, True])
def test_positions_that_the_first_version_stored_are_put_right(settings, centre_lost):
    shutil.copytree(FORMATS / "1", settings.data)
    with closing(sqlite3.connect(settings.data / "catalogue.db")) as sql, sql:
        placing = "UPDATE landmarks SET lat = ?, lon = ?, position_given = ?, witnesses = ? WHERE id = ?"
        sql.executemany(placing, [(51.75342, -1.25397, 0, 1, "town_hall"), (-1.25, 51.75, 1, 0, "clock_tower")])
        extent = (-1.25, 51.75, 15) if centre_lost else (28.1, 31.9, 3500)
        sql.execute("UPDATE cities SET lat = ?, lon = ?, radius_km = ?, centre_given = 0", extent)
    with Service(settings) as service:
        city = service.cities.get(CITY)
        assert city.centre == service.landmarks.get(CITY, "town_hall").position == Position(51.753, -1.254)
        assert city.radius_km == 15


@pytest.mark.parametrize(("apart", "given"), [(0.25, False), (2, True)])
def test_a_wide_region_keeps_all_its_landmarks(apart, given):
    sites = [Site(Position(44 + apart * step, -110), 1, given) for step in range(7)]
    centre, radius = extent_of(sites, centre=None)
    assert all(centre.km_to(site.position) <= radius for site in sites)


def test_a_city_astride_the_antimeridian():
    centre, radius = extent_of([Site(Position(-16.8, 179.98), 1), Site(Position(-16.8, -179.98), 1)], centre=None)
    assert abs(centre.lon) == pytest.approx(180)
    assert radius == 15
