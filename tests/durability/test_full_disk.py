"""A disk that is really full: a small file system, mounted where only one child process sees it."""

import ctypes
import errno
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.maintenance.backups.backup import backup as back_up
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue import reserve
from sightmark_server.store.catalogue.locks import FileLocks
from sightmark_server.store.catalogue.tables import cities, queries
from sightmark_server.store.files.keys import vocabulary_key
from sightmark_server.store.files.storage import StorageError
from sightmark_server.store.stores import open_catalogue
from tests.durability.keep_format import FORMATS
from tests.store.workshop import CITY, answers, eventually
from tests.support import forking
from tests.support.installation import Installation

pytestmark = pytest.mark.slow

PAGE = 4096
CLONE_NEWUSER, CLONE_NEWNS = 0x10000000, 0x20000


def mount_command(folder):
    return ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]


def on_a_small_disk(scenario, disk, town, backup):
    """As under `unshare --user --map-root-user --mount`, but without a new interpreter."""
    maps = {"setgroups": "deny", "uid_map": f"0 {os.geteuid()} 1", "gid_map": f"0 {os.getegid()} 1"}
    assert ctypes.CDLL(None).unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text)
    subprocess.run(mount_command(disk), check=True)
    forking.FORKS = multiprocessing.get_context("fork")  # the fork server does not see the disk
    globals()[scenario](disk, town, backup)


