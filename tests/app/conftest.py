import shutil

import pytest

from sightmark.geo import Position
from sightmark_client.app import words
from tests.client.relay import Relay
from tests.client.servers import homes, overlapping, overlapping_data, secured, server_with_model  # noqa: F401


@pytest.fixture(autouse=True)
def _in_english():
    words.speak(())


@pytest.fixture
def launch(tmp_path):
    """Starts the app. Starting it again is a restart: the last one is closed, and the folder is the same."""
    from tests.app.driver import Driver  # Opens the window, which other tests should not pay for.

    running = []

    def start(server=None, **options):
        if running:
            running.pop().close()
        running.append(Driver(tmp_path / "app", server=server, **options))
        return running[0]

    yield start
    if running:
        running.pop().close()


@pytest.fixture(scope="session")
def abroad(town):
    """The name and the centre of a second city."""
    return "Timișoara [b]nord[/b]", Position(town.centre.lat + 1, town.centre.lon)


@pytest.fixture(scope="session")
def two_cities(imported_town, town, abroad, tmp_path_factory):
    """A server whose second city has the town's photos too."""
    name, centre = abroad
    installation = imported_town.copy(tmp_path_factory.mktemp("two-cities"))
    folder = installation.home / "photos"
    for building in town.landmarks[:3]:
        shutil.copytree(town.references / building.id, folder / building.id)
    installation.run("import", folder, "--city", name, "--at", f"{centre.lat},{centre.lon}")
    with installation.serving() as server:
        yield server


@pytest.fixture
def relay(two_cities):
    with Relay(two_cities.url) as running:
        yield running


@pytest.fixture
def app(launch, relay, town):
    """The app on a phone that has arrived in the town."""
    running = launch(relay.url)
    running.see("Choose a city")
    running.guide.moved(town.centre)
    running.see("Ready")
    return running


@pytest.fixture
def building(town):
    return town.landmarks[0]
