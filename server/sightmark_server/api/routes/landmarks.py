"""Landmarks."""

from fastapi import APIRouter

from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, LandmarkId, Limit, Matching

router = APIRouter(prefix="/v1/cities/{city}/landmarks", tags=["Landmarks"], responses=documented(404))


@router.get("")
def list_landmarks(
    backend: ForSearchers, city: CityId, q: Matching = "", limit: Limit = PAGE_SIZE, after: After = None
) -> schemas.Landmarks:
    """In order of id."""
    page = backend.service.landmarks.page(city, q=q, limit=limit, after=after)
    return schemas.Landmarks.model_validate({"landmarks": page.items, "next": page.next})


@router.post("", status_code=201, responses=JSON_BODY_FAILURES)
def add_a_landmark(backend: ForOperator, city: CityId, new: edits.NewLandmark) -> schemas.Landmark:
    return schemas.Landmark.model_validate(backend.service.landmarks.add(city, new.id, **new.fields()))


@router.get("/{landmark}")
def get_a_landmark(backend: ForSearchers, city: CityId, landmark: LandmarkId) -> schemas.Landmark:
    return schemas.Landmark.model_validate(backend.service.landmarks.get(city, landmark))


@router.patch("/{landmark}", responses=JSON_BODY_FAILURES)
def edit_a_landmark(
    backend: ForOperator, city: CityId, landmark: LandmarkId, edit: edits.LandmarkEdit
) -> schemas.Landmark:
    return schemas.Landmark.model_validate(backend.service.landmarks.edit(city, landmark, **edit.fields()))


@router.delete("/{landmark}", status_code=204, responses=documented(409))
def delete_a_landmark(backend: ForOperator, city: CityId, landmark: LandmarkId) -> None:
    """With its photos."""
    backend.service.landmarks.delete(city, landmark)
