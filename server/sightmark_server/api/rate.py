"""The limit on each client's request rate."""

import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightmark_server.api.access import bearer_of
from sightmark_server.api.buckets import Buckets, client_of
from sightmark_server.api.failures import failure
from sightmark_server.store.access import Access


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
