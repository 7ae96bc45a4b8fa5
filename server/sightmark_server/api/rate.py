"""The limit on each client's request rate."""

import ipaddress
import math
import time
from collections import OrderedDict
from typing import NamedTuple

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightmark_server.api.access import bearer_of
from sightmark_server.api.failures import failure
from sightmark_server.store.access import Access

MAX_CLIENTS = 100_000  # about 20 MB; the client that has been quiet longest is forgotten first
RESERVE = 64  # requests that a client may have under way when it is asked to pause


class Verdict(NamedTuple):
    admitted: bool
    pause_s: int  # how long the client should wait before its next request


class Buckets:
    """A token bucket for each client: `burst` requests at once, refilled at `rate` a second."""

    def __init__(self, rate: float, burst: int) -> None:
        self.rate = rate
        self._burst = burst
        self._reserve = max(1, min(RESERVE, burst // 4))
        self._levels: OrderedDict[str, tuple[float, float]] = OrderedDict()  # client: (level, when)

    def take(self, client: str, now: float) -> Verdict:
        level, then = self._levels.pop(client, (self._burst, now))
        level = min(self._burst, level + (now - then) * self.rate)
        admitted = level >= 1
        level -= admitted
        self._levels[client] = (level, now)
        if len(self._levels) > MAX_CLIENTS:
            self._levels.popitem(last=False)
        wanted = self._reserve if admitted else 1
        return Verdict(admitted, max(0, math.ceil((wanted - level) / self.rate)))


def client_of(address: str) -> str:
    """One client is one IPv4 address, or one IPv6 /64, since a single device may own all of that."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:  # a proxy may forward any text
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())


class RateLimit:
    """Answers 429 to a client that outruns its bucket under /v1/. The operator is never held back.

    Shortly before that, successes carry `Retry-After` too, so that a batch can slow down without sending twice.
    """

    def __init__(self, app: ASGIApp, buckets: Buckets, access: Access) -> None:
        self._app = app
        self._buckets = buckets
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        address = scope["client"][0] if scope.get("client") else ""
        admitted, pause_s = self._buckets.take(client_of(address), time.monotonic())
        if not pause_s or self._access.is_operator(bearer_of(Headers(scope=scope))):
            return await self._app(scope, receive, send)

        async def send_with_pause(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Retry-After"] = str(pause_s)
            await send(message)

        reason = f"more than {self._buckets.rate:g} requests a second; try again in {pause_s} s"
        return await (self._app if admitted else failure(429, reason))(scope, receive, send_with_pause)
