"""Searching, by signature or by photo."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.answering import Taken
from sightmark.errors import InputError
from sightmark.photos import Photo, read_photo
from sightmark.signature.limits import DEFAULT_BYTES, MAX_BYTES
from sightmark_server.api import schemas
from sightmark_server.api.access import ForSearchers, IsOperator
from sightmark_server.api.backend import Backend
from sightmark_server.api.bodies import DECODING_BYTES, PHOTO_BODY, SIGNATURE_BODY, File, read_body
from sightmark_server.api.explanation import explain
from sightmark_server.api.failures import documented
from sightmark_server.api.parameters import Budget, Candidates, CityId, Languages, Latitude, Longitude, Top, position_of
from sightmark_server.service import searches
from sightmark_server.service.cities import MAX_CITIES
from sightmark_server.store import query_ids

router = APIRouter(tags=["Search"], responses=documented(400, 404, 408, 409, 413))

MODEL_DIGITS = 8  # enough to notice a change by, and every byte of an answer crosses a slow network

CityChoice = Annotated[
    str | None, Query(description="The id or name of the city to search, whatever the position.", examples=["oxford"])
]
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


class _Signing(BaseModel):
    """Where a photo is searched, and with how many bytes."""

    city: CityChoice = None
    lat: Latitude = None
    lon: Longitude = None
    bytes: Budget = DEFAULT_BYTES


class _Listing(_Signing):
    top: Top = DEFAULT_TOP
    candidates: Candidates = 0


def _signed(backend: Backend, file: bytes, options: _Signing) -> tuple[Photo, list[searches.Query], Taken]:
    position = position_of(options.lat, options.lon)
    city = options.city and backend.service.cities.called(options.city).id
    photo = read_photo(file, memory=DECODING_BYTES)
    if (where := city or position or photo.position) is None:
        raise InputError("the photo has no position in it, so name the city, or give lat and lon")
    return photo, backend.service.searches.sign(where, photo, options.bytes), position or photo.fix


@router.post("/v1/search", response_model=Answer, openapi_extra=PHOTO_BODY)
async def search_by_photo(
    backend: ForSearchers, request: Request, languages: Languages, given: Annotated[_Listing, Query()]
) -> Response:
    """Signs a photo, and searches `city`, or all that cover the position: by default, its own.

    The position also weighs the landmarks: `lat` and `lon` rounded to about a kilometre, or else the photo's exactly.
    A server's model is run only where the keypoints leave doubt.
    """

    def work(file: File) -> Response:
        options = file.options(given, request)
        _, queries, taken = _signed(backend, file.data, options)
        searched = backend.service.searches.run(
            queries, taken=taken, top=options.top, candidates=options.candidates, languages=languages
        )
        return _respond(backend, searched, with_candidates=options.candidates > 0)

    async with backend.search_bodies.photo(request) as file:
        return await backend.photo_searches.run(work, file)


@router.post("/v1/explain", openapi_extra=PHOTO_BODY)
async def explain_a_search(
    backend: ForSearchers,
    operator: IsOperator,
    request: Request,
    languages: Languages,
    given: Annotated[_Signing, Query()],
) -> schemas.Explanation:
    """The search that a phone would make of a photo, with its evidence, as the console draws it. It is not logged."""

    def work(file: File) -> schemas.Explanation:
        signed = _signed(backend, file.data, file.options(given, request))
        return explain(backend.service, *signed, public=not operator, languages=languages)

    async with backend.search_bodies.photo(request) as file:
        return await backend.photo_searches.run(work, file)


def _respond(backend: Backend, searched: searches.Searched, *, with_candidates: bool) -> Response:
    backend.metrics.searches.labels("named" if searched.answer.match else "not_known").inc()
    body = schemas.shortened(searched.answer).to_dict()
    if with_candidates:
        body.setdefault("candidates", [])
    headers = {"Sightmark-List": searched.list_id, "Vary": "Accept-Language"}
    return Response(to_json(body), headers=headers, media_type="application/json")
