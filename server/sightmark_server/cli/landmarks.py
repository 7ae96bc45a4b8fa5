"""`sightmark landmark`."""

from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from sightmark.geo import Position
from sightmark_server.cli.cities import Name
from sightmark_server.cli.local import library, show_records, titled, warn_of_namesakes
from sightmark_server.cli.options import AsJson, CityName, Reading, at_option, refuse_both
from sightmark_server.cli.output import counted, progress, say

LandmarkId = Annotated[str, Argument(metavar="LANDMARK", help="The landmark's id: the name of its folder.")]
Description = Annotated[str | None, Option(metavar="TEXT", help="What travellers read about it.")]
Link = Annotated[str | None, Option(metavar="URL", help='Where they can read more; "" for nowhere.')]
Where = Annotated[Position | None, at_option("Where it stands. Without this, its photos' positions tell.")]
Translating = Annotated[
    str | None,
    Option(metavar="CODE", help='--name and --description are translations into this language; "" removes one.'),
]


def list_all(city: CityName, language: Reading = None, as_json: AsJson = False) -> None:
    """List a city's landmarks."""
    with library() as guide:
        landmarks = guide.landmarks(city, language=language or "")
        columns = "id", "name", "photos", "position", "link", "cover"
        show_records(landmarks, columns, as_json=as_json, if_none="No landmarks.")


def add(
    landmark: LandmarkId,
    city: CityName,
    name: Name = None,
    description: Description = None,
    link: Link = None,
    at: Where = None,
    language: Translating = None,
) -> None:
    """Add a landmark. `photo add` gives it photos."""
    with library() as guide:
        added = guide.add_landmark(landmark, city=city, link=link, position=at, **_texts(name, description, language))
        warn_of_namesakes(added, guide.landmarks(city))
    say(f"Added {titled(added)}.")


def edit(
    landmark: Annotated[str, Argument(metavar="LANDMARK", help="The landmark's name or id.")],
    city: CityName,
    name: Name = None,
    description: Description = None,
    link: Link = None,
    at: Where = None,
    no_position: Annotated[bool, Option("--no-position", help="Take the position from its photos again.")] = False,
    language: Translating = None,
    cover: Annotated[str | None, Option(metavar="ID", help='The photo to show it by; "" for its first.')] = None,
) -> None:
    """Change what travellers are told about a landmark."""
    refuse_both(at=at, no_position=no_position)
    if (name, description, link, at, cover) == (None,) * 5 and not no_position:
        raise BadParameter("say what to change")
    url, position = ... if link is None else link, None if no_position else at or ...
    with library() as guide:
        edited = guide.edit_landmark(
            landmark,
            city=city,
            link=url,
            position=position,
            cover=... if cover is None else cover,
            **_texts(name, description, language),
        )
        if name is not None:
            warn_of_namesakes(edited, guide.landmarks(city))
    say(f"Changed {titled(edited)}.")


def delete(landmark: LandmarkId, city: CityName) -> None:
    """Delete a landmark with its photos."""
    with library() as guide, progress("Deleting"):
        doomed = guide.landmark(landmark, city=city)
        guide.delete_landmark(landmark, city=city)
    say(f"Deleted {titled(doomed)} and its {counted(doomed.photos, 'photo')}.")


def _texts(name: str | None, description: str | None, language: str | None) -> dict[str, Any]:
    if language is None:
        return {"name": name, "description": description}
    if name is None and description is None:
        raise BadParameter("--language needs --name or --description")
    return {key: {language: text} for key, text in (("names", name), ("descriptions", description)) if text is not None}
