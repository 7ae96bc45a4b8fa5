"""Searching, by signature or by photo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic_core import to_json

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.errors import InputError
from sightmark.photos import Photo, read_photo
from sightmark.signature.limits import DEFAULT_BYTES, MAX_BYTES
from sightmark_server.api import schemas
from sightmark_server.api.access import ForSearchers, IsOperator
from sightmark_server.api.backend import Backend
from sightmark_server.api.bodies import DECODING_BYTES, PHOTO_BODY, SIGNATURE_BODY, read_body
from sightmark_server.api.explanation import explain
from sightmark_server.api.failures import documented
from sightmark_server.api.parameters import Budget, Candidates, CityId, Languages, Latitude, Longitude, Top, position_of
from sightmark_server.service import searches
from sightmark_server.service.cities import MAX_CITIES
from sightmark_server.store import query_ids

T = TypeVar("T")
router = APIRouter(tags=["Search"], responses=documented(400, 404, 408, 409, 413))

MODEL_DIGITS = 8  # enough to notice a change by, and every byte of an answer crosses a slow network

CityChoice = Annotated[str | None, Query(description="The city to search, whatever the position.", examples=["oxford"])]
Also = Annotated[
    tuple[str, ...],
    Query(
        max_length=MAX_CITIES - 1, description="Another city with the same vocabulary to search. It may be repeated."
    ),
]
Follows = Annotated[
    str | None,
    Query(
        pattern=f"^{query_ids.FORM}$",
        description="The `query` of an earlier try with the same photo. The log holds them as one.",
    ),
]


@router.post("/v1/cities/{city}/search", response_model=Answer, openapi_extra=SIGNATURE_BODY)
async def search_by_signature(
    backend: ForSearchers,
    request: Request,
    languages: Languages,
    city: CityId,
    lat: Latitude = None,
    lon: Longitude = None,
    also: Also = (),
    follows: Follows = None,
    top: Top = DEFAULT_TOP,
    candidates: Candidates = 0,
) -> Response:
    """Names the landmark in a signature.

    `lat` and `lon` say where the photo was taken. They are rounded to about a kilometre, and weigh the landmarks.

    The header `Sightmark-List` gives the id of the city's current word list, and `Sightmark-Model` the start of the
    model's, if there is one.
    """
    query = searches.Query([city, *also], await read_body(request, MAX_BYTES))
    search = partial(backend.service.searches.run, follows=follows, top=top, candidates=candidates, languages=languages)
    searched = await backend.signature_searches.run(partial(search, [query], taken=position_of(lat, lon)))
    response = _respond(backend, searched, with_candidates=candidates > 0)
    if searched.model_id:
        response.headers["Sightmark-Model"] = searched.model_id[:MODEL_DIGITS]
    return response


@dataclass
class _Upload:
    """A request that brings a photo, and says where to search it."""

    backend: ForSearchers
    request: Request
    languages: Languages
    city: CityChoice = None
    lat: Latitude = None
    lon: Longitude = None
    budget: Budget = DEFAULT_BYTES

    async def signed(self, then: Callable[[Photo, list[searches.Query], searches.Taken], T]) -> T:
        position = position_of(self.lat, self.lon)

        def work(file: bytes) -> T:
            photo = read_photo(file, memory=DECODING_BYTES)
            if (where := self.city or position or photo.position) is None:
                raise InputError("the photo has no position in it, so name the city, or give lat and lon")
            return then(photo, self.backend.service.searches.sign(where, photo, self.budget), position or photo.fix)

        async with self.backend.search_bodies.photo(self.request) as file:
            return await self.backend.photo_searches.run(work, file.data)


@router.post("/v1/search", response_model=Answer, openapi_extra=PHOTO_BODY)
async def search_by_photo(
    upload: Annotated[_Upload, Depends()], top: Top = DEFAULT_TOP, candidates: Candidates = 0
) -> Response:
    """Signs a photo as a client would, and searches `city`, or all that cover the position: by default, its own.

    The position also weighs the landmarks: `lat` and `lon` rounded to about a kilometre, or else the photo's exactly.
    """
    run = partial(upload.backend.service.searches.run, languages=upload.languages)
    searched = await upload.signed(lambda _, queries, taken: run(queries, taken=taken, top=top, candidates=candidates))
    return _respond(upload.backend, searched, with_candidates=candidates > 0)


@router.post("/v1/explain", openapi_extra=PHOTO_BODY)
async def explain_a_search(upload: Annotated[_Upload, Depends()], operator: IsOperator) -> schemas.Explanation:
    """A search by photo with its evidence, as the console draws it. It is not logged."""
    return await upload.signed(
        partial(explain, upload.backend.service, public=not operator, languages=upload.languages)
    )


def _respond(backend: Backend, searched: searches.Searched, *, with_candidates: bool) -> Response:
    backend.metrics.searches.labels("named" if searched.answer.match else "not_known").inc()
    body = schemas.shortened(searched.answer).to_dict()
    if with_candidates:
        body.setdefault("candidates", [])
    headers = {"Sightmark-List": searched.list_id, "Vary": "Accept-Language"}
    return Response(to_json(body), headers=headers, media_type="application/json")
