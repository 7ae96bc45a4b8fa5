"""The server itself: its health, its metrics, and how to reach it."""

import logging
from contextlib import suppress
from typing import Annotated
from urllib.parse import urljoin, urlsplit

from fastapi import APIRouter, Depends, Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException

from sightmark.errors import InputError, SightmarkError
from sightmark_server.api import schemas
from sightmark_server.api.access import ForAnyone, ForOperator, ForSearchers
from sightmark_server.api.addresses import Whereabouts, server_address
from sightmark_server.api.failures import documented
from sightmark_server.api.pairing import pairing_for
from sightmark_server.api.parameters import CityId
from sightmark_server.api.poster import poster_for

log = logging.getLogger(__name__)
router = APIRouter(tags=["Server"])


@router.get("/health")
async def health() -> schemas.Status:
    """Answers once searches can be answered."""
    return schemas.Status(status="ok")


@router.get("/ready")
def readiness(backend: ForAnyone) -> schemas.Status:
    """200 while the catalogue and the storage both answer, and 503 otherwise."""
    try:
        backend.service.ping()
    except SightmarkError as error:
        log.error("not ready: %s", error)
        raise HTTPException(503, "the catalogue or the storage does not answer; the log has the cause") from error
    return schemas.Status(status="ok")


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(backend: ForSearchers) -> Response:
    """In Prometheus's text format."""
    return Response(backend.metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/token", status_code=204)
async def check_the_token(_: ForOperator) -> None:
    """204 if the request carries the operator's token."""


async def _whereabouts(backend: ForAnyone, request: Request) -> Whereabouts:
    """A page of this server tells by its `Referer` what a proxy hides: the scheme and the sub-path."""
    reached = server_address(str(request.base_url))
    with suppress(InputError, ValueError):
        if urlsplit(page := request.headers.get("referer", "")).netloc == request.base_url.netloc:
            reached = server_address(urljoin(page, "."))
    known = tuple(filter(None, (backend.settings.public_url, reached)))
    return Whereabouts(known, backend.hosts, backend.listening, request.scope["server"][1], backend.pin is not None)


Here = Annotated[Whereabouts, Depends(_whereabouts)]
Address = Annotated[
    str | None,
    Query(
        description="The address for phones. It defaults to the public URL, or else to this request's.",
        examples=["https://192.168.1.20:8000"],
    ),
]


@router.get("/v1/pairing")
def pairing_link(backend: ForOperator, here: Here, server: Address = None) -> schemas.Pairing:
    """What the phone app needs to connect."""
    key = backend.service.access.key_to_hand_out
    return pairing_for(server or str(here.known[0]), key=key, pin=backend.pin, whereabouts=here)


@router.get("/v1/cities/{city}/poster", responses=documented(404))
def poster_of_a_city(backend: ForOperator, here: Here, city: CityId, server: Address = None) -> schemas.Poster:
    """The link that takes visitors to the city's web guide."""
    city_id, key = backend.service.cities.get(city).id, backend.service.access.key_to_hand_out
    return poster_for(server or str(here.known[0]), city_id, key=key, whereabouts=here)
