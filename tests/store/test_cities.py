"""Cities and landmarks: their text, their pages and their places."""

import unicodedata

import pytest

from sightmark.errors import ConflictError, InputError, NotFoundError
from sightmark.geo import Position
from sightmark_server.service import Service
from tests.store.workshop import maintain, named, references, taken_at

HERE = Position(51.752, -1.258)


def test_a_city_is_found_however_its_id_is_typed(empty):
    assert empty.cities.add(unicodedata.normalize("NFD", "Timișoara")).id == "Timișoara"
    assert empty.cities.get(" TIMIȘOARA").name == "Timișoara"
    assert [city.id for city in empty.cities.page(q="timiso").items] == ["Timișoara"]
    assert empty.cities.page(q="%").items == []
    with pytest.raises(ConflictError):
        empty.cities.add("timișoara")


@pytest.mark.parametrize("text", ["", " ", "..", "a\x00b", "a\nb", "\udcff", "x" * 256])
def test_an_unusable_id_is_refused_and_never_found(empty, text):
    with pytest.raises(InputError):
        empty.cities.add(text)
    with pytest.raises(NotFoundError):
        empty.cities.get(text)
    empty.cities.add("a")
    for find in (empty.landmarks.get, empty.photos.get):
        with pytest.raises(NotFoundError):
            find("a", text)


def test_pages_hold_everything_once(empty):
    empty.cities.add("a")
    ids = [f"{letter}{number}" for letter in "aZé塔" for number in range(2)]
    for landmark in ids:
        empty.landmarks.add("a", landmark)
    seen, after = [], None
    while after or not seen:
        page = empty.landmarks.page("a", limit=4, after=after)
        assert len(page.items) == 4
        seen, after = seen + [landmark.id for landmark in page.items], page.next
    assert sorted(seen) == sorted(ids)


def test_a_landmark_is_named_after_its_folder_until_it_is_edited(empty):
    empty.cities.add("a")
    assert empty.landmarks.add("a", "all_souls").name == "All Souls"
    assert empty.landmarks.add("a", "musée d'Orsay").name == "musée d'Orsay"
    edited = empty.landmarks.edit("a", "all_souls", name="'; --", link="https://example.org/é")
    assert (edited.name, edited.link) == ("'; --", "https://example.org/é")
    with pytest.raises(InputError, match="web address"):
        empty.landmarks.edit("a", "all_souls", name="lost", link="javascript:alert(1)")
    assert empty.landmarks.get("a", "all_souls") == edited


def test_the_nearest_covering_centre_wins(empty):
    for city, centre in [("west", Position(10, 20)), ("east", Position(10, 20.1)), ("fiji", Position(-16.8, 179.99))]:
        empty.cities.add(city, centre=centre)
    empty.cities.add("nowhere")
    assert [city.id for city in empty.cities.covering(Position(10, 20.06))] == ["east", "west"]
    assert empty.cities.groups_at(Position(-16.8, -179.95))[0][0].id == "fiji"
    with pytest.raises(NotFoundError):
        empty.cities.groups_at(Position(10.14, 20))


def test_the_extent_follows_landmarks_but_not_stray_or_background_photos(empty, town):
    empty.cities.add("a")
    photos, far, outskirts = iter(references(town)), Position(48.85, 2.35), Position(52.1, -1.258)
    empty.photos.add("a", None, taken_at(next(photos), far))
    assert empty.cities.get("a").centre is None
    for landmark, position in [("one", far), ("one", HERE), ("two", HERE), ("two", HERE), ("three", far)]:
        empty.photos.add("a", landmark, taken_at(next(photos), position))
    city = empty.cities.get("a")
    assert (city.centre, city.radius_km) == (HERE, 15)
    assert empty.landmarks.get("a", "one").position == HERE

    empty.landmarks.edit("a", "three", position=outskirts)
    assert [city.id for city in empty.cities.covering(outskirts)] == ["a"]
    assert empty.landmarks.edit("a", "three", position=None).position == far
    assert empty.cities.covering(outskirts) == []


def test_only_cities_in_use_are_in_memory(settings, views):
    with Service(settings.model_copy(update={"open_cities": 2})) as service:
        for city in "abc":
            service.cities.add(city)
        maintain(service, "a")
        with pytest.raises(NotFoundError):
            named(service, views[0][1], "no such city")
        assert service.open_cities == 0
        assert [named(service, views[0][1], city) for city in "abc"] == [None] * 3
        assert service.open_cities == 2
