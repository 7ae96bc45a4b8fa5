import pytest

from sightmark.geo import Position
from sightmark_client import Pairing
from sightmark_client.app import words
from sightmark_client.app.state.preferences import Preferences
from tests.api.talking import connect
from tests.app.village import Village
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
    """A server whose second city has the town's photos too. A test that changes anything does so in a `village`."""
    with imported_town.copy(tmp_path_factory.mktemp("two-cities")).serving() as server:
        with connect(server, server.token) as operator:
            Village(operator, town, abroad[0], centre=vars(abroad[1])).build(*town.landmarks[:3])
        yield server


@pytest.fixture
def village(two_cities, town):
    """A third city, with no position and the town's first landmark."""
    with connect(two_cities, two_cities.token) as operator:
        yield (made := Village(operator, town, "Village").build(town.landmarks[0]))
        operator.delete(made.path, params={"confirm": made.id})


@pytest.fixture
def visit_village(launch, relay, village, tmp_path):
    """Starts the app on a phone that was in the village last time."""

    def start():
        Preferences(tmp_path / "app" / "preferences", Pairing(relay.url), city=village.id).save()
        running = launch()
        running.see("Ready")
        return running

    return start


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
def packed(app, town):
    """The same, with the town's pack."""
    app.tap("Download")
    app.see("Works offline")
    return app


@pytest.fixture
def building(town):
    return town.landmarks[0]
