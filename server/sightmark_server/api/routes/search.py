"""Searching, by signature or by photo."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark.photos import Photo, read_photo
from sightmark.signature_limits import DEFAULT_BYTES, MAX_BYTES
from sightmark_server.api import schemas
from sightmark_server.api.access import ForSearchers
from sightmark_server.api.backend import Backend
from sightmark_server.api.bodies import PHOTO_BODY, SIGNATURE_BODY, read_body, read_photo_file
from sightmark_server.api.explanation import explain
from sightmark_server.api.failures import documented
from sightmark_server.api.parameters import Budget, Candidates, CityId, Latitude, Longitude, Top, position_of
from sightmark_server.service.records import Answer
from sightmark_server.service.service import Service

router = APIRouter(tags=["Search"], responses=documented(400, 404, 408, 409, 413))

CityChoice = Annotated[str | None, Query(description="The city's id. It wins over a position.", examples=["oxford"])]


@router.post("/v1/cities/{city}/search", response_model=schemas.Answer, openapi_extra=SIGNATURE_BODY)
async def search_by_signature(
    backend: ForSearchers, request: Request, city: CityId, top: Top = 5, candidates: Candidates = 0
) -> Response:
    """Names the landmark in a signature. The header `Sightmark-List` gives the id of the city's current word list."""
    signature = await read_body(request, MAX_BYTES)
    lane, search = backend.signature_searches, backend.service.searches.by_signature
    with lane.place():
        answer = await lane.run(search, city, signature, top=top, candidates=candidates)
    return _respond(backend, answer, with_candidates=candidates > 0)


@router.post("/v1/search", response_model=schemas.Answer, openapi_extra=PHOTO_BODY)
async def search_by_photo(
    backend: ForSearchers,
    request: Request,
    city: CityChoice = None,
    lat: Latitude = None,
    lon: Longitude = None,
    top: Top = 5,
    candidates: Candidates = 0,
    budget: Budget = DEFAULT_BYTES,
) -> Response:
    """Signs a photo as a client would, and searches for that. With no place given, its EXIF position finds the city."""
    service, position = backend.service, position_of(lat, lon)

    def search(file: bytes) -> Answer:
        place, photo = _locate(service, file, city, position)
        return service.searches.by_photo(place, photo, budget=budget, top=top, candidates=candidates)

    with backend.photo_searches.place():
        file = await read_photo_file(request, backend.settings.max_photo_bytes)
        answer = await backend.photo_searches.run(search, file.data)
    return _respond(backend, answer, with_candidates=candidates > 0)


@router.post("/v1/explain", openapi_extra=PHOTO_BODY)
async def explain_a_search(
    backend: ForSearchers,
    request: Request,
    city: CityChoice = None,
    lat: Latitude = None,
    lon: Longitude = None,
    budget: Budget = DEFAULT_BYTES,
) -> schemas.Explanation:
    """A search by photo with its evidence, as the console draws it. It is not logged."""
    service, position = backend.service, position_of(lat, lon)

    def search(file: bytes) -> schemas.Explanation:
        return explain(service, *_locate(service, file, city, position), budget)

    with backend.photo_searches.place():
        file = await read_photo_file(request, backend.settings.max_photo_bytes)
        return await backend.photo_searches.run(search, file.data)


def _locate(service: Service, file: bytes, city: str | None, position: Position | None) -> tuple[str, Photo]:
    """The city to search, and the photo in the file."""
    photo = read_photo(file)
    if city:
        return city, photo
    if (position := position or photo.position) is None:
        raise InputError("the photo has no position in it, so name the city, or give lat and lon")
    return service.cities.at(position).id, photo


def _respond(backend: Backend, answer: Answer, *, with_candidates: bool) -> Response:
    backend.metrics.searches.labels("named" if answer.match else "not_known").inc()
    body = schemas.Answer.of(answer).model_dump_json(exclude=None if with_candidates else {"candidates"})
    return Response(body, headers={"Sightmark-List": answer.list_id}, media_type="application/json")
