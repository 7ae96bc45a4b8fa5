"""`sightmark misses`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sightmark_server.cli.local import cell, library
from sightmark_server.cli.options import CityName
from sightmark_server.cli.output import counted, progress, say, say_json, table

if TYPE_CHECKING:
    from sightmark_server.records import MissGroup


def misses(
    city: CityName,
    days: Annotated[int | None, Option(min=1, max=36_500, metavar="N", help="Only the last so many days.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print it as one line of JSON.")] = False,
) -> None:
    """Show what visitors asked for, and what they could not find."""
    with library() as guide, progress("Comparing the misses"):
        report, groups, offers = guide.misses(city, days=days), guide.miss_groups(city, days=days), guide.offers(city)
    if as_json:
        say_json(asdict(report) | {"groups": [asdict(group) for group in groups], "offers": len(offers)})
        return
    say(f"{counted(report.queries, 'query', 'queries')}: {report.missed:,} missed, {report.wrong:,} marked wrong.")
    _section(["asked for most", "times"], [(each.name, each.asked) for each in report.most_asked])
    _section(
        ["misses alike", "wrongly named", "last", "near", "best guess", "visitors say", "now named"],
        list(map(_row, groups)),
    )
    _section(
        ["needs more photos", "photos", "reported", "nearly named"],
        [(each.name, each.photos, each.reported, each.nearly) for each in report.need_photos],
    )
    _section(
        ["confused", "with", "corrected", "undecided"],
        [(*(named.name for named in each.landmarks), each.corrected, each.undecided) for each in report.confused],
    )
    if offers:
        say()
        say(f"Waiting for you: {counted(len(offers), 'offered photo')}. See `sightmark offer list`.")


def _row(group: "MissGroup") -> tuple[object, ...]:
    guess = group.guess and f"{group.guess.name} ({group.guess_confidence:.0%})"
    near = group.position and f"{group.position.lat},{group.position.lon}"
    said, now = group.said and f"{group.said.name} ({group.said_by})", group.now_named and group.now_named.name
    wrong = f"{group.mistaken_for.name} ({group.wrong})" if group.mistaken_for else group.wrong or None
    return group.missed + group.wrong, wrong, cell(group.last), near, guess, said, now


def _section(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say()
        table(headers, rows)
