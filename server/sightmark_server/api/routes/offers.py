"""Photos that visitors offer."""

import time
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel

from sightmark.errors import QuotaError
from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.bodies import DECODING_BYTES, PHOTO_BODY
from sightmark_server.api.buckets import client_of
from sightmark_server.api.caching import download_of, tagged_by_content
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, Limit, QueryId
from sightmark_server.store.catalogue.names import MAX_NAME

router = APIRouter(prefix="/v1/cities/{city}", tags=["Offered photos"], responses=documented(404))

OfferId = Annotated[str, Path(description="The offer's id.", examples=["52"])]
Name = Annotated[str, Query(max_length=MAX_NAME, description="What the photo shows.", examples=["All Souls"])]


class _Offered(BaseModel):
    name: Name = ""


@router.post("/queries/{query}/offer", status_code=204, openapi_extra=PHOTO_BODY, responses=JSON_BODY_FAILURES)
async def offer_a_photo(
    backend: ForSearchers, request: Request, city: CityId, query: QueryId, given: Annotated[_Offered, Query()]
) -> None:
    """Leaves the photo of a miss for the operator, at 640 px and with no metadata. Sending it again does no harm.

    It gets 409 unless the city `takes_offers`, and with the code `quota` if no more are taken for now.
    """
    async with backend.search_bodies.photo(request) as file:
        # Not a 429, whose `Retry-After` would hold back the visitor's searches too.
        if not backend.offer_rate.take(
            client_of(request.client.host if request.client else ""), time.monotonic()
        ).admitted:
            raise QuotaError("too many photos have been offered from this address: try again later")
        await backend.photo_searches.run(
            backend.service.offers.add, city, query, file.data, file.options(given, request).name, memory=DECODING_BYTES
        )


@router.get("/offers")
def list_offers(backend: ForOperator, city: CityId, limit: Limit = PAGE_SIZE, after: After = None) -> schemas.Offers:
    """Those that wait, oldest first."""
    page = backend.service.offers.page(city, limit=limit, after=after)
    return schemas.Offers.model_validate({"offers": page.items, "next": page.next})


@router.get("/offers/{offer}/picture", response_class=Response, responses=download_of("image/jpeg", "The photo."))
def get_an_offered_photo(backend: ForOperator, request: Request, city: CityId, offer: OfferId) -> Response:
    return tagged_by_content(request, backend.service.offers.picture(city, offer), "image/jpeg")


@router.post("/offers/{offer}/accept", responses=JSON_BODY_FAILURES)
async def accept_an_offer(backend: ForOperator, city: CityId, offer: OfferId, into: edits.Acceptance) -> schemas.Photo:
    """Makes it a reference photo, which is searched and which visitors may see."""
    accepted = await backend.uploads.run(backend.service.offers.accept, city, offer, **into.fields())
    return schemas.Photo.model_validate(accepted)


@router.delete("/offers/{offer}", status_code=204)
def decline_an_offer(backend: ForOperator, city: CityId, offer: OfferId) -> None:
    backend.service.offers.decline(city, offer)
