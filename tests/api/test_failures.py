"""The server's own troubles, which are planted in the service under the real app."""

import asyncio

import httpx
import pytest

from sightmark.errors import OutOfMemoryError
from sightmark_client import UnavailableError
from sightmark_client.replies import Reply
from sightmark_server.api.app import create_app
from sightmark_server.settings import Settings
from sightmark_server.store.files.storage import StorageError
from tests.api.talking import refusal

TOKEN = "the-token-of-the-operator"
CAUSE = "cannot read /srv/private/catalogue on db.internal"


@pytest.fixture
def failing(tmp_path, monkeypatch):
    """Gives the response to a request during which the service raises `error`."""
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
    app = create_app(Settings(data=tmp_path, token=TOKEN))

    def respond(error, method, path, secret="", **body):
        def fail(*_, **__):
            raise error

        async def ask():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
                return await http.request(method, path, headers={"Authorization": f"Bearer {secret}"}, **body)

        service = app.state.backend.service
        for owner, name in ((service.cities, "get"), (service.searches, "run"), (service, "ping")):
            monkeypatch.setattr(owner, name, fail)
        return asyncio.run(ask())

    yield respond
    app.state.backend.close()


def test_the_cause_of_a_storage_error_reaches_only_the_operator_and_the_log(failing, caplog):
    for method, path in (("GET", "/v1/cities/a"), ("POST", "/v1/cities/a/search"), ("GET", "/ready")):
        caplog.clear()
        message = refusal(failing(StorageError(CAUSE), method, path, "a-guess"), 503, "unavailable")
        assert "private" not in message
        assert CAUSE in caplog.text
    assert refusal(failing(StorageError(CAUSE), "DELETE", "/v1/cities/a", TOKEN), 503, StorageError.code) == CAUSE


def test_a_lack_of_memory_is_worth_trying_again(failing):
    response = failing(OutOfMemoryError("there is too little memory"), "POST", "/v1/cities/a/search")
    assert "memory" in refusal(response, 503, "out_of_memory")
    assert isinstance(Reply(response.status_code, response.headers, response.content).error(), UnavailableError)
