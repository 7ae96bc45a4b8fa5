"""What the log tells an operator, and how much of it is kept."""

import time

import pytest
from sqlalchemy import select

from sightmark.answer import Match
from sightmark.errors import InputError
from sightmark.geo import Fix, Position
from sightmark.photos import read_photo
from sightmark_server.records import Confusion, Demand, Named
from sightmark_server.store.catalogue.tables import queries
from sightmark_server.store.log_reading import LogOptions
from tests.store.workshop import CITY, signature

HALL, FORT, TOWER = Named("town_hall", "Stadhuis"), Named("old_fort", "Old Fort"), Named("clock_tower", "Clock Tower")


def logged(service, answer=None, guesses=(), *, right=None, told=None, data=b"signature"):
    """`answer` and each of `guesses` are a landmark and a confidence."""
    match, *likeliest = (each and Match(each[0].id, "", each[1], "", None, None) for each in (answer, *guesses))
    query = service.log.record(service._stores.city(CITY), data, match, likeliest=likeliest)
    if right is not None:
        service.log.feedback(CITY, query, right=right, landmark=told and told.id)
    return query


def test_the_summary_counts_each_query_once_under_todays_names(service, monkeypatch):
    for _ in range(30):
        logged(service, (TOWER, 0.99))
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 2 * 86_400)
    logged(service, None, [(TOWER, 0.4)])  # one in so many is no reason for more photos
    logged(service, (HALL, 0.99), right=True)
    wrong = logged(service, (HALL, 0.9), right=False, told=FORT)
    logged(service, None, [(FORT, 0.45), (HALL, 0.4)])
    logged(service, None, [(FORT, 0.5), (HALL, 0.01)])
    logged(service, None, [(FORT, 0.5)], right=False, told=FORT)
    logged(service, None, [(HALL, 0.02)])
    logged(service, None, [(HALL, 0.5)], right=True, told=HALL)  # the exact position named it on the phone
    service.landmarks.edit(CITY, HALL.id, name=HALL.name)
    service.landmarks.add(CITY, "empty")

    report = service.misses.summary(CITY)
    assert (report.queries, report.missed, report.wrong) == (38, 5, 1)
    assert [(each.name, each.asked) for each in report.most_asked] == [(TOWER.name, 30), (FORT.name, 2), (HALL.name, 2)]
    assert report.need_photos == [Demand(FORT.id, FORT.name, 3, 2, 2, 1), Demand("empty", "Empty", 0, 0, 0, 0)]
    assert report.confused == [Confusion((FORT, HALL), corrected=1, undecided=1)]
    assert service.misses.summary(CITY, days=1).queries == 8
    with pytest.raises(InputError):
        service.misses.summary(CITY, days=0)

    first = service.log.page(CITY, only="missed", limit=3)
    missed = first.items + service.log.page(CITY, only="missed", after=first.next).items
    assert sorted(each.guess_name for each in missed) == [TOWER.name, *[FORT.name] * 3, HALL.name]
    service.landmarks.delete(CITY, FORT.id)
    [row] = service.log.page(CITY, only="wrong").items
    assert (row.id, row.landmark_name, row.true_landmark, row.true_landmark_name) == (wrong, HALL.name, FORT.id, None)
    assert service.misses.summary(CITY).confused == service.misses.groups(CITY) == []


def test_misses_of_one_building_are_one_group_until_and_after_it_is_added(service, town):
    views = {each.id: sorted((town.references / each.id).iterdir()) for each in (FORT, Named("observatory", ""))}
    for landmark in views:
        service.landmarks.delete(CITY, landmark)
    exact = Fix(Position(town.centre.lat + 0.00432, town.centre.lon + 0.00432))
    forts = [service.searches.by_signature(CITY, signature(path), taken=exact) for path in views[FORT.id]]
    domes = [
        service.searches.by_photo(CITY, read_photo(path.read_bytes()), budget=8192) for path in views["observatory"][:2]
    ]
    lone = service.searches.by_signature(CITY, signature(town.unknown), taken=Position(10, 10))
    service.log.feedback(CITY, forts[0].query, right=False, landmark=HALL.id)

    groups = service.misses.groups(CITY)
    assert [set(group.queries) for group in groups] == [{each.query for each in it} for it in (forts, domes, [lone])]
    assert [group.position for group in groups] == [exact.position.rounded(), None, None]
    assert (groups[0].said.id, groups[0].said_by, groups[0].now_named) == (HALL.id, 1, None)
    service.photos.add(CITY, FORT.id, town.views[FORT.id].read_bytes())
    assert [group.now_named for group in service.misses.groups(CITY)] == [FORT, None, None]
    logged(service, (TOWER, 0.9), right=False, data=signature(views[FORT.id][0]))
    largest = service.misses.groups(CITY)[0]
    assert (largest.missed, largest.wrong, largest.mistaken_for) == (3, 1, TOWER)


@pytest.mark.xfail(strict=True, reason="two photos cannot tell the engine that all the town's windows are alike")
def test_a_third_building_is_a_miss_in_a_city_of_two_photos(service, town):
    city = service.cities.add("two").id
    for each in (HALL, FORT):
        service.photos.add(city, each.id, (town.references / each.id / "front.jpg").read_bytes())
    assert service.searches.by_signature(city, signature(town.views["grand_theatre"])).match is None


def test_signatures_are_dropped_but_for_those_that_will_be_read(service, monkeypatch):
    for option in ("lessons", "misses", "fresh"):
        monkeypatch.setattr(LogOptions, option, 2)
    kinds = {
        "taught": {"answer": (HALL, 0.8), "right": True},
        "wrong": {"answer": (HALL, 0.99), "right": False},
        "sure": {"answer": (HALL, 0.99)},
        "missed": {},
        "unsure": {"answer": (HALL, 0.8)},
    }
    for kind, fate in kinds.items():
        for number in range(3):
            logged(service, **fate, data=f"{kind}{number}".encode())
    before = service.log.lessons(CITY), service.log.page(CITY), service.misses.summary(CITY)
    service.log.prune()
    assert (service.log.lessons(CITY), service.log.page(CITY), service.misses.summary(CITY)) == before
    kept = set(service._stores.catalogue.values(select(queries.c.signature)))
    assert kept == {b"", *(f"{kind}{number}".encode() for kind in kinds for number in (1, 2))}
