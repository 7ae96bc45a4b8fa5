import socket

import pytest

from sightmark.errors import InputError
from sightmark_client import Client, Pairing, PlainHttpError


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    """These tests name other machines, so nothing may be looked up or connected to even if a guard fails."""

    def refuse(*_arguments, **_options):
        pytest.fail("the network was used")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("guide.invalid", "https://guide.invalid"),
        ("  HTTPS://Guide.Invalid:443/ \n", "https://guide.invalid"),
        ("guide.invalid:8443/sightmark/", "https://guide.invalid:8443/sightmark"),
        ("https://guide.invalid/#/cities", "https://guide.invalid"),
        ("localhost:8000", "http://localhost:8000"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("führer.invalid", "https://xn--fhrer-kva.invalid"),
    ],
)
def test_an_address_has_one_spelling(typed, meant):
    assert Pairing.parse(typed) == Pairing(meant)


@pytest.mark.parametrize(
    "typed",
    ["", "two words", "ftp://a.invalid", "https://", "a.invalid:99999", "a..invalid", "[", "https://me:pw@a.invalid"],
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(InputError, match="address"):
        Pairing.parse(typed)


def test_a_pairing_link_holds_server_key_and_certificate():
    link = "sightmark://pair?server=https%3A%2F%2Fguide.invalid%3A8443&key=a%2Bb%26c&pin=" + "ab" * 32
    pairing = Pairing.parse(link)
    assert pairing == Pairing("https://guide.invalid:8443", "a+b&c", "ab" * 32)
    assert "a+b&c" not in repr(pairing)


def test_a_pairing_link_needs_a_server():
    with pytest.raises(InputError, match="names no server"):
        Pairing.parse("sightmark://pair?key=k")


@pytest.mark.parametrize("host", ["guide.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_plain_http_to_another_machine_must_be_allowed(host):
    with pytest.raises(PlainHttpError):
        Client(f"http://{host}")
    Client(f"http://{host}", allow_http=True).close()


@pytest.mark.parametrize("options", [{"key": "a\r\nb: c"}, {"key": "clé"}, {"fingerprint": "abc"}])
def test_a_mangled_key_or_fingerprint_is_refused(options):
    with pytest.raises(InputError, match="copy"):
        Client("https://guide.invalid", **options)
