"""Downloads that a client can revalidate by ETag."""

from collections.abc import Callable, Mapping
from typing import Any

from fastapi import Request, Response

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
