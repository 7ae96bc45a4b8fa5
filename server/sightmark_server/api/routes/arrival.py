"""What a client fetches before it can sign: the city's word list, a vocabulary and the model."""

from functools import partial
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response

from sightmark.errors import NotFoundError
from sightmark.geo import Position
from sightmark_server.api import schemas
from sightmark_server.api.access import ForSearchers
from sightmark_server.api.caching import BYTES, FOREVER, REVALIDATE, ResumableFile, download_of, unless_cached
from sightmark_server.api.failures import documented
from sightmark_server.api.parameters import LATITUDE, LONGITUDE, CityId, Digest
from sightmark_server.records import ServedList

router = APIRouter(tags=["Arrival"], responses=documented(404))

_WORD_LIST = download_of(
    BYTES, "The list. `Sightmark-City` gives the city's id, percent-encoded, and `Sightmark-Model` the model's, if any."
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
    headers = {"Sightmark-City": quote(served.city, safe="")}
    if served.model_id:
        headers["Sightmark-Model"] = served.model_id
    respond = partial(Response, served.data, media_type=BYTES)
    return unless_cached(request, served.id, respond, policy=REVALIDATE, headers=headers)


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
