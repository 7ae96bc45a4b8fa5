import os
import socket
import traceback

import pytest

from sightmark.errors import InputError, SightmarkError
from sightmark_client import UnreachableError
from sightmark_server.model import weights

SERVER = "https://guide.invalid"
UNUSABLE = [
    ("HTTPS_PROXY", "http://me:secret/word@127.0.0.1:3128"),
    ("http_proxy", "me:secret@127.0.0.1:port"),
    ("https_proxy", "gopher://secret@127.0.0.1"),
    ("ALL_PROXY", "socks://me:secret@127.0.0.1:1080"),
    ("all_proxy", "socks5://me:secret@127.0.0.1:1080"),
    ("NO_PROXY", "secret,[::1]"),
    ("no_proxy", "secret,fd00::/8"),
]


@pytest.fixture(autouse=True)
def _no_other_proxies(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(weights.constants, "HF_HUB_CACHE", str(tmp_path))


@pytest.fixture
def closed():
    with socket.socket() as ours:  # bound, and not listening
        ours.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{ours.getsockname()[1]}"


@pytest.mark.parametrize(("name", "value"), UNUSABLE)
def test_an_unusable_variable_is_named_and_not_shown(connect, monkeypatch, closed, name, value):
    monkeypatch.setenv("HF_ENDPOINT", f"http://{closed}")
    monkeypatch.setenv("HTTP_PROXY", closed)
    monkeypatch.setenv(name, value)
    for attempt, kind in ((lambda: connect(SERVER), InputError), (weights.fetch_weights, SightmarkError)):
        with pytest.raises(kind, match=f" {name} cannot be used") as raised:
            attempt()
        assert "secret" not in "".join(traceback.format_exception(raised.value))


def test_a_server_on_this_machine_needs_no_proxy(server, connect, monkeypatch):
    monkeypatch.setenv(*UNUSABLE[1])
    assert connect(server.url).cities()


def test_a_proxy_that_cannot_be_reached_is_named(connect, monkeypatch, closed):
    for proxy in (closed, "two..dots"):
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:secret@{proxy}")
        with pytest.raises(UnreachableError, match="through the proxy in HTTPS_PROXY") as raised:
            connect(SERVER, retries=0).cities()
        assert "secret" not in str(raised.value)
