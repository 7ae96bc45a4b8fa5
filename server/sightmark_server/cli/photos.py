"""`sightmark photo`."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from sightmark.errors import PhotoError, TooLargeError
from sightmark_server.cli.local import open_service, show_records
from sightmark_server.cli.options import AsJson, CityName, refuse_both
from sightmark_server.cli.output import fail, say, warn

PhotoIds = Annotated[list[str], Argument(metavar="ID", help="Photo ids, as `photo list` and answers show them.")]
Landmark = Annotated[str | None, Option(metavar="ID", help="The landmark that they show.")]
Background = Annotated[bool, Option("--background", help="Photos that are never to be named.")]


def list_all(
    city: CityName, landmark: Landmark = None, background: Background = False, as_json: AsJson = False
) -> None:
    """List a city's photos, or those of one landmark."""
    refuse_both(landmark=landmark, background=background)
    from sightmark_server.importing.listing import every

    with open_service() as service:
        photos = every(partial(service.photos.page, city, landmark=landmark, background=background))
        show_records(photos, ("id", "landmark", "keypoints", "hidden", "name"), as_json=as_json, if_none="No photos.")


def add(
    files: Annotated[list[Path], Argument(metavar="PHOTO", readable=False, help="The photos' files.")],
    city: CityName,
    landmark: Landmark = None,
    background: Background = False,
) -> None:
    """Add photos to a landmark, which is made if it is new."""
    refuse_both(landmark=landmark, background=background)
    if landmark is None and not background:
        raise BadParameter("give --landmark ID or --background")
    from sightmark.photos import read_file
    from sightmark_server.importing.folders.sidecars import Sidecars, is_metadata
    from sightmark_server.importing.report import warnings_about
    from sightmark_server.records import Standing

    failed, sidecars_in = False, cache(Sidecars.in_folder)
    with open_service() as service:
        for path in [path for path in files if not is_metadata(path)] or files:  # `*` also gives the sidecars
            try:
                data, position = read_file(path), sidecars_in(path.parent).position_of(path)
                outcome = service.photos.add(city, landmark, data, name=path.name, position=position)
            except (PhotoError, TooLargeError) as error:
                fail(f"{path}: {error}")
                failed = True
                continue
            verb = "added as" if outcome.standing is Standing.NEW else "already there as"
            say(f"{path}: {verb} photo {outcome.photo and outcome.photo.id}")
            for warning in warnings_about(outcome):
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
        raise BadParameter("give --landmark ID or --background, or --hide or --show")
    with open_service() as service:
        for photo in [service.photos.get(city, each) for each in dict.fromkeys(ids)]:  # a mistyped id changes nothing
            if hide or show:
                service.pictures.hide(city, photo.id, hidden=hide)
                say(f"Photo {photo.id} is {'hidden from' if hide else 'no longer hidden from'} visitors.")
            if landmark is not None or background:
                moved = service.photos.move(city, photo.id, landmark)
                say(f"Moved photo {moved.id} to {moved.landmark or 'the background'}.")


def delete(ids: PhotoIds, city: CityName) -> None:
    """Delete photos. Importing their folder again does not bring them back."""
    with open_service() as service:
        for photo in [service.photos.get(city, each) for each in dict.fromkeys(ids)]:
            service.photos.delete(city, photo.id)
            say(f"Deleted photo {photo.id} ({photo.name}).")
