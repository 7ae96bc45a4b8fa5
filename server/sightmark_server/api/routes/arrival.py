"""What a client fetches on arrival: the city's word list, a vocabulary, the model and the pack."""

from functools import partial
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response

from sightmark.errors import NotFoundError
from sightmark.geo import Position
from sightmark.packs.container import read_preamble
from sightmark_server.api import schemas
from sightmark_server.api.access import ForSearchers
from sightmark_server.api.caching import BYTES, FOREVER, REVALIDATE, ResumableFile, download_of, in_range, unless_cached
from sightmark_server.api.failures import documented
from sightmark_server.api.parameters import LATITUDE, LONGITUDE, CityId, Digest, Latitude, Longitude, position_of
from sightmark_server.records import ServedList

router = APIRouter(tags=["Arrival"], responses=documented(404))

_WORD_LIST = download_of(
    BYTES,
    "The list. `Sightmark-City` and `Sightmark-Name` give the city's id and name, percent-encoded, "
    "and `Sightmark-Model` the model's id, if there is one.",
)


@router.get("/v1/cities/{city}/word-list", response_class=Response, responses=_WORD_LIST)
def word_list_of_a_city(backend: ForSearchers, request: Request, city: CityId) -> Response:
    """The words that are worth sending from this city."""
    return _word_list(request, backend.service.cities.word_list(city))


@router.get("/v1/word-list", response_class=Response, responses=_WORD_LIST)
def word_list_at_a_position(
    backend: ForSearchers, request: Request, lat: Annotated[float, LATITUDE], lon: Annotated[float, LONGITUDE]
) -> Response:
    """The list of the covering city that has the nearest landmark.

    Where cities overlap, `Sightmark-Also` gives the others that take the same signature, as the search's query string.
    """
    (nearest, *others), *_ = backend.service.cities.groups_at(Position(lat, lon))
    response = _word_list(request, backend.service.cities.word_list(nearest.id))
    if others:
        response.headers["Sightmark-Also"] = urlencode([("also", city.id) for city in others])
    return response


def _word_list(request: Request, served: ServedList) -> Response:
    headers = {"Sightmark-City": quote(served.city, safe=""), "Sightmark-Name": quote(served.city_name, safe="")}
    if served.model_id:
        headers["Sightmark-Model"] = served.model_id
    respond = partial(Response, served.data, media_type=BYTES)
    return unless_cached(request, served.id, respond, policy=REVALIDATE, headers=headers)


@router.get(
    "/v1/cities/{city}/pack",
    response_class=Response,
    responses=download_of(BYTES, "The pack.") | documented(409, 416) | {206: {"description": "The `Range`."}},
)
async def download_the_pack(
    backend: ForSearchers, request: Request, city: CityId, lat: Latitude = None, lon: Longitude = None
) -> Response:
    """The city, to be searched without a network. One that is too large comes by district, around the position.

    Its table of contents comes first, so that `Range` can fetch only the parts that have changed.
    """
    pack = await backend.packs.run(backend.service.packs.get, city, position_of(lat, lon))
    tag = read_preamble(pack).id
    return unless_cached(request, tag, partial(in_range, request, tag, pack), policy=REVALIDATE)


@router.get("/v1/vocabularies/{id}", response_class=Response, responses=download_of(BYTES, "The vocabulary."))
def download_a_vocabulary(backend: ForSearchers, request: Request, id: Digest) -> Response:
    """For a client that lacks the vocabulary which a word list names."""
    respond = partial(Response, backend.service.vocabularies.read(id), media_type=BYTES)
    return unless_cached(request, id, respond, policy=FOREVER)


@router.get("/v1/model")
def describe_the_model(backend: ForSearchers) -> schemas.Model:
    """The learned model that clients may add to their signatures, if the operator has installed one."""
    if (model := backend.service.models.current()) is None:
        raise NotFoundError("this server has no model")
    return schemas.Model.model_validate(model)


@router.get(
    "/v1/models/{id}",
    response_class=Response,
    responses=download_of(BYTES, "The model file.") | documented(400, 416) | {206: {"description": "The `Range`."}},
)
def download_the_model(backend: ForSearchers, request: Request, id: Digest) -> Response:
    """A broken download can go on with a `Range` header."""
    respond = partial(ResumableFile, backend.service.models.path(id), media_type=BYTES)
    return unless_cached(request, id, respond, policy=FOREVER)
