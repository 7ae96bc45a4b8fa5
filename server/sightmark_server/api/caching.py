"""Downloads that a client can revalidate by ETag, or resume."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.types import Message, Receive, Scope, Send

BYTES = "application/octet-stream"
REVALIDATE = "private, no-cache"
FOREVER = "private, max-age=31536000, immutable"


def download_of(media_type: str, description: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` entries of a route that answers through `unless_cached`."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {200: {"description": description, "content": content}, 304: {"description": "`If-None-Match` holds it."}}


def unless_cached(
    request: Request, tag: str, respond: Callable[[], Response], *, policy: str, headers: Mapping[str, str] = {}
) -> Response:
    """304 if the client holds the version `tag`, or else what `respond` makes. Both carry the same headers."""
    held = {one.strip().removeprefix("W/") for one in request.headers.get("if-none-match", "").split(",")}
    response = Response(status_code=304) if held & {f'"{tag}"', "*"} else respond()
    response.headers.update({"ETag": f'"{tag}"', "Cache-Control": policy, **headers})
    return response


def tagged_by_content(
    request: Request, content: bytes, media_type: str, *, headers: Mapping[str, str] = {}
) -> Response:
    """`unless_cached` for something small that has no id of its own."""
    tag, respond = hashlib.sha256(content).hexdigest()[:16], partial(Response, content, media_type=media_type)
    return unless_cached(request, tag, respond, policy=REVALIDATE, headers=headers)


def in_range(request: Request, tag: str, content: bytes) -> Response:
    """The one range that is asked for, of the version `tag`. Any other request gets all, as HTTP allows."""
    asked = re.fullmatch(r"bytes=([0-9]{1,18})-([0-9]{0,18})", request.headers.get("range", ""))
    if not asked or request.headers.get("if-range", f'"{tag}"') != f'"{tag}"':
        return Response(content, media_type=BYTES, headers={"Accept-Ranges": "bytes"})
    first, last = int(asked[1]), min(int(asked[2] or len(content)), len(content) - 1)
    if first > last:
        raise _outside(416, len(content))
    return Response(content[first : last + 1], 206, {"Content-Range": f"bytes {first}-{last}/{len(content)}"}, BYTES)


def _outside(status: int, size: object) -> HTTPException:
    reason = f"the Range header names no part of the file's {size} bytes"
    return HTTPException(status, reason, {"Content-Range": f"bytes */{size}"})


class ResumableFile(FileResponse):
    """Starlette refuses a bad `Range` in plain text. This raises instead, which gives the API's error shape."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_or_raise(message: Message) -> None:
            if (status := message.get("status", 200)) >= 400:
                raise _outside(status, self.headers["content-length"])
            await send(message)

        await super().__call__(scope, receive, send_or_raise)
