"""What a running server does for a city by itself."""

import pytest

from sightmark.features.vocabulary import default_vocabulary
from sightmark.signature.word_list import WordList
from sightmark_server.learning import linking
from sightmark_server.maintenance import background, boosting
from sightmark_server.service import Service
from tests.store.workshop import CITY, eventually, import_offers, offer, references

pytestmark = pytest.mark.slow


@pytest.mark.quick
def test_a_city_of_uploads_gets_a_word_list(empty, settings, town):
    empty.cities.add(CITY)
    for path in references(town)[:3]:
        empty.photos.add(CITY, path.parent.name, path.read_bytes())
    with Service(settings, background=True):
        eventually(lambda: empty.cities.word_list(CITY).id != WordList.neutral(default_vocabulary()).id)


def test_not_every_upload_calls_for_a_new_list(service, views):
    boosts = []
    for landmark, view in views:
        service.photos.add(CITY, landmark, view.read_bytes())
        boosts.append(service._stores.city(CITY).boost_due)
    assert (boosts[0], boosts[-1]) == (False, True)


def test_uploads_during_a_boost_call_for_another(service, views, monkeypatch):
    def boost_and_upload(*arguments):
        monkeypatch.undo()
        for landmark, view in views:
            service.photos.add(CITY, landmark, view.read_bytes())
        return boosting.boost(*arguments)

    monkeypatch.setattr(boosting, "boost", boost_and_upload)
    service.boost(CITY)
    assert service._stores.city(CITY).boost_due
    service.boost(CITY)
    assert not service._stores.city(CITY).boost_due


def test_a_failed_boost_is_tried_again(empty, settings, town, monkeypatch):
    real, failures = boosting.boost, [MemoryError()]

    def fail_once(*arguments):
        if failures:
            raise failures.pop()
        return real(*arguments)

    monkeypatch.setattr(boosting, "boost", fail_once)
    monkeypatch.setattr(background, "RETRY_SECONDS", 0)
    empty.cities.add(CITY)
    empty.photos.add(CITY, "a", references(town)[0].read_bytes())
    with Service(settings, background=True):
        eventually(lambda: not empty._stores.city(CITY).boost_due)
    assert not failures


def test_a_server_links_what_an_import_left_over(empty, settings, town, monkeypatch):
    def linked():
        return len(empty._stores.snapshots.latest(CITY).links.asked)

    monkeypatch.setattr(linking.LinkingOptions, "asked", 2)
    import_offers(empty, [offer(path) for path in references(town)[:5]])
    assert linked() == 2
    with Service(settings, background=True):
        eventually(lambda: not empty.cities_due())
    assert linked() == 5
