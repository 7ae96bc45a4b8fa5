"""Reference photos."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sightmark.errors import InputError
from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers, IsOperator
from sightmark_server.api.bodies import PHOTO_BODY
from sightmark_server.api.caching import download_of, tagged_by_content
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, Limit, PhotoId
from sightmark_server.importing.report import warnings_about
from sightmark_server.records import Standing

router = APIRouter(prefix="/v1/cities/{city}/photos", tags=["Photos"], responses=documented(404))

Landmark = Annotated[str | None, Query(description="The landmark's id.", examples=["all_souls"])]
Background = Annotated[bool, Query(description="The background, in place of a landmark: photos that are never named.")]
FileName = Annotated[str, Query(max_length=255, description="The file's name, to know it by.", examples=["gate.jpg"])]


@router.get("")
def list_photos(
    backend: ForOperator,
    city: CityId,
    landmark: Landmark = None,
    background: Background = False,
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> schemas.Photos:
    """Oldest first: all of the city's, or those of one landmark or of the background."""
    page = backend.service.photos.page(city, landmark=landmark, background=background, limit=limit, after=after)
    return schemas.Photos.model_validate({"photos": page.items, "next": page.next})


@router.post(
    "",
    status_code=201,
    openapi_extra=PHOTO_BODY,
    responses=documented(400, 408, 409, 413) | {200: {"model": schemas.Upload, "description": "It was there already."}},
)
async def upload_a_photo(
    backend: ForOperator,
    request: Request,
    response: Response,
    city: CityId,
    landmark: Landmark = None,
    background: Background = False,
    name: FileName = "",
) -> schemas.Upload:
    """Adds a photo to a landmark, which is made if it is new, or to the background."""
    if background == (landmark is not None):
        raise InputError("give either landmark=ID or background=true")
    async with backend.upload_bodies.photo(request) as file:
        outcome = await backend.uploads.run(
            backend.service.photos.add, city, landmark, file.data, name=name or file.name
        )
    added = outcome.standing is Standing.NEW
    response.status_code = 201 if added else 200
    return schemas.Upload.model_validate({"photo": outcome.photo, "added": added, "warnings": warnings_about(outcome)})


@router.get("/{photo}")
def get_a_photo(backend: ForOperator, city: CityId, photo: PhotoId) -> schemas.Photo:
    return schemas.Photo.model_validate(backend.service.photos.get(city, photo))


@router.patch("/{photo}", summary="Move Or Hide A Photo", responses=JSON_BODY_FAILURES)
def move_a_photo(backend: ForOperator, city: CityId, photo: PhotoId, edit: edits.PhotoEdit) -> schemas.Photo:
    """Moves it to another landmark of the city or to the background, or hides or shows its picture."""
    if not edit.fields():
        raise InputError("give landmark, hidden or both")
    if "landmark" in edit.fields():
        stored = backend.service.photos.move(city, photo, edit.landmark)
    if "hidden" in edit.fields():
        stored = backend.service.pictures.hide(city, photo, hidden=edit.hidden)
    return schemas.Photo.model_validate(stored)


@router.delete("/{photo}", status_code=204, responses=documented(409))
def delete_a_photo(backend: ForOperator, city: CityId, photo: PhotoId) -> None:
    backend.service.photos.delete(city, photo)


@router.get("/{photo}/thumbnail", response_class=Response, responses=download_of("image/jpeg", "A JPEG with no EXIF."))
def get_a_thumbnail(
    backend: ForSearchers, operator: IsOperator, request: Request, city: CityId, photo: PhotoId
) -> Response:
    """A background or hidden photo has one only for the operator."""
    jpeg = backend.service.pictures.thumbnail(city, photo, public=not operator)
    return tagged_by_content(request, jpeg, "image/jpeg", headers={"Vary": "Authorization"})
