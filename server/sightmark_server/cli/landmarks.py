"""`sightmark landmark`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sightmark.geo import Position
from sightmark_server.cli.cities import Name
from sightmark_server.cli.local import open_service, show_records
from sightmark_server.cli.options import AsJson, CityName, at_option, refuse_both
from sightmark_server.cli.output import counted, say

if TYPE_CHECKING:
    from sightmark_server.records import LandmarkFields

LandmarkId = Annotated[str, Argument(metavar="LANDMARK", help="The landmark's id: the name of its folder.")]
Description = Annotated[str | None, Option(metavar="TEXT", help="What travellers read about it.")]
Link = Annotated[str | None, Option(metavar="URL", help='Where they can read more; "" for nowhere.')]
Where = Annotated[Position | None, at_option("Where it stands. Without this, its photos' positions tell.")]


def list_all(city: CityName, as_json: AsJson = False) -> None:
    """List a city's landmarks."""
    from sightmark_server.importing.listing import landmarks_of

    with open_service() as service:
        landmarks = landmarks_of(service, city)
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
    with open_service() as service:
        say(f"Added {service.landmarks.add(city, landmark, **_fields(name, description, link, at)).id}.")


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
    fields = _fields(name, description, link, at)
    if no_position:
        fields["position"] = None
    if not fields:
        raise BadParameter("say what to change")
    with open_service() as service:
        say(f"Changed {service.landmarks.edit(city, landmark, **fields).id}.")


def delete(landmark: LandmarkId, city: CityName) -> None:
    """Delete a landmark with its photos."""
    with open_service() as service:
        doomed = service.landmarks.get(city, landmark)
        service.landmarks.delete(city, landmark)
    say(f"Deleted {doomed.id} and its {counted(doomed.photos, 'photo')}.")


def _fields(name: str | None, description: str | None, link: str | None, at: Position | None) -> "LandmarkFields":
    fields: LandmarkFields = {}
    if name is not None:
        fields["name"] = name
    if description is not None:
        fields["description"] = description
    if link is not None:
        fields["link"] = link or None
    if at is not None:
        fields["position"] = at
    return fields
