"""Fixtures for the whole suite: the demo town, as files, as imported data and behind a real server."""

import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")
# Tests run side by side, and idle BLAS threads spin on the cores that the others need. This must come before numpy.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# The store waits for the disk at each write, which a folder in memory spares. No test cuts the power.
if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 4e9:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")

from sightmark_server.demo.town import Town, draw_town  # noqa: E402
from tests.api.talking import connect  # noqa: E402
from tests.support.installation import Installation  # noqa: E402
from tests.support.once import made_once  # noqa: E402

SHARED_PHOTOS = Path(__file__).resolve().parents[2] / "shared" / "photos"


@pytest.fixture(scope="session", autouse=True)
def _apart_from_real_data(tmp_path_factory):
    """No test sees the developer's own settings, language, data or cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("SIGHTMARK_") and not name.startswith("SIGHTMARK_TEST_"):
                patch.delenv(name)
        patch.setenv("LANGUAGE", "C")
        patch.setenv("SIGHTMARK_DATA", str(tmp_path_factory.mktemp("default-data")))
        patch.setenv("SIGHTMARK_CACHE", str(tmp_path_factory.mktemp("default-cache")))
        yield


@pytest.fixture(scope="session")
def shared_photos():
    if not SHARED_PHOTOS.is_dir():
        pytest.skip("needs the real photos in ../shared/photos, which are not part of the repository")
    return SHARED_PHOTOS


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """The drawn files. Read only."""
    return Town(made_once(tmp_path_factory, "town", draw_town))


@pytest.fixture(scope="session")
def imported_town(town, tmp_path_factory):
    """An installation that holds the town. Only to be copied."""
    words = "import", town.references, "--city", town.city
    return Installation(made_once(tmp_path_factory, "imported", lambda home: Installation(home).run(*words)))


@pytest.fixture(scope="session")
def server(imported_town, tmp_path_factory):
    """A real server on the town, shared by all tests: search it, and change nothing."""
    with imported_town.copy(tmp_path_factory.mktemp("served")).serving() as running:
        yield running


@pytest.fixture
def operator(site):
    """HTTP with the token, on `site`: the server that a folder or a module of tests defines for itself."""
    with connect(site, site.token) as client:
        yield client


@pytest.fixture
def installation(tmp_path):
    """An empty installation of this test's own."""
    return Installation(tmp_path / "empty")


@pytest.fixture
def own_town(imported_town, tmp_path):
    """A copy of the imported town that this test may change and serve."""
    return imported_town.copy(tmp_path / "own")
