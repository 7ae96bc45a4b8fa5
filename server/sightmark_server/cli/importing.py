"""`sightmark import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sightmark_server.cli.cities import DefaultLanguage, MeasureOption, SchemeOption, VocabularyFile, index_city
from sightmark_server.cli.local import library
from sightmark_server.cli.options import Centre, CityName, Workers, refuse_both
from sightmark_server.cli.output import counted, progress, say, warn

if TYPE_CHECKING:
    from sightmark_server.importing.folders.scan import Skipped
    from sightmark_server.importing.report import ImportReport
    from sightmark_server.records import City


def import_photos(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder for each landmark, and maybe landmarks.csv.")],
    city: CityName,
    at: Centre = None,
    language: DefaultLanguage = None,
    background: Annotated[bool, Option("--background", help="DIR holds photos that are never to be named.")] = False,
    scheme: SchemeOption = None,
    measure: MeasureOption = None,
    vocabulary: VocabularyFile = None,
    workers: Workers = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Extract on the running Ray cluster at this address.")
    ] = None,
) -> None:
    """Copy a folder of photos into a city.

    The folder is only read. Run it again to add what is new, or to go on after an interruption.
    """
    refuse_both(scheme=scheme, vocabulary=vocabulary)
    with library() as guide:
        with progress("Importing") as advance:
            report = guide.import_folder(
                folder,
                city,
                centre=at,
                language=language,
                background=background,
                vocabulary=vocabulary,
                workers=workers,
                ray=ray,
                progress=advance,
            )
        _show_report(report, guide.city(city))
        index_city(guide, city, scheme, measure)


def show_skipped(skipped: "list[Skipped]", heading: str = "Skipped") -> None:
    from sightmark_server.importing.report import by_cause

    if skipped:
        say(f"{heading} {len(skipped):,}:")
    for line in by_cause(skipped):
        say(f"  {line}")


def _show_report(report: "ImportReport", city: "City") -> None:
    present = f" ({report.present:,} already there)" if report.present else ""
    holds = f"{counted(city.photos, 'photo')} of {counted(city.landmarks, 'landmark')}"
    say(f"Added {counted(report.added, 'photo')}{present}. {city.name} now has {holds}.")
    if report.moved:
        say(f"Moved {counted(report.moved, 'photo')} to another landmark, as in the folders.")
    if report.positioned:
        say(f"Took a new position for {counted(report.positioned, 'photo')}.")
    show_skipped(report.skipped)
    for warning in report.warnings:
        warn(warning)
