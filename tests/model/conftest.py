import httpx2
import pytest
from huggingface_hub import constants

from sightmark.errors import SightmarkError
from sightmark.features.model import Model
from sightmark_server.model.install import prepared_model
from sightmark_server.model.weights import fetch_weights
from tests.model.hub import Hub


@pytest.fixture(scope="session")
def weights():
    """The real weights, downloaded once for this user."""
    try:
        return fetch_weights()
    except SightmarkError as error:
        if not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise
        pytest.skip(f"needs to reach Hugging Face once: {error.__cause__}")


@pytest.fixture(scope="session")
def model_file(weights):
    with prepared_model() as path:
        yield path


@pytest.fixture(scope="session")
def model(model_file):
    return Model.load(model_file)


@pytest.fixture
def hub(tmp_path, monkeypatch, weights):
    """A local mirror in place of Hugging Face, and an empty cache. Commands that the test starts see both."""
    with Hub(weights) as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("HF_HUB_CACHE", cache := str(tmp_path / "user-cache"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
        yield running
