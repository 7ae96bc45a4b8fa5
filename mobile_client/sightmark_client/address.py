"""Server addresses, as they are typed and as a pairing link holds them."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

import httpx

from sightmark_client.errors import AddressError

PAIRING_SCHEME = "sightmark:"


@dataclass(frozen=True)
class Pairing:
    """All that it takes to use a server. `fingerprint` is the SHA-256 of its certificate."""

    server: str
    key: str | None = field(default=None, repr=False)
    fingerprint: str | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.server).netloc

    @classmethod
    def parse(cls, text: str) -> "Pairing":
        """Read a server's address, or a link of the form `sightmark://pair?server=...&key=...&pin=...`."""
        text = text.strip()
        if not text.lower().startswith(PAIRING_SCHEME + "//"):
            return cls(str(server_url(text)))
        fields = dict(parse_qsl(text.partition("?")[2]))
        if "server" not in fields:
            raise AddressError("this pairing link names no server: copy the whole link")
        return cls(str(server_url(fields["server"])), fields.get("key"), fields.get("pin"))


def server_url(text: str) -> httpx.URL:
    """The one spelling of an address. With no scheme it means HTTPS, or plain HTTP for this machine."""
    text = text.strip()
    try:
        if "://" not in text:
            text = ("http://" if is_loopback(urlsplit("//" + text).hostname or "") else "https://") + text
        url = httpx.URL(text)
        usable = url.scheme in ("http", "https") and _is_host(url) and 0 < (url.port or 1) < 2**16
    except (ValueError, httpx.InvalidURL):
        usable = False
    if not usable:
        raise AddressError("that is not a server's address: write one such as https://guide.example.org")
    if url.userinfo:
        raise AddressError("a server's address holds no user name or password: give the key separately")
    return httpx.URL(scheme=url.scheme, host=url.host, port=url.port, path=url.path.rstrip("/"))


def is_loopback(host: str) -> bool:
    """Whether a host is this machine by its very spelling. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_host(url: httpx.URL) -> bool:
    name_or_number = rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-fA-F.]*:[0-9a-fA-F:.]+"
    return re.fullmatch(name_or_number, url.raw_host) is not None
