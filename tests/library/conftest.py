import pytest

from sightmark_server import Sightmark


@pytest.fixture
def guide(own_town):
    """The library on a private copy of the imported town."""
    with Sightmark(own_town.data) as opened:
        yield opened


@pytest.fixture
def empty(tmp_path):
    with Sightmark(tmp_path / "data") as opened:
        yield opened
