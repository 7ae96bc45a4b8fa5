import pytest

from sightmark_client import Client
from tests.api.talking import connect


@pytest.fixture
def http(server):
    """Anyone, on the shared server."""
    with connect(server) as client:
        yield client


@pytest.fixture(scope="session")
def signature(server, town, tmp_path_factory):
    """Of a new view of the clock tower."""
    with Client(server.url, cache=tmp_path_factory.mktemp("cache")) as client:
        return client.sign(town.views["clock_tower"], client.arrive(city=town.city))


@pytest.fixture(scope="session")
def site(imported_town, tmp_path_factory):
    """A server that tests may change, with search keys, a public name and a small limit on photos."""
    settings = {
        "search_keys": "first-key,second-key",
        "public_url": "https://guide.example.org/sightmark",
        "allowed_hosts": "old.example.org",
        "max_photo_bytes": 1_000_000,
    }
    with imported_town.copy(tmp_path_factory.mktemp("keyed"), **settings).serving() as running:
        yield running


@pytest.fixture
def traveller(site):
    with connect(site, "second-key") as client:
        yield client
