import pytest

from sightmark_client import Client
from tests.client.relay import Relay
from tests.client.servers import homes, overlapping, overlapping_data, secured, server_with_model  # noqa: F401


@pytest.fixture
def upstream(server):
    """The server behind the relay."""
    return server


@pytest.fixture
def relay(upstream):
    with Relay(upstream.url) as running:
        yield running


@pytest.fixture
def connect(tmp_path):
    """Makes clients that share one cache, as one run after another would."""
    clients = []

    def make(url, **options):
        clients.append(Client(url, **{"cache": tmp_path / "cache"} | options))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def view(town):
    """A landmark's id, and a new photo of it."""
    return next(iter(town.views.items()))


@pytest.fixture
def lists_stay_fresh(monkeypatch):
    """As on a slow link, and however slowly the test runs."""
    monkeypatch.setattr("sightmark_client.arrivals.FRESH_SECONDS", (3600, 3600))
