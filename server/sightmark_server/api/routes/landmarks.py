"""Landmarks."""

from typing import Annotated

from fastapi import APIRouter, Query

from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import (
    PAGE_SIZE,
    After,
    CityId,
    LandmarkId,
    Languages,
    Latitude,
    Limit,
    Longitude,
    Matching,
    position_of,
)

router = APIRouter(prefix="/v1/cities/{city}/landmarks", tags=["Landmarks"], responses=documented(404))

Brief = Annotated[bool, Query(description="Give only what a list shows, for a slow network.")]
Translations = Annotated[bool, Query(description="Give the default text and every translation.")]


@router.get("")
def list_landmarks(
    backend: ForSearchers,
    languages: Languages,
    city: CityId,
    lat: Latitude = None,
    lon: Longitude = None,
    q: Matching = "",
    brief: Brief = False,
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> schemas.Landmarks | schemas.BriefLandmarks:
    """In order of id. With a position: nearest first, and last those that have none."""
    page = backend.service.landmarks.page(
        city, q=q, near=position_of(lat, lon), languages=languages, limit=limit, after=after
    )
    shape = schemas.BriefLandmarks if brief else schemas.Landmarks
    return shape.model_validate({"landmarks": page.items, "next": page.next})


@router.post("", status_code=201, responses=JSON_BODY_FAILURES)
def add_a_landmark(backend: ForOperator, city: CityId, new: edits.NewLandmark) -> schemas.EditableLandmark:
    return schemas.EditableLandmark.model_validate(backend.service.landmarks.add(city, new.id, **new.fields()))


@router.get("/{landmark}")
def get_a_landmark(
    backend: ForSearchers, languages: Languages, city: CityId, landmark: LandmarkId, translations: Translations = False
) -> schemas.Landmark | schemas.EditableLandmark:
    if translations:
        return schemas.EditableLandmark.model_validate(backend.service.landmarks.get(city, landmark))
    return schemas.Landmark.model_validate(backend.service.landmarks.get(city, landmark, languages))


@router.patch("/{landmark}", responses=JSON_BODY_FAILURES)
def edit_a_landmark(
    backend: ForOperator, city: CityId, landmark: LandmarkId, edit: edits.LandmarkEdit
) -> schemas.EditableLandmark:
    return schemas.EditableLandmark.model_validate(backend.service.landmarks.edit(city, landmark, **edit.fields()))


@router.delete("/{landmark}", status_code=204, responses=documented(409))
def delete_a_landmark(backend: ForOperator, city: CityId, landmark: LandmarkId) -> None:
    """With its photos."""
    backend.service.landmarks.delete(city, landmark)
