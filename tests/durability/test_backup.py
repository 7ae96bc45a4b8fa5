"""Backup while serving, and restore."""

import shutil

import pytest

from sightmark.errors import ConflictError, DamageError, InputError
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.store.workshop import CITY, answers, eventually, stored, write_small_model


def everything(service, town):
    listings = service.cities.page(), service.landmarks.page(CITY), service.photos.page(CITY)
    return answers(service, town), listings, service.cities.word_list(CITY), service.models.current()


def test_a_backup_holds_one_moment_though_the_city_is_deleted_during_it(service, town, tmp_path):
    service.models.install(write_small_model(tmp_path / "model.onnx"))
    before = everything(service, town)
    service.log.flush()

    def delete(done, _):
        if not done:
            service.cities.delete(CITY)

    assert backup(service.settings, tmp_path / "backup", progress=delete).cities == 1
    assert stored(service, "photos") == []
    elsewhere = Settings(data=tmp_path / "elsewhere")
    restore(elsewhere, tmp_path / "backup")
    with Service(elsewhere) as restored:
        assert restored.log.statistics(CITY).queries == len(town.views)
        assert everything(restored, town) == before
        assert restored.check().findings == []


def test_a_restore_over_data_needs_consent_and_a_running_server_follows_it(service, settings, town, town_backup):
    before, files = everything(service, town), stored(service, "")
    service.landmarks.edit(CITY, town.landmarks[1].id, name="Renamed")
    service.landmarks.delete(CITY, town.landmarks[0].id)
    later = service.photos.add(CITY, "later", town.unknown.read_bytes()).photo
    changed = everything(service, town)
    with pytest.raises(ConflictError):
        restore(settings, town_backup)
    assert everything(service, town) == changed

    assert restore(settings, town_backup, replace=True).swept.set_aside == 1
    eventually(lambda: everything(service, town) == before)
    assert stored(service, "") == sorted([*files, f"set-aside/{later.digest}.jpg"])
    assert service._stores.storage.read(f"set-aside/{later.digest}.jpg") == town.unknown.read_bytes()
    assert service.photos.add(CITY, None, town.unknown.read_bytes()).photo.id != later.id


def test_a_damaged_or_unfinished_backup_restores_nothing(service, settings, town, town_backup, tmp_path):
    service.landmarks.delete(CITY, town.landmarks[0].id)
    before = everything(service, town)
    broken = shutil.copytree(town_backup, tmp_path / "broken")
    next(broken.glob("files/photos/*/*")).write_bytes(b"rot")
    with pytest.raises(DamageError, match="nothing was restored"):
        restore(settings, broken, replace=True)
    (broken / "backup.json").unlink()
    with pytest.raises(InputError, match="not a complete backup"):
        restore(settings, broken, replace=True)
    assert everything(service, town) == before
    assert service.check().findings == []


def test_a_backup_never_overwrites(service, town_backup):
    with pytest.raises(ConflictError):
        backup(service.settings, town_backup)


def test_damaged_photos_are_left_out_and_the_rest_is_saved(service, town, tmp_path):
    rotten, lost, *sound = stored(service, "photos")
    service._stores.storage.write(rotten, b"rot")
    service._stores.storage.delete(lost)
    assert backup(service.settings, tmp_path / "backup").left_out == [rotten, lost]
    elsewhere = Settings(data=tmp_path / "elsewhere")
    assert restore(elsewhere, tmp_path / "backup").left_out == [rotten, lost]
    with Service(elsewhere) as restored:
        assert stored(restored, "photos") == sound
        assert everything(restored, town) == everything(service, town)
        assert [finding.repaired for finding in restored.check().findings] == [False, False]


def test_a_damaged_index_is_left_out_and_made_again_after_the_restore(service, town, tmp_path):
    right, rotten = answers(service, town), [*stored(service, "index"), stored(service, "thumbnails")[0]]
    for key in rotten:
        service._stores.storage.write(key, b"rotten")
    assert backup(service.settings, tmp_path / "backup").left_out == rotten
    restore(elsewhere := Settings(data=tmp_path / "elsewhere"), tmp_path / "backup")
    with Service(elsewhere) as restored:
        assert [finding.repaired for finding in restored.check().findings] == [True] * 3
        assert answers(restored, town) == right


@pytest.mark.parametrize("content", [b"", b"not a database" * 999])
def test_a_lost_catalogue_is_restored(tmp_path, town, town_backup, content):
    settings = Settings(data=tmp_path / "lost")
    restore(settings, town_backup)
    (settings.data / "catalogue.db").write_bytes(content)
    with pytest.raises(ConflictError):
        restore(settings, town_backup)
    restore(settings, town_backup, replace=True)
    with Service(settings) as service:
        assert [match.landmark for match, _ in answers(service, town)] == list(town.views)
