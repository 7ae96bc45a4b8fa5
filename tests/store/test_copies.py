"""One picture under two landmarks never costs a name, and a hidden picture has no copy on show."""

import io
import shutil

import pytest
from PIL import Image

from sightmark.errors import NotFoundError
from sightmark_server.maintenance import linking
from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import photos
from tests.durability.keep_format import FORMATS
from tests.store.workshop import CITY, eventually, named, references, signature, stored

pytestmark = pytest.mark.slow

COPIES = {
    "same": None,
    "resized": lambda image: image.resize((image.width * 3 // 4, image.height * 3 // 4)),
    "cropped": lambda image: image.crop((40, 30, image.width - 40, image.height - 30)),
}


def copy_of(path, how):
    if COPIES[how] is None:
        return path.read_bytes()
    with Image.open(path) as image:
        COPIES[how](image).save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()


def asked(service):
    return set(service._stores.snapshots.latest(CITY).links.asked.tolist())


def confidence(service, view):
    match = service.searches.by_signature(CITY, signature(view)).match
    return match.confidence if match else 0


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("moved", [False, True])
def test_a_copy_under_a_second_landmark_costs_no_name(service, town, views, how, moved):
    landmark, view = views[0]
    before = confidence(service, view)
    service.landmarks.add(CITY, "favourites")
    for path in sorted((town.references / landmark).iterdir()):
        photo = service.photos.add(CITY, None if moved else "favourites", copy_of(path, how)).photo
        if moved:
            service.photos.move(CITY, photo.id, "favourites")
        assert named(service, view) == landmark
        assert confidence(service, view) > before - 0.05


@pytest.mark.parametrize("folder", ["#recycle", "Photos from 2024"])
def test_a_bin_or_collection_loses_even_the_photos_that_it_had_first(service, town, views, folder):
    landmark, view = views[0]
    service.landmarks.delete(CITY, landmark)
    for label in (folder, landmark):
        for path in sorted((town.references / landmark).iterdir()):
            service.photos.add(CITY, label, path.read_bytes())
    assert named(service, view) == landmark


def test_only_a_copy_is_linked_at_once_and_the_backlog_waits(service, town, views):
    before = asked(service)
    service.photos.add(CITY, "new", town.unknown.read_bytes())
    assert asked(service) == before
    copy = service.photos.add(CITY, "new", (town.references / views[0][0] / "front.jpg").read_bytes()).photo
    assert asked(service) == {*before, int(copy.id)}


def test_a_copy_that_comes_during_long_work_is_linked_after_it(service, town, views, monkeypatch):
    monkeypatch.setattr(linking, "PATIENCE_SECONDS", 0)
    landmark, view = views[0]
    with service.imports.begin(CITY) as job:
        for path in (town.references / landmark).iterdir():
            service.photos.add(CITY, "favourites", path.read_bytes())
        assert len(asked(service)) == len(references(town))
        job.finish()
    assert named(service, view) == landmark


def test_a_server_links_data_of_the_first_format_again(settings):
    shutil.copytree(FORMATS / "1", settings.data)
    with Service(settings) as service:
        assert not asked(service)
        with Service(settings, background=True):
            eventually(lambda: not service.cities_due())
        assert len(asked(service)) == 2
        assert len(stored(service, "index")) == 2


@pytest.mark.parametrize("fingerprinted", [True, False])
def test_hiding_a_photo_hides_its_stored_copies_and_showing_shows_them(service, town, views, fingerprinted):
    path = town.references / views[0][0] / "front.jpg"
    ids = [service.photos.add(CITY, "favourites", copy_of(path, how)).photo.id for how in ("same", "resized")]
    ids.append(service.photos.add(CITY, views[0][0], path.read_bytes()).photo.id)
    if not fingerprinted:  # as in data of the first format
        with service._stores.catalogue.write() as sql:
            sql.execute(photos.update().values(fingerprint=None))
    service.pictures.hide(CITY, ids[-1])
    assert {photo.id for photo in service.photos.page(CITY).items if photo.hidden} == set(ids)
    for photo in ids:
        with pytest.raises(NotFoundError):
            service.pictures.thumbnail(CITY, photo)
    service.pictures.hide(CITY, ids[1], hidden=False)
    assert all(service.pictures.thumbnail(CITY, photo) for photo in ids)
