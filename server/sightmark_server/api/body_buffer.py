"""Bounds the bytes that uploaded photos fill, in a way that stalled uploads cannot use to shut out others."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.types import Message

from sightmark_server.api.bodies import File, read_photo_file

OVERHEAD_BYTES = 64 * 1024  # about what a request holds before any of its body, so that their number is bounded too
_FULL = "too many photos are arriving or waiting; try again shortly"


class BodyBuffer:
    """Holds photos of up to `limit` bytes each, and `capacity` together, from their first byte to their answer.

    A body is charged for what has arrived, not for what it declares. When the buffer is full, the body that has been
    arriving for longest is dropped: a prompt one is younger than any that stall or trickle.
    """

    def __init__(self, *, limit: int, capacity: int) -> None:
        self._limit = limit
        self._free = max(capacity, limit + OVERHEAD_BYTES)
        # A body goes by the timeout that can end its reading.
        self._held: Counter[asyncio.Timeout] = Counter()
        self._arriving: OrderedDict[asyncio.Timeout, None] = OrderedDict()

    @asynccontextmanager
    async def photo(self, request: Request) -> AsyncIterator[File]:
        body = asyncio.timeout(None)

        async def receive() -> Message:
            message = await request.receive()
            self._charge(body, len(message.get("body", b"")))
            if not message.get("more_body"):
                del self._arriving[body]
            return message

        try:
            try:
                async with body:
                    self._arriving[body] = None
                    self._charge(body, OVERHEAD_BYTES)
                    file = await read_photo_file(Request(request.scope, receive), self._limit)
            except TimeoutError:
                raise HTTPException(503, _FULL, {"Retry-After": "1", "Connection": "close"}) from None
            yield file
        finally:
            self._arriving.pop(body, None)
            self._free += self._held.pop(body, 0)

    def _charge(self, body: asyncio.Timeout, size: int) -> None:
        while self._free < size and body in self._arriving:
            oldest, _ = self._arriving.popitem(last=False)
            self._free += self._held.pop(oldest, 0)
            oldest.reschedule(0)
        if body not in self._arriving:
            raise TimeoutError
        self._free -= size
        self._held[body] += size
