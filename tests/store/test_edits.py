"""Live changes, as searches and the storage show them."""

import io
from types import SimpleNamespace

import pytest
from PIL import Image
from sqlalchemy import event

from sightmark.errors import ConflictError, NotFoundError, PhotoError
from sightmark.geo import Position
from sightmark.photos import read_photo
from sightmark_server.records import Standing
from sightmark_server.service import Service
from sightmark_server.service.searches import Query
from sightmark_server.store import snapshots
from sightmark_server.store.catalogue.tables import segments
from tests.store.workshop import CITY, answers, eventually, named, references, rows_in, signature, stored


def test_landmarks_page_by_distance_across_the_date_line(service):
    service.cities.add("isles")
    for landmark, lon in {"a": 179.98, "b": -179.999, "c": 179.98, "d": 179.99}.items():
        service.landmarks.add("isles", landmark, position=Position(-16, lon))
    first = service.landmarks.page("isles", near=Position(-16, 179.999), limit=3)
    rest = service.landmarks.page("isles", near=Position(-16, 179.999), after=first.next)
    assert [landmark.id for landmark in first.items + rest.items] == ["b", "d", "a", "c"]


def test_an_answer_names_and_places_the_landmark(service, views):
    landmark, view = views[0]
    answer = service.searches.by_signature(CITY, signature(view), top=2, candidates=9)
    known = service.landmarks.get(CITY, landmark)
    assert (answer.match.landmark, answer.match.name, answer.match.position) == (landmark, known.name, known.position)
    assert service.photos.get(CITY, answer.match.photo).landmark == landmark
    assert [reference.landmark for reference in answer.references] == [landmark] * 2
    assert landmark not in [candidate.landmark for candidate in answer.candidates]
    assert service.searches.run([Query([CITY], signature(view))]).list_id == service.cities.word_list(CITY).id
    assert service.searches.by_photo(CITY, read_photo(view.read_bytes())).match.landmark == landmark


def test_changes_show_at_once(service, town, views):
    landmark, view = views[0]
    assert named(service, view) == landmark
    service.landmarks.edit(CITY, landmark, name="Renamed")
    assert service.searches.by_signature(CITY, signature(view)).match.name == "Renamed"
    service.landmarks.delete(CITY, landmark)
    assert all(ref.landmark != landmark for _, found in answers(service, town) for ref in found)
    for path in (town.references / landmark).iterdir():
        assert service.photos.add(CITY, "rebuilt", path.read_bytes()).standing is Standing.NEW
    assert named(service, view) == "rebuilt"
    city = service.cities.get(CITY)
    assert (city.landmarks, city.photos) == (len(views), len(references(town)))


def test_another_process_sees_a_change_within_a_second(service, settings, views, monkeypatch):
    landmark, view = views[0]
    monkeypatch.setattr(snapshots, "time", clock := SimpleNamespace(perf_counter=lambda: 100.0))
    with Service(settings) as other:
        assert named(other, view) == landmark
        service.landmarks.delete(CITY, landmark)
        assert named(other, view) == landmark
        clock.perf_counter = lambda: 100.999
        assert named(other, view) != landmark


def test_a_search_runs_no_sql_between_checks(service, views, monkeypatch):
    monkeypatch.setattr(snapshots, "FRESH_SECONDS", 3600)
    named(service, views[0][1])
    statements = []
    event.listen(service._stores.catalogue.engine, "before_cursor_execute", lambda *args: statements.append(args[2]))
    assert named(service, views[1][1]) == views[1][0]
    assert statements == []
    service.cities.get(CITY)
    assert statements


def test_a_search_does_not_wait_for_a_writer(service, views):
    landmark, view = views[0]
    with service._stores.maintenance(CITY), service._stores.edit(CITY) as edit, edit.commit() as change:
        change.set_city(name="uncommitted")
        assert named(service, view) == landmark


def test_a_moved_photo_answers_for_its_new_landmark(service, views):
    landmark, view = views[0]
    service.landmarks.add(CITY, "other")
    photos = service.photos.page(CITY, landmark=landmark).items
    for photo in photos:
        assert service.photos.move(CITY, photo.id, "other").id == photo.id
    assert named(service, view) == "other"
    assert service.landmarks.get(CITY, landmark).photos == 0
    for photo in photos:
        service.photos.move(CITY, photo.id, None)
    assert named(service, view) is None
    assert len(service.photos.page(CITY, background=True).items) == len(photos)
    assert service.check().findings == []


def test_one_photo_twice(service, town, views):
    (first, _), (second, _) = views[:2]
    data = (town.references / first / "front.jpg").read_bytes()
    assert service.photos.add(CITY, first, data).standing is Standing.PRESENT
    copy = service.photos.add(CITY, second, data)
    assert (copy.standing, copy.also_under) == (Standing.NEW, (service.landmarks.get(CITY, first).name,))
    with pytest.raises(ConflictError):
        service.photos.move(CITY, copy.photo.id, first)


def test_a_stored_photo_goes_when_its_last_city_lets_go(service, town):
    before = stored(service, "photos")
    service.cities.add("second")
    data = town.unknown.read_bytes()
    here, there = (service.photos.add(city, "new", data).photo for city in (CITY, "second"))
    assert len(stored(service, "photos")) == len(before) + 1
    with pytest.raises(NotFoundError):
        service.photos.delete(CITY, there.id)
    service.photos.delete(CITY, here.id)
    assert service.pictures.preview("second", there.id)
    service.cities.delete("second")
    assert stored(service, "photos") == before
    service.cities.delete(CITY)
    assert [stored(service, folder) for folder in ("photos", "thumbnails", "index", "vocabularies")] == [[]] * 4


def test_a_bad_photo_changes_nothing(service):
    before = service.cities.get(CITY)
    with pytest.raises(PhotoError):
        service.photos.add(CITY, "new", b"not a photo")
    assert service.cities.get(CITY) == before


def test_pictures_carry_no_exif(service, town):
    assert read_photo(references(town)[0].read_bytes()).position
    photo = service.photos.page(CITY, limit=1).items[0].id
    for picture, side in [(service.pictures.thumbnail(CITY, photo), 320), (service.pictures.preview(CITY, photo), 640)]:
        with Image.open(io.BytesIO(picture)) as image:
            assert (max(image.size), dict(image.getexif())) == (side, {})


def test_an_edit_adds_one_small_segment_and_a_server_merges_them(service, settings, views):
    before = stored(service, "index")
    for landmark, view in views:
        service.photos.add(CITY, landmark, view.read_bytes())
    assert set(before) < set(stored(service, "index"))
    assert rows_in(service, segments) == 1 + len(views)
    with Service(settings, background=True):
        eventually(lambda: not service.cities_due())
    assert rows_in(service, segments) == 1
    assert len(stored(service, "index")) == 2  # the segment and the links
    assert [named(service, view) for _, view in views] == [landmark for landmark, _ in views]
