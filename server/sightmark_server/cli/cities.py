"""`sightmark city`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sightmark.errors import FormatError
from sightmark.geo import Position
from sightmark.scheme_names import Measure, SchemeName
from sightmark_server.cli.local import open_service, show_records
from sightmark_server.cli.options import AsJson, Centre, Yes, refuse_both
from sightmark_server.cli.output import confirm, counted, progress, say

if TYPE_CHECKING:
    from sightmark.features.vocabulary import Vocabulary
    from sightmark_server.records import City, CityFields
    from sightmark_server.service import Service

CityId = Annotated[str, Argument(metavar="CITY", help="The city's id, as --city takes it.")]
Name = Annotated[str | None, Option(metavar="TEXT", help="The name that travellers see.")]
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
    from sightmark_server.importing.listing import every

    with open_service() as service:
        columns = ("id", "name", "landmarks", "photos", "centre", "radius_km", "scheme")
        advice = "No cities yet. `sightmark import DIR --city NAME` makes one."
        show_records(every(service.cities.page), columns, as_json=as_json, if_none=advice)


def add(city: CityId, name: Name = None, at: Centre = None) -> None:
    """Add an empty city."""
    with open_service() as service:
        say(f"Added {service.cities.add(city, **_fields(name, at)).id}.")


def edit(
    city: CityId,
    name: Name = None,
    at: Centre = None,
    no_position: Annotated[bool, Option("--no-position", help="Take the centre from the landmarks again.")] = False,
    scheme: SchemeOption = None,
    measure: MeasureOption = None,
    vocabulary: VocabularyFile = None,
) -> None:
    """Change a city's name, centre or scheme."""
    refuse_both(at=at, no_position=no_position)
    refuse_both(scheme=scheme, vocabulary=vocabulary)
    fields = _fields(name, at)
    if no_position:
        fields["centre"] = None
    if not (fields or scheme or measure or vocabulary):
        raise BadParameter("say what to change")
    chosen = load_vocabulary(vocabulary) if vocabulary else None
    with open_service() as service:
        edited = service.cities.edit(city, **fields)
        if chosen:
            with progress("Indexing") as advance:
                edited = service.schemes.use_vocabulary(city, chosen, measure=edited.measure, progress=advance)
        change_scheme(service, edited, scheme, measure)
    say(f"Changed {edited.id}.")


def delete(city: CityId, yes: Yes = False) -> None:
    """Delete a city with its landmarks, photos and log."""
    with open_service() as service:
        doomed = service.cities.get(city)
        holds = f"{counted(doomed.landmarks, 'landmark')} and {counted(doomed.photos, 'photo')}"
        confirm(f"Delete {doomed.id} with its {holds}?", yes=yes)
        service.cities.delete(city)
    say(f"Deleted {doomed.id}.")


def load_vocabulary(path: Path) -> "Vocabulary":
    from sightmark.features.vocabulary import Vocabulary

    try:
        return Vocabulary.from_bytes(path.read_bytes())
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error


def change_scheme(service: "Service", city: "City", scheme: SchemeName | None, measure: Measure | None) -> None:
    """Index the city anew, unless it is as wanted already."""
    scheme, measure = scheme or city.scheme, measure or city.measure
    if (scheme, measure) == (city.scheme, city.measure):
        return
    with progress("Indexing") as advance:
        if scheme == city.scheme:
            vocabulary = service.cities.vocabulary(city.id)
            service.schemes.use_vocabulary(city.id, vocabulary, measure=measure, progress=advance)
        else:
            service.schemes.choose(city.id, scheme, measure=measure, progress=advance)
    say(f"{city.name} is now indexed by the {scheme} scheme" + ("." if scheme == "keypoints" else f", with {measure}."))


def _fields(name: str | None, centre: Position | None) -> "CityFields":
    fields: CityFields = {}
    if name is not None:
        fields["name"] = name
    if centre is not None:
        fields["centre"] = centre
    return fields
