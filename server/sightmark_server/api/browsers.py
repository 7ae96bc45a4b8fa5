"""Keeps other sites' pages from using this server through a visitor's browser."""

import ipaddress
from collections.abc import Collection
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from sightmark_server.api.failures import failure

GUEST = "sightmark.guest"  # marks the scope of a request from an allowed site to a route for clients

# Nobody can register a name that ends so, and so no outside page can come from one.
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


class Hosts:
    """The server's public names. "*" among them admits any name."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = {_name_of(name) for name in names}

    def include(self, name: str) -> bool:
        return name.rstrip(".") in self._names

    def admit(self, name: str) -> bool:
        return _is_private(name.rstrip(".")) or self.include(name) or "*" in self._names


class OwnPagesOnly:
    """Refuses cross-site requests, and DNS rebinding: a foreign name that was pointed at this address."""

    def __init__(self, app: ASGIApp, hosts: Hosts) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = self._objection(scope) if scope["type"] == "http" else None
        await (self._app if objection is None else failure(403, objection))(scope, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        name = _name_of(headers.get("host", ""))
        if not self._hosts.admit(name):
            return (
                f"this server does not answer to the name {name!r}; its operator can add it to SIGHTMARK_ALLOWED_HOSTS"
            )
        if is_cross_site(scope["method"], headers) and GUEST not in scope:
            return "pages of other sites may use only the routes for clients, if SIGHTMARK_ALLOWED_ORIGINS names them"
        return None


def _name_of(host: str) -> str:
    """`Example.org.:8000` gives `example.org`, and `[::1]:8000` gives `::1`."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower().rstrip(".")


@lru_cache(maxsize=64)
def _is_private(name: str) -> bool:
    """Whether this is an address, or a name that exists only inside a network."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return "." not in name or name.endswith(_PRIVATE_SUFFIXES)
    return True


def is_cross_site(method: str, headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        follows_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_a_link
    # Over plain HTTP beyond loopback, browsers send no Sec-Fetch-Site. They still send Origin with every change.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
