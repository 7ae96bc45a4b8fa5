"""Names the proxy variable behind a failure. Its value may hold a password, so it is never shown."""

import os
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from sightmark.errors import InputError

T = TypeVar("T")


def with_proxies(open_client: Callable[..., T]) -> T:
    """Call `open_client`, which takes the keywords of `httpx.Client`. That parses every proxy variable."""
    if (client := _attempt(open_client)) is not None:
        return client
    for scheme in ("http", "https", "all"):
        proxy = getproxies().get(scheme)
        if proxy and _attempt(open_client, proxy=proxy if "://" in proxy else f"http://{proxy}") is None:
            advice = "write it as http://HOST:PORT, with any user name and password percent-encoded"
            if proxy.lower().startswith("socks"):
                advice = "a SOCKS proxy needs the package socksio and the form socks5://HOST:PORT"
            raise InputError(f"the proxy in {_variable(scheme)} cannot be used: {advice}, or unset it")
    raise InputError(
        f"the proxy exceptions in {_variable('no')} cannot be used: list host names and addresses, separated by "
        "commas, and write an IPv6 address without brackets or a prefix length"
    )


def through_proxy(url: str) -> str:
    """Words to follow "cannot reach URL", if it is reached through a proxy."""
    parts = urlsplit(url)
    scheme = next((scheme for scheme in (parts.scheme, "all") if scheme in getproxies()), None)
    return f" through the proxy in {_variable(scheme)}" if scheme and not proxy_bypass(parts.netloc) else ""


def _attempt(open_client: Callable[..., T], **keywords: str) -> T | None:
    try:
        return open_client(**keywords)
    except Exception:  # noqa: BLE001 - httpx raises several kinds, and their messages quote the value
        return None


def _variable(scheme: str) -> str:
    """As it is spelled here. Of two spellings, the one in lower case counts."""
    names = [name for name, value in os.environ.items() if value and name.lower() == f"{scheme}_proxy"]
    return max(names, default="the system's settings")
