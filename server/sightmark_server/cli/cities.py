"""`sightmark city`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sightmark.scheme_names import Measure, SchemeName
from sightmark_server.cli.local import library, show_records, titled, warn_of_namesakes
from sightmark_server.cli.options import AsJson, Centre, Yes, refuse_both
from sightmark_server.cli.output import confirm, counted, progress, say, warn

if TYPE_CHECKING:
    from sightmark_server import Sightmark

CityId = Annotated[str, Argument(metavar="CITY", help="The city's id, as --city takes it.")]
Name = Annotated[str | None, Option(metavar="TEXT", help="The name that travellers see.")]
DefaultLanguage = Annotated[
    str | None, Option(metavar="CODE", help="The language of the landmarks' default text, such as en or pt-BR.")
]
SchemeOption = Annotated[
    SchemeName | None,
    Option(help="Index the city by keypoints (the default), or by a region scheme of the HS-BoF paper."),
]
MeasureOption = Annotated[Measure | None, Option(help="How a region scheme compares photos.")]
VocabularyFile = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, metavar="FILE", help="Index the city with this file of `vocabulary train`."),
]


def list_all(as_json: AsJson = False) -> None:
    """List the cities."""
    with library() as guide:
        columns = ("id", "name", "landmarks", "photos", "centre", "radius_km", "scheme")
        advice = "No cities yet. `sightmark import DIR --city NAME` makes one."
        show_records(guide.cities(), columns, as_json=as_json, if_none=advice)


def add(city: CityId, name: Name = None, at: Centre = None, language: DefaultLanguage = None) -> None:
    """Add an empty city."""
    with library() as guide:
        added = guide.add_city(city, name=name, centre=at, language=language)
        warn_of_namesakes(added, guide.cities())
    say(f"Added {titled(added)}.")


def edit(
    city: CityId,
    name: Name = None,
    at: Centre = None,
    no_position: Annotated[bool, Option("--no-position", help="Take the centre from the landmarks again.")] = False,
    language: DefaultLanguage = None,
    offers: Annotated[bool, Option("--offers", help="Let visitors offer the photo of a miss.")] = False,
    no_offers: Annotated[bool, Option("--no-offers", help="Take no more such photos.")] = False,
    scheme: SchemeOption = None,
    measure: MeasureOption = None,
    vocabulary: VocabularyFile = None,
) -> None:
    """Change a city's name, centre, language or scheme, or let its visitors offer photos."""
    refuse_both(at=at, no_position=no_position)
    refuse_both(scheme=scheme, vocabulary=vocabulary)
    refuse_both(offers=offers, no_offers=no_offers)
    switches = at, no_position, offers, no_offers, scheme, measure, vocabulary
    if name is None and language is None and not any(switches):
        raise BadParameter("say what to change")
    with library() as guide:
        edited = guide.edit_city(
            city,
            name=name,
            centre=None if no_position else at or ...,
            language=... if language is None else language,
            takes_offers=offers if offers or no_offers else None,
        )
        index_city(guide, edited.id, scheme, measure, vocabulary)
        if name is not None:
            warn_of_namesakes(edited, guide.cities())
    for warning in edited.warnings:
        warn(warning)
    say(f"Changed {titled(edited)}.")


def delete(city: CityId, yes: Yes = False) -> None:
    """Delete a city with its landmarks, photos and log."""
    with library() as guide:
        doomed = guide.city(city)
        holds = f"{counted(doomed.landmarks, 'landmark')} and {counted(doomed.photos, 'photo')}"
        confirm(f"Delete {titled(doomed)} with its {holds}?", yes=yes)
        with progress("Deleting"):
            guide.delete_city(city if yes else doomed.id)  # a name will do once the user has seen whose it is
    say(f"Deleted {titled(doomed)}.")


def index_city(
    guide: "Sightmark", city: str, scheme: SchemeName | None, measure: Measure | None, vocabulary: Path | None = None
) -> None:
    with progress("Indexing") as advance:
        old = guide.city(city)
        new = guide.index_city(city, scheme=scheme, measure=measure, vocabulary=vocabulary, progress=advance)
    if (new.scheme, new.measure) != (old.scheme, old.measure):
        compared = "" if new.scheme == "keypoints" else f", with {new.measure}"
        say(f"{new.name} is now indexed by the {new.scheme} scheme{compared}.")
