"""`sightmark photo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from sightmark.errors import OutOfMemoryError, PhotoError, TooLargeError
from sightmark_server.cli.local import library, show_records
from sightmark_server.cli.options import AsJson, CityName, refuse_both
from sightmark_server.cli.output import fail, progress, say, warn

PhotoIds = Annotated[list[str], Argument(metavar="ID", help="Photo ids, as `photo list` and answers show them.")]
Landmark = Annotated[str | None, Option(metavar="NAME", help="The landmark that they show, by its name or id.")]
Background = Annotated[bool, Option("--background", help="Photos that are never to be named.")]


def list_all(
    city: CityName, landmark: Landmark = None, background: Background = False, as_json: AsJson = False
) -> None:
    """List a city's photos, or those of one landmark."""
    refuse_both(landmark=landmark, background=background)
    with library() as guide, progress("Listing"):
        photos = guide.photos(city, landmark=landmark, background=background)
    columns = "id", "landmark", "landmark_name", "keypoints", "hidden", "name"
    show_records(photos, columns, as_json=as_json, if_none="No photos.")


def add(
    files: Annotated[list[Path], Argument(metavar="PHOTO", readable=False, help="The photos' files.")],
    city: CityName,
    landmark: Landmark = None,
    background: Background = False,
) -> None:
    """Add photos to a landmark, which is made if it is new."""
    refuse_both(landmark=landmark, background=background)
    if landmark is None and not background:
        raise BadParameter("give --landmark NAME or --background")
    from sightmark_server.importing.folders.sidecars import is_metadata

    failed = existing = False
    with library() as guide:
        for path in [path for path in files if not is_metadata(path)] or files:  # `*` also gives the sidecars
            try:
                with progress(f"Adding {path.name}"):
                    result = guide.add_photo(path, city=city, landmark=landmark, existing=existing)
            except (PhotoError, TooLargeError, OutOfMemoryError) as error:
                fail(f"{path}: {error}")
                failed = True
                continue
            landmark, existing = result.photo.landmark, True  # should it be deleted now, the rest do not make it again
            say(f"{path}: {'added' if result.added else 'already there'} as photo {result.photo.id}")
            for warning in result.warnings:
                warn(f"{path}: {warning}")
    if failed:
        raise Exit(1)


def edit(
    ids: PhotoIds,
    city: CityName,
    landmark: Landmark = None,
    background: Background = False,
    hide: Annotated[bool, Option("--hide", help="Search them, but never show them to visitors.")] = False,
    show: Annotated[bool, Option("--show", help="Show them to visitors again.")] = False,
) -> None:
    """Move photos to another landmark or to the background, or hide them from visitors."""
    refuse_both(landmark=landmark, background=background)
    refuse_both(hide=hide, show=show)
    if landmark is None and not (background or hide or show):
        raise BadParameter("give --landmark NAME or --background, or --hide or --show")
    moving, hidden = landmark is not None or background, hide if hide or show else None
    with library() as guide, progress("Editing") as advance:
        edited = guide.edit_photos(
            ids, city=city, landmark=landmark if moving else ..., hidden=hidden, progress=advance
        )
    for photo in edited:
        if hidden is not None:
            say(f"Photo {photo.id} is {'hidden from' if hide else 'no longer hidden from'} visitors.")
        if moving:
            say(f"Moved photo {photo.id} to {photo.landmark_name or 'the background'}.")


def delete(ids: PhotoIds, city: CityName) -> None:
    """Delete photos. Importing their folder again does not bring them back."""
    with library() as guide, progress("Deleting") as advance:
        deleted = guide.delete_photos(ids, city=city, progress=advance)
    for photo in deleted:
        say(f"Deleted photo {photo.id} ({photo.name}).")
