"""A disk that is really full: a small file system, mounted where only one child process sees it."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sightmark_server.demo.town import Town
from sightmark_server.service import Service
from sightmark_server.service.restore import restore
from sightmark_server.settings import Settings
from sightmark_server.storage import StorageError
from tests.store.workshop import CITY, answers

PAGE = 4096


def on_a_small_disk(folder, *command):
    mount = 'mount -t tmpfs -o size=48m tmpfs "$0" && exec "$@"'
    return ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, folder, *command]


def test_a_full_disk_gives_a_clear_error_and_leaves_the_old_state(town, town_backup, tmp_path, pytestconfig):
    if sys.platform != "linux" or subprocess.run(on_a_small_disk(tmp_path, "true"), capture_output=True).returncode:
        pytest.skip("needs Linux with user namespaces, to mount a small file system")
    command = on_a_small_disk(tmp_path, sys.executable, "-m", __name__, tmp_path, town.folder, town_backup)
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 10  # refusals, at different depths of the work


def fill(filler):
    with filler.open("ab", buffering=0) as file, pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        while True:
            file.write(bytes(256 * PAGE))


def scenario(disk, town, backup):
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
            service.backup(disk / "backup")
        filler.unlink()
        assert service.check().findings == []
    print(refusals)


if __name__ == "__main__":
    scenario(Path(sys.argv[1]), Town(Path(sys.argv[2])), Path(sys.argv[3]))
