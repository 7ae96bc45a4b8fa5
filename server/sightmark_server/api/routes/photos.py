"""Reference photos."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from sightmark.errors import InputError
from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers, IsOperator
from sightmark_server.api.bodies import PHOTO_BODY
from sightmark_server.api.caching import download_of, tagged_by_content
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, LandmarkId, Limit, PhotoId
from sightmark_server.importing.report import warnings_about
from sightmark_server.records import Outcome, Standing

router = APIRouter(prefix="/v1/cities/{city}", tags=["Photos"], responses=documented(404))

MAX_CHOSEN = 200  # photos in one change: their ids fit in an address that any proxy takes

Landmark = Annotated[str | None, Query(description="The landmark's id or name.", examples=["all_souls"])]
Background = Annotated[bool, Query(description="The background, in place of a landmark: photos that are never named.")]
FileName = Annotated[str, Query(max_length=255, description="The file's name, to know it by.", examples=["gate.jpg"])]
Sought = Annotated[
    str,
    Query(max_length=200, description="A photo's id, or text in the name of its file or, without `landmark`, of that."),
]
Chosen = Annotated[
    list[str],
    Query(min_length=1, max_length=MAX_CHOSEN, description="A photo's id. It may be repeated.", examples=[["17"]]),
]

_UPLOADED = documented(400, 408, 409, 413) | {200: {"model": schemas.Upload, "description": "It was there already."}}


class _Named(BaseModel):
    name: FileName = ""


class _Labelled(_Named):
    landmark: Landmark = None
    background: Background = False


@router.get("/photos")
def list_photos(
    backend: ForOperator,
    city: CityId,
    landmark: Landmark = None,
    background: Background = False,
    q: Sought = "",
    limit: Limit = PAGE_SIZE,
    after: After = None,
) -> schemas.Photos:
    """Oldest first: all of the city's, or those of one landmark or of the background."""
    page = backend.service.photos.page(city, landmark=landmark, background=background, q=q, limit=limit, after=after)
    return schemas.Photos.model_validate({"photos": page.items, "next": page.next})


@router.post("/photos", status_code=201, openapi_extra=PHOTO_BODY, responses=_UPLOADED)
async def upload_a_photo(
    backend: ForOperator, request: Request, response: Response, city: CityId, given: Annotated[_Labelled, Query()]
) -> schemas.Upload:
    """Adds a photo to a landmark, which is made if it is new, or to the background."""
    async with backend.upload_bodies.photo(request) as file:
        options = file.options(given, request)
        if options.background == (options.landmark is not None):
            raise InputError("give either landmark=ID or background=true")
        add = partial(backend.service.photos.add, city, options.landmark, file.data, name=options.name or file.name)
        return _uploaded(await backend.uploads.run(add), response)


@router.post("/landmarks/{landmark}/photos", status_code=201, openapi_extra=PHOTO_BODY, responses=_UPLOADED)
async def upload_to_a_landmark(
    backend: ForOperator,
    request: Request,
    response: Response,
    city: CityId,
    landmark: LandmarkId,
    given: Annotated[_Named, Query()],
) -> schemas.Upload:
    """It never makes the landmark, so a long run of uploads cannot bring back one that was deleted meanwhile."""
    async with backend.upload_bodies.photo(request) as file:
        name = file.options(given, request).name or file.name
        add = partial(backend.service.photos.add, city, landmark, file.data, name=name, existing=True)
        return _uploaded(await backend.uploads.run(add), response)


def _uploaded(outcome: Outcome, response: Response) -> schemas.Upload:
    added = outcome.standing is Standing.NEW
    response.status_code = 201 if added else 200
    return schemas.Upload.model_validate({"photo": outcome.photo, "added": added, "warnings": warnings_about(outcome)})


@router.patch("/photos", status_code=204, responses=JSON_BODY_FAILURES)
def move_or_hide_photos(backend: ForOperator, city: CityId, photo: Chosen, edit: edits.PhotoEdit) -> None:
    """All of them, or none."""
    if not edit.fields():
        raise InputError("give landmark, hidden or both")
    if "landmark" in edit.fields():
        backend.service.photos.move_all(city, photo, edit.landmark)
    if "hidden" in edit.fields():
        backend.service.pictures.hide(city, *photo, hidden=edit.hidden)


@router.delete("/photos", status_code=204, responses=documented(409))
def delete_photos(backend: ForOperator, city: CityId, photo: Chosen) -> None:
    """All of them, or none."""
    backend.service.photos.delete(city, *photo)


@router.get("/photos/{photo}")
def get_a_photo(backend: ForOperator, city: CityId, photo: PhotoId) -> schemas.Photo:
    return schemas.Photo.model_validate(backend.service.photos.get(city, photo))


@router.patch("/photos/{photo}", summary="Move or hide a photo", responses=JSON_BODY_FAILURES)
def move_a_photo(backend: ForOperator, city: CityId, photo: PhotoId, edit: edits.PhotoEdit) -> schemas.Photo:
    """Moves it to another landmark of the city or to the background, or hides or shows its picture."""
    move_or_hide_photos(backend, city, [photo], edit)
    return get_a_photo(backend, city, photo)


@router.delete("/photos/{photo}", status_code=204, responses=documented(409))
def delete_a_photo(backend: ForOperator, city: CityId, photo: PhotoId) -> None:
    """Importing its folder again does not bring it back."""
    backend.service.photos.delete(city, photo)


@router.get(
    "/photos/{photo}/thumbnail", response_class=Response, responses=download_of("image/jpeg", "A JPEG with no EXIF.")
)
def get_a_thumbnail(
    backend: ForSearchers, operator: IsOperator, request: Request, city: CityId, photo: PhotoId
) -> Response:
    """A background or hidden photo has one only for the operator."""
    jpeg = backend.service.pictures.thumbnail(city, photo, public=not operator)
    return tagged_by_content(request, jpeg, "image/jpeg", headers={"Vary": "Authorization"})
