import pytest

from tests.client.conftest import connect, relay, upstream  # noqa: F401
from tests.client.servers import homes, overlapping, overlapping_data, server_with_model  # noqa: F401
from tests.store.fixtures import *  # noqa: F403


@pytest.fixture(scope="session")
def town_pack(town, server):
    import httpx

    return httpx.get(f"{server.url}/v1/cities/{town.city}/pack").raise_for_status().content
