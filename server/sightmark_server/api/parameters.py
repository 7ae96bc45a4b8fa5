"""Path and query parameters that several routes share."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Header, Path, Query, Response
from pydantic import AfterValidator
from starlette.types import ASGIApp, Receive, Scope, Send

from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark.languages import accepted
from sightmark.signature.limits import MAX_BYTES, MIN_BYTES
from sightmark_server.service.searches import MAX_TOP


class RawPaths:
    """Routes on the path as it was sent, so that an id may hold a slash. The path parameters below decode it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["path"] = scope["raw_path"].decode("latin-1")
        await self._app(scope, receive, send)


_DECODED = AfterValidator(lambda segment: unquote(segment))

CityId = Annotated[str, Path(description="The city's id.", examples=["oxford"]), _DECODED]
LandmarkId = Annotated[str, Path(description="The landmark's id.", examples=["all_souls"]), _DECODED]
PhotoId = Annotated[str, Path(description="The photo's id.", examples=["17"]), _DECODED]
QueryId = Annotated[str, Path(description="The `query` of an answer.", examples=["azeFvkY2v0aQx7LwR1cT9mPq"]), _DECODED]
Digest = Annotated[str, Path(description="The id, which is a hash of the content.", examples=["5c1e0b7a92d4f368"])]

LATITUDE = Query(ge=-90, le=90, description="Degrees north.", examples=[51.75])
LONGITUDE = Query(ge=-180, le=180, description="Degrees east.", examples=[-1.26])
Latitude = Annotated[float | None, LATITUDE]
Longitude = Annotated[float | None, LONGITUDE]

Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]
After = Annotated[str | None, Query(max_length=2000, description="The `next` of the page before.")]
Matching = Annotated[str, Query(max_length=200, description="Text that the name or id must contain.")]
PAGE_SIZE = 100

Top = Annotated[int, Query(ge=0, le=MAX_TOP, description="How many reference photos to list.")]
Candidates = Annotated[int, Query(ge=0, le=MAX_TOP, description="How many other landmarks to list.")]
Budget = Annotated[int, Query(ge=MIN_BYTES, le=MAX_BYTES, description="The signature's size limit.")]


_ACCEPT_LANGUAGE = Header(description="Chooses among translations; `*` gives the default text.", examples=["nl, en"])


async def _languages(response: Response, accept_language: Annotated[str, _ACCEPT_LANGUAGE] = "") -> tuple[str, ...]:
    response.headers["Vary"] = "Accept-Language"
    return accepted(accept_language)


Languages = Annotated[tuple[str, ...], Depends(_languages)]


def position_of(lat: float | None, lon: float | None) -> Position | None:
    if lat is not None and lon is not None:
        return Position(lat, lon)
    if lat is not None or lon is not None:
        raise InputError("a position needs both lat and lon")
    return None
