"""What a search knows of positions, what it gives out, and what the log keeps."""

from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import Engine, event

from sightmark import answering
from sightmark.geo import Fix, Position
from tests.store.workshop import CITY, maintain, signature, taken_at


def north_of(position, km):
    return Position(position.lat + km / 111.195, position.lon)


@pytest.fixture
def building(town):
    return town.landmarks[0]


@pytest.fixture
def view(town, building):
    return town.views[building.id]


def known(service, photo):
    """The viewpoint and the site that the engine has for a photo."""
    index = service._stores.snapshots.get(CITY).index
    [number] = index.numbers_of(np.array([int(photo)]))
    return [None if np.isnan(at[0]) else Position(*at) for at in (index.viewpoints[number], index.sites[number])]


def given_out(service, view, town):
    match = service.searches.by_signature(CITY, signature(view), taken=town.centre).match
    return match.photo, match.viewpoint


def test_every_change_of_a_position_shows_in_the_next_search(service, town, building, view):
    given_out(service, view, town)
    at = north_of(building.position, 0.3456)
    photo = service.photos.add(CITY, building.id, data := taken_at(view, at)).photo.id
    assert given_out(service, view, town) == (photo, Position(round(at.lat, 3), round(at.lon, 3)))

    service.photos.add(CITY, building.id, data, position=(moved := Position(35.004, -40.003)))
    assert given_out(service, view, town) == (photo, moved)
    service.landmarks.edit(CITY, building.id, position=(site := Position(35.00512, -40.00034)))
    assert known(service, photo) == [moved, site]
    maintain(service)
    assert known(service, photo) == [moved, site]


def test_a_hidden_photo_has_no_viewpoint(service, town, view):
    photo, viewpoint = given_out(service, view, town)
    assert viewpoint
    service.pictures.hide(CITY, photo)
    assert (given_out(service, view, town), known(service, photo)[0]) == ((photo, None), None)
    service.pictures.hide(CITY, photo, hidden=False)
    assert given_out(service, view, town) == (photo, viewpoint)


def test_a_hidden_photo_does_not_place_its_landmark(service, town, view):
    photo = service.photos.add(CITY, "new", taken_at(view, town.centre)).photo.id
    assert (site := service.landmarks.get(CITY, "new").position)
    service.pictures.hide(CITY, photo)
    assert service.landmarks.get(CITY, "new").position is None
    service.pictures.hide(CITY, photo, hidden=False)
    assert service.landmarks.get(CITY, "new").position == site


@pytest.mark.parametrize(("km", "counts"), [(6, True), (400, False)], ids=["across town", "abroad"])
def test_a_photo_from_far_off_never_tells_where_it_was_taken(service, town, building, view, km, counts):
    photo = service.photos.add(CITY, building.id, taken_at(view, north_of(building.position, km))).photo.id
    assert given_out(service, view, town) == (photo, None)
    assert bool(known(service, photo)[0]) == counts


def test_a_site_that_only_a_stray_photo_gave_does_not_count(service, town):
    photo = service.photos.add(CITY, "print", taken_at(town.unknown, north_of(town.centre, 400))).photo.id
    assert known(service, photo) == [None, None]


def test_only_a_changed_segment_is_read_and_only_for_a_search_with_a_position(service, town, building, view):
    def segments_read(**options):
        statements = []

        def note(_connection, _cursor, statement, *_):
            statements.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        service.searches.by_signature(CITY, signature(view), **options)
        event.remove(Engine, "before_cursor_execute", note)
        return sum("photos.lat" in statement for statement in statements)

    assert [segments_read(), segments_read(taken=town.centre), segments_read(taken=town.centre)] == [0, 1, 0]
    service.landmarks.edit(CITY, building.id, position=town.centre)
    assert segments_read(taken=town.centre) == 0
    service.photos.add(CITY, building.id, view.read_bytes())
    assert segments_read(taken=town.centre) == 1


@pytest.mark.parametrize("kind", [Position, Fix])
def test_the_engine_gets_a_position_rounded_and_none_from_far_outside(service, view, monkeypatch, kind):
    given, search = [], answering.search
    monkeypatch.setattr(
        answering, "search", lambda *args, **named: given.append(named["near"]) or search(*args, **named)
    )
    for position in (Position(35.00412, -40.01789), Position(36, -40)):
        service.searches.by_signature(CITY, signature(view), taken=Fix(position) if kind is Fix else position)
    assert given == [Position(35.0, -40.02), None]


def test_the_log_holds_the_name_given_but_no_trace_of_the_exact_position(service, building, view, monkeypatch):
    def undecided(*args, search=answering.search, **named):
        result = search(*args, **named)
        best, rival = (replace(each, log_odds=3, confidence=0.488) for each in result.candidates[:2])
        return replace(result, match=None, candidates=[rival, best])

    monkeypatch.setattr(answering, "search", undecided)
    answer = service.searches.by_signature(CITY, signature(view), taken=Fix(building.position, 5))
    assert (answer.match.landmark, answer.candidates) == (building.id, ())
    [logged] = service.log.page(CITY).items
    assert (logged.id, logged.landmark, logged.confidence) == (answer.query, building.id, 0.488)


def test_boosting_learns_the_landmark_that_was_called_right_and_not_the_one_that_was_logged(service, town, view):
    query, shown = service.searches.by_signature(CITY, signature(view)).query, town.landmarks[1].id
    service.log.feedback(CITY, query, right=True, landmark=shown)
    assert service.log.lessons(CITY) == [(signature(view), shown)]
