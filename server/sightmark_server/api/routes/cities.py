"""Cities."""

from typing import Annotated

from fastapi import APIRouter, Query

from sightmark.errors import InputError
from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, Latitude, Limit, Longitude, Matching, position_of
from sightmark_server.store.catalogue.names import folded_city

router = APIRouter(prefix="/v1/cities", tags=["Cities"], responses=documented(404))


@router.get("")
def list_cities(
    backend: ForSearchers,
    lat: Latitude = None,
    lon: Longitude = None,
    q: Matching = "",
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> schemas.Cities:
    """In order of id. With a position: only the cities that cover it, nearest landmark first, on one page."""
    cities = backend.service.cities
    if position := position_of(lat, lon):
        return schemas.Cities.model_validate({"cities": cities.covering(position, q=q)[:limit], "next": None})
    page = cities.page(q=q, limit=limit, after=after)
    return schemas.Cities.model_validate({"cities": page.items, "next": page.next})


@router.post("", status_code=201, responses=JSON_BODY_FAILURES)
def add_a_city(backend: ForOperator, new: edits.NewCity) -> schemas.City:
    """It starts empty. Two may have one name, but not one id."""
    return schemas.City.model_validate(backend.service.cities.add(new.id, **new.fields()))


@router.get("/{city}")
def get_a_city(backend: ForSearchers, city: CityId) -> schemas.City:
    return schemas.City.model_validate(backend.service.cities.get(city))


@router.patch("/{city}", responses=JSON_BODY_FAILURES)
def edit_a_city(backend: ForOperator, city: CityId, edit: edits.CityEdit) -> schemas.EditedCity:
    return schemas.EditedCity.model_validate(backend.service.cities.edit(city, **edit.fields()))


@router.delete("/{city}", status_code=204, responses=documented(409))
def delete_a_city(
    backend: ForOperator,
    city: CityId,
    confirm: Annotated[str, Query(description="The city's id once more, or its name.", examples=["oxford"])] = "",
) -> None:
    """With its landmarks, photos and query log."""
    found = backend.service.cities.get(city)
    if folded_city(confirm) not in (folded_city(found.id), folded_city(found.name)):
        raise InputError(f"this deletes {found.photos} photos for good: to go on, give {found.name!r} as confirm")
    backend.service.cities.delete(city)


@router.post("/{city}/boost", responses=documented(409))
async def boost_a_city(backend: ForOperator, city: CityId) -> schemas.BoostReport:
    """Learns a new word list from the city's photos and query log, and publishes it unless it does worse."""
    return schemas.BoostReport.model_validate(await backend.boosts.run(backend.service.boost, city))


@router.get("/{city}/boost")
def follow_a_boost(backend: ForOperator, city: CityId) -> schemas.Boosting:
    """A boost goes on when its request is broken off. This says whether it has ended, and how."""
    return schemas.Boosting.model_validate(backend.service.boosting(city))