@pytest.mark.parametrize(
    "scenario",
    [
        "changes_give_a_clear_error_and_leave_the_old_state",
        "commands_delete",
        "a_server_deletes",
        "a_city_with_a_long_log_is_deleted",
        "a_catalogue_of_the_first_schema_is_deleted_from",
        "a_full_disk_is_backed_up",
        "a_read_only_disk_is_backed_up",
    ],
)
def test_on_a_small_disk(scenario, town, town_backup, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    trial = ["unshare", "--user", "--map-root-user", "--mount", *mount_command(disk)]
    if sys.platform != "linux" or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs Linux with user namespaces, to mount a small file system")
    with ProcessPoolExecutor(1, forking.FORKS) as child:
        child.submit(on_a_small_disk, scenario, disk, town, town_backup).result()


def fill(filler):
    with filler.open("ab", buffering=0) as file, pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        while True:
            file.write(bytes(256 * PAGE))


def changes_give_a_clear_error_and_leave_the_old_state(disk, town, backup):
    """Try each change with no room, then with a little more each time, until it goes through."""
    settings, filler, refusals = Settings(data=disk / "data"), disk / "filler", 0
    restore(settings, backup)
    with Service(settings) as service:

        def state():
            return (
                answers(service, town),
                service.photos.page(CITY),
                service.landmarks.page(CITY),
                service.cities.page(),
            )

        for change in [
            lambda: service.photos.add(CITY, "new", town.unknown.read_bytes()),
            lambda: service.landmarks.edit(CITY, "new", description="long " * 2000),
            lambda: service.photos.move(CITY, service.photos.page(CITY).items[0].id, None),
            lambda: service.landmarks.delete(CITY, town.landmarks[1].id),
            lambda: service.cities.add("second"),
        ]:
            before, pages = state(), 4
            fill(filler)
            while True:
                try:
                    change()
                    break
                except StorageError as error:
                    assert "the disk is full" in str(error), error
                    assert state() == before
                    refusals += 1
                os.truncate(filler, filler.stat().st_size - pages * PAGE)
                pages += 2
            assert state() != before
        fill(filler)
        with pytest.raises(StorageError, match="the disk is full"):
            back_up(service.settings, disk / "backup")
        filler.unlink()
        assert service.check().findings == []
    assert refusals > 10  # at different depths of the work


def originals(disk):
    return len(list(disk.glob("data/files/photos/*/*")))


def frees_space(disk, photos, delete):
    before = originals(disk)
    fill(disk / "filler")
    delete()
    eventually(lambda: originals(disk) == before - photos and shutil.disk_usage(disk).free > 0)
    with FileLocks(disk / "data/locks").exclusive(reserve.LOCK, wait=60):  # a server may still be at it
        assert (disk / "data/reserve").stat().st_size >= reserve.STEP


def first_photo(disk):
    with Service(Settings(data=disk / "data")) as service:
        return service.photos.page(CITY).items[0].id


def commands_delete(disk, town, backup):
    restore(Settings(data=disk / "data"), backup)
    run, photo = Installation(disk).run, first_photo(disk)
    frees_space(disk, 1, lambda: run("photo", "delete", photo, "--city", CITY))
    frees_space(disk, 3, lambda: run("landmark", "delete", town.landmarks[-1].id, "--city", CITY))
    frees_space(disk, originals(disk), lambda: run("city", "delete", CITY, "--yes"))


def a_server_deletes(disk, town, backup):
    restore(Settings(data=disk / "data"), backup)
    photo = first_photo(disk)
    fill(disk / "filler")
    with Installation(disk.parent / "home", data=disk / "data").serving() as server:
        operator = {"Authorization": f"Bearer {(disk / 'data/token').read_text().strip()}"}
        with httpx.Client(base_url=f"{server.url}/v1/cities/", headers=operator, trust_env=False) as client:
            frees_space(disk, 1, lambda: client.delete(f"{CITY}/photos/{photo}").raise_for_status())
            frees_space(disk, 3, lambda: client.delete(f"{CITY}/landmarks/{town.landmarks[-1].id}").raise_for_status())
            frees_space(disk, originals(disk), lambda: client.delete(f"{CITY}?confirm={CITY}").raise_for_status())


def a_city_with_a_long_log_is_deleted(disk, _, backup):
    """Its rows are many times the smallest reserve."""
    restore(settings := Settings(data=disk / "data"), backup)
    with closing(open_catalogue(settings)) as catalogue:
        for batch in range(20):
            with catalogue.write() as sql:
                row = {"city": sql.execute(cities.select()).one().key, "time": 0, "signature": bytes(512)}
                sql.execute(queries.insert(), [row | {"id": f"{batch}-{number}"} for number in range(500)])
    frees_space(disk, originals(disk), lambda: Installation(disk).run("city", "delete", CITY, "--yes"))


def a_catalogue_of_the_first_schema_is_deleted_from(disk, *_):
    """It has no reserve, and has to be migrated first."""
    shutil.copytree(FORMATS / "1", disk / "data")
    (disk / "data/files/catalogue-id").write_bytes(identity(disk / "data"))
    (disk / "data/files" / vocabulary_key(default_vocabulary().id)).write_bytes(default_vocabulary().to_bytes())
    fill(disk / "filler")
    Installation(disk).run("landmark", "delete", "town_hall", "--city", CITY)
    assert originals(disk) == 1


def identity(data):
    return sqlite(data, "print(db.execute('SELECT id FROM state').fetchone()[0], end='')")


def sqlite(data, code):
    program = f"import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None); {code}"
    return subprocess.run(
        [sys.executable, "-c", program, data / "catalogue.db"], check=True, capture_output=True
    ).stdout


def is_backed_up(disk, backup, jam):
    """In both schemas, each with a change that a killed process left in SQLite's log."""
    restore(Settings(data=disk / "new/data"), backup)
    shutil.copytree(FORMATS / "1", disk / "old/data")
    homes = [Installation(disk / "new"), Installation(disk / "old")]
    for home in homes:
        sqlite(home.data, """db.execute("UPDATE landmarks SET description = 'Last'"); os._exit(0)""")
        assert (home.data / "catalogue.db-wal").stat().st_size
    jam()
    for home, photos in zip(homes, (18, 2), strict=True):
        home.run("backup", saved := disk.parent / f"backup-{photos}")
        elsewhere = Settings(data=disk.parent / f"data-{photos}")
        assert restore(elsewhere, saved).photos == photos
        with Service(elsewhere) as service:
            assert {landmark.description for landmark in service.landmarks.page(CITY).items} == {"Last"}
            assert service.check().findings == []


def a_full_disk_is_backed_up(disk, _, backup):
    is_backed_up(disk, backup, lambda: fill(disk / "filler"))


def a_read_only_disk_is_backed_up(disk, _, backup):
    is_backed_up(disk, backup, lambda: subprocess.run(["mount", "-o", "remount,bind,ro", disk], check=True))
