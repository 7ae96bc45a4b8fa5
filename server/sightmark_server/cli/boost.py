"""`sightmark boost`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sightmark_server.cli.importing import show_skipped
from sightmark_server.cli.local import library
from sightmark_server.cli.options import CityName
from sightmark_server.cli.output import counted, progress, say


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
    with library() as guide, progress("Boosting") as advance:
        name, report = guide.city(city).name, guide.boost(city, log=log, progress=advance)
    verdict = "Published a new word list" if report.published else "Kept the word list"
    say(f"{verdict} for {name}, of {counted(report.words, 'word')}.")
    if report.held_back:
        scores = f"{report.score_before:.3f} with the old list, {report.score_after:.3f} with the new"
        say(f"Score on {counted(report.held_back, 'held-back photo')}: {scores}.")
    if report.examples or report.logged:
        logged = counted(report.logged, "logged query", "logged queries")
        say(f"Learned from {counted(report.examples, 'example')} and {logged}.")
    show_skipped(report.skipped)
