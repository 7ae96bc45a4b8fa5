"""Any harm to a backup is found before the live data is touched."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from sightmark.errors import DamageError, InputError
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.durability.keep_format import FORMATS
from tests.durability.test_damage import HARM
from tests.store.workshop import CITY, write_small_model

pytestmark = pytest.mark.slow

KINDS = ["backup.json", "catalogue.db", "files/index/*.segment", "files/index/*.links", "files/vocabularies/*"]
KINDS += ["files/photos/*/*", "files/thumbnails/*/*"]


@pytest.fixture
def unhashed(tmp_path):
    return shutil.copytree(FORMATS / "1", tmp_path / "unhashed")


@pytest.fixture
def hashed(tmp_path):
    restore(settings := Settings(data=tmp_path / "source"), FORMATS / "1")
    with Service(settings) as service:
        service.models.install(write_small_model(tmp_path / "model.onnx"))
        backup(service.settings, tmp_path / "hashed")
    return tmp_path / "hashed"


@pytest.fixture
def refused(settings, town_backup):
    def state():
        return {path: path.stat().st_mtime_ns for path in settings.data.rglob("*") if path.is_file()}

    def expect(backup):
        with pytest.raises((DamageError, InputError), match=r"nothing was restored|not a complete backup"):
            restore(settings, backup, replace=True)
        assert state() == before

    restore(settings, town_backup)
    before = state()
    return expect


def each_harm(path, harms=HARM):
    sound = path.read_bytes()
    for how in harms:
        path.write_bytes(HARM[how](sound)) if HARM[how] else path.unlink()
        yield
    path.write_bytes(sound)


def test_any_harm_to_any_file_is_found(hashed, refused, settings):
    for kind in [*KINDS, "SHA256SUMS", "files/models/*"]:
        for _ in each_harm(next(hashed.glob(kind))):
            refused(hashed)
    assert restore(settings, hashed, replace=True).photos == 2


def test_harm_is_found_without_hashes_too(unhashed, refused, settings):
    for kind in KINDS:  # a bit of the catalogue may be one that means nothing
        harms = [how for how in HARM if kind != "catalogue.db" or how not in ("middle-bit", "last-bit")]
        for _ in each_harm(next(unhashed.glob(kind)), harms):
            refused(unhashed)
    assert restore(settings, unhashed, replace=True).photos == 2


def test_exchanged_files_are_found(hashed, refused):
    one, other = hashed.glob("files/thumbnails/*/*")
    kept = one.read_bytes()
    one.write_bytes(other.read_bytes())
    other.write_bytes(kept)
    refused(hashed)


@pytest.mark.parametrize("kind", ["hashed", "unhashed"])
@pytest.mark.parametrize("name", ["catalogue.db", "backup.json", "catalogue.db-wal"])
def test_a_file_from_elsewhere_is_found(kind, name, refused, town_backup, request):
    backup = request.getfixturevalue(kind)
    shutil.copyfile(town_backup / name.removesuffix("-wal"), backup / name)
    refused(backup)


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM photos WHERE id = (SELECT min(id) FROM photos)",
        "DELETE FROM state",
        "UPDATE photos SET landmark = 999",
        "UPDATE photos SET landmark = (SELECT sum(key) FROM landmarks) - landmark",
        "UPDATE photos SET name = CAST(x'ff' AS TEXT)",
        "UPDATE landmarks SET name = 'Tovn Hall'",
        "UPDATE landmarks SET imported = '{'",
        "UPDATE segments SET file = 'index/other.segment'",
        "UPDATE word_lists SET id = 'other'",
        "UPDATE alembic_version SET version_num = '0000'",
        "ALTER TABLE photos RENAME lat TO lad",
    ],
)
def test_a_changed_catalogue_is_found_without_hashes(change, unhashed, refused):
    with closing(sqlite3.connect(unhashed / "catalogue.db", isolation_level=None)) as database:
        database.execute(change)
    refused(unhashed)


def test_a_backup_without_hashes_may_have_been_made_without_a_thumbnail(unhashed, settings):
    thumbnail, manifest = next(unhashed.glob("files/thumbnails/*/*")), unhashed / "backup.json"
    size = sum(path.stat().st_size for path in unhashed.glob("files/**/*") if path.is_file())
    manifest.write_text(manifest.read_text().replace(str(size), str(size - thumbnail.stat().st_size)))
    thumbnail.unlink()
    restore(settings, unhashed)
    with Service(settings) as service:
        assert [finding.repaired for finding in service.check().findings] == [True]
        assert service.cities.get(CITY).photos == 2
