"""`sightmark boost`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sightmark.errors import InputError
from sightmark_server.cli.importing import show_skipped
from sightmark_server.cli.local import open_service
from sightmark_server.cli.options import CityName
from sightmark_server.cli.output import counted, progress, say

if TYPE_CHECKING:
    from sightmark.photos import Photo
    from sightmark_server.importing.folders.scan import Scan
    from sightmark_server.records import Progress
    from sightmark_server.service import Service


def boost(
    city: CityName,
    log: Annotated[
        Path | None, Option(metavar="DIR", help="Past queries, in a folder for each right answer: DIR/LANDMARK/*.")
    ] = None,
) -> None:
    """Learn which words a city's travellers should send.

    It learns from the reference photos, the server's query log and --log. The new word list is published only if it
    does no worse than the old one on photos that were held back.
    """
    from sightmark_server.importing.folders.scan import Scan

    with open_service() as service:
        name = service.cities.get(city).name
        scan = _scan_log(service, city, log) if log else Scan()
        with progress("Boosting") as advance:
            report = service.boosting.run(city, _examples(scan, advance))
    verdict = "Published a new word list" if report.published else "Kept the word list"
    say(f"{verdict} for {name}, of {counted(report.words, 'word')}.")
    if report.held_back:
        scores = f"{report.score_before:.3f} with the old list, {report.score_after:.3f} with the new"
        say(f"Score on {counted(report.held_back, 'held-back photo')}: {scores}.")
    if report.examples or report.logged:
        logged = counted(report.logged, "logged query", "logged queries")
        say(f"Learned from {counted(report.examples, 'example')} and {logged}.")
    show_skipped(sorted(scan.skipped))


def _scan_log(service: "Service", city: str, folder: Path) -> "Scan":
    from sightmark_server.importing.folders.scan import Skipped, scan_landmarks
    from sightmark_server.importing.listing import landmarks_by_folder

    scan, known = scan_landmarks(folder), landmarks_by_folder(service, city)
    unknown = {str(source.landmark) for source in scan.files} - known.keys()
    scan.skipped += (Skipped(landmark, "the city has no such landmark") for landmark in unknown)
    scan.files = [each._replace(landmark=known[each.landmark]) for each in scan.files if each.landmark in known]
    if not scan.files:
        raise InputError(f"{folder} holds no photos in folders that are named after the city's landmarks")
    return scan


def _examples(scan: "Scan", advance: "Progress") -> "Iterator[tuple[str, Photo]]":
    from sightmark_server.importing.folders.scan import read_photos

    return ((str(source.landmark), photo) for source, photo in read_photos(scan, advance))
