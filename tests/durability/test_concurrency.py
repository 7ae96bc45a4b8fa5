"""Searches and writers at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sightmark_server.records import Standing
from sightmark_server.service import Service
from sightmark_server.store import snapshots
from tests.store.workshop import CITY, maintain, named, references

pytestmark = pytest.mark.slow


def test_searches_stay_right_during_adds_deletes_merges_and_boosting(service, settings, views, monkeypatch):
    monkeypatch.setattr(snapshots, "FRESH_SECONDS", 0)  # so that snapshots are loaded while files come and go
    (landmark, view), *others = views[:4]
    done = threading.Event()

    def search(server):
        found = []
        while not done.wait(0.02):
            found.append(named(server, view))
        return found

    with Service(settings, background=True) as server, ThreadPoolExecutor() as pool:
        searches = [pool.submit(search, searcher) for searcher in (server, server, service)]
        try:
            for other, path in others:
                photo = service.photos.add(CITY, other, path.read_bytes()).photo
                maintain(service)
                server.photos.delete(CITY, service.photos.page(CITY, landmark=other).items[0].id)
                service.photos.move(CITY, photo.id, None)
            service.boost(CITY)
        finally:
            done.set()
        assert [set(found.result()) for found in searches] == [{landmark}] * 3
    assert service.check().findings == []


def test_writers_of_the_same_photos_in_two_cities_lose_nothing(empty, settings, town):
    photos = [path.read_bytes() for path in references(town)[:4]]
    for city in ("keeps", "churns"):
        empty.cities.add(city)

    def keep(service):
        return [service.photos.add("keeps", "a", data).standing for data in photos]

    def churn(service):
        for data in photos * 2:
            service.photos.delete("churns", service.photos.add("churns", "a", data).photo.id)

    with Service(settings) as other, ThreadPoolExecutor() as pool:
        churning = pool.submit(churn, other)
        first, second = pool.map(keep, (empty, other))
        churning.result()
    assert (first + second).count(Standing.NEW) == empty.cities.get("keeps").photos == len(photos)
    assert empty.check().findings == []
