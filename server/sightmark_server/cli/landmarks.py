"""`sightmark landmark`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from sightmark.geo import Position
from sightmark_server.cli.cities import Name
from sightmark_server.cli.local import library, show_records
from sightmark_server.cli.options import AsJson, CityName, at_option, refuse_both
from sightmark_server.cli.output import counted, say

LandmarkId = Annotated[str, Argument(metavar="LANDMARK", help="The landmark's id: the name of its folder.")]
Description = Annotated[str | None, Option(metavar="TEXT", help="What travellers read about it.")]
Link = Annotated[str | None, Option(metavar="URL", help='Where they can read more; "" for nowhere.')]
Where = Annotated[Position | None, at_option("Where it stands. Without this, its photos' positions tell.")]


def list_all(city: CityName, as_json: AsJson = False) -> None:
    """List a city's landmarks."""
    with library() as guide:
        landmarks = guide.landmarks(city)
        show_records(landmarks, ("id", "name", "photos", "position", "link"), as_json=as_json, if_none="No landmarks.")


def add(
    landmark: LandmarkId,
    city: CityName,
    name: Name = None,
    description: Description = None,
    link: Link = None,
    at: Where = None,
) -> None:
    """Add a landmark. `photo add` gives it photos."""
    with library() as guide:
        added = guide.add_landmark(landmark, city=city, name=name, description=description, link=link, position=at)
    say(f"Added {added.id}.")


def edit(
    landmark: LandmarkId,
    city: CityName,
    name: Name = None,
    description: Description = None,
    link: Link = None,
    at: Where = None,
    no_position: Annotated[bool, Option("--no-position", help="Take the position from its photos again.")] = False,
) -> None:
    """Change what travellers are told about a landmark."""
    refuse_both(at=at, no_position=no_position)
    if (name, description, link, at) == (None,) * 4 and not no_position:
        raise BadParameter("say what to change")
    url, position = ... if link is None else link, None if no_position else at or ...
    with library() as guide:
        edited = guide.edit_landmark(
            landmark, city=city, name=name, description=description, link=url, position=position
        )
    say(f"Changed {edited.id}.")


def delete(landmark: LandmarkId, city: CityName) -> None:
    """Delete a landmark with its photos."""
    with library() as guide:
        doomed = guide.landmark(landmark, city=city)
        guide.delete_landmark(landmark, city=city)
    say(f"Deleted {doomed.id} and its {counted(doomed.photos, 'photo')}.")
