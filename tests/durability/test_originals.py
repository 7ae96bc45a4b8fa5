"""An original is destroyed when an operator has deleted it, and at no other time."""

import io
import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from PIL import Image

from sightmark_server.service import Service
from sightmark_server.store.change import Change
from sightmark_server.store.files.storage import Folder
from sightmark_server.store.files.unused import set_aside
from tests.store.workshop import CITY, import_offers, offer, references, stored

pytestmark = pytest.mark.slow


def catalogue_now(settings):
    """A function that takes the catalogue back to this moment."""
    live, saved = settings.data / "catalogue.db", settings.data.parent / "saved.db"

    def copy(source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)

    copy(live, saved)
    return lambda: copy(saved, live)


def aside(settings):
    return [path.read_bytes() for path in settings.data.glob("files/set-aside/*.jpg")]


@contextmanager
def backup_under_way(settings):
    with Service(settings) as other, other._stores.files.keep():
        yield


def test_photos_that_an_older_catalogue_lacks_are_set_aside_and_can_be_added_again(own_town, town, tmp_path):
    def add(path):
        own_town.run("photo", "add", path, "--city", town.city, "--landmark", "new")

    shutil.copy(own_town.data / "catalogue.db", tmp_path)
    add(town.unknown)
    shutil.copy(tmp_path / "catalogue.db", own_town.data)
    printed = own_town.run("check").stdout
    [kept] = own_town.data.glob("files/set-aside/*.jpg")
    assert kept.read_bytes() == town.unknown.read_bytes()
    assert "Set aside 1 photo" in printed
    assert str(kept.parent) in printed
    assert "all is well" not in printed
    add(kept)
    assert "19 photos: all is well" in own_town.run("check").stdout


def test_an_older_catalogue_s_pending_deletion_spares_a_photo_that_was_added_again(service, settings, town):
    data = town.unknown.read_bytes()
    photo = service.photos.add(CITY, "new", data).photo
    with backup_under_way(settings):
        service.photos.delete(CITY, photo.id)
        go_back = catalogue_now(settings)
        service.photos.add(CITY, "new", data)
        go_back()
    assert service.check().swept.set_aside == 1
    assert aside(settings) == [data]


def test_a_deletion_that_has_to_wait_is_finished_by_another(service, settings):
    before = stored(service, "photos")
    with backup_under_way(settings):
        service.photos.delete(CITY, service.photos.page(CITY).items[0].id)
        assert stored(service, "photos") == before
    assert len(stored(service, "photos")) == len(before) - 1
    assert stored(service, "deleted") == stored(service, "set-aside") == []


def test_a_failed_change_removes_only_the_originals_that_it_brought(service, settings, town, views, monkeypatch):
    go_back = catalogue_now(settings)
    with backup_under_way(settings):
        service.photos.add(CITY, "new", town.unknown.read_bytes())
        go_back()
    before = stored(service, "photos")
    with monkeypatch.context() as patch:
        patch.setattr(Change, "finish", lambda _: 1 / 0)
        for path in (town.unknown, views[0][1]):
            with pytest.raises(ZeroDivisionError):
                service.photos.add(CITY, "new", path.read_bytes())
    assert stored(service, "photos") == before


def test_an_original_that_an_import_replaced_is_set_aside(service, settings, town):
    old = service.photos.page(CITY).items[0]
    import_offers(service, [replace(offer(town.unknown, old.landmark), replaces=old.id)])
    assert service.check().swept.set_aside == 1
    assert aside(settings) == [(town.references / old.landmark / old.name).read_bytes()]


def test_a_check_beside_other_work_counts_what_it_cannot_set_aside(service, settings, town):
    go_back = catalogue_now(settings)
    service.photos.add(CITY, "new", town.unknown.read_bytes())
    go_back()
    with backup_under_way(settings):
        assert service.check().swept == (0, 0, 1)


def test_without_a_catalogue_every_original_is_set_aside(service, settings, town):
    service.close()
    for path in [*settings.data.glob("catalogue.db*"), settings.data / "files/catalogue-id"]:
        path.unlink()
    with Service(settings) as fresh:
        fresh.check()
    assert sorted(aside(settings)) == sorted(path.read_bytes() for path in references(town))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "avif"])
def test_what_is_set_aside_has_the_extension_of_its_format(extension, tmp_path):
    Image.new("RGB", (16, 16)).save(file := io.BytesIO(), Image.registered_extensions()[f".{extension}"])
    (storage := Folder(tmp_path)).write("photo", file.getvalue())
    set_aside(storage, "photo")
    assert [path.suffix for path in tmp_path.glob("set-aside/*")] == [f".{extension}"]
