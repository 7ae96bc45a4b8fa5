"""The way from a command to this machine's data, whether or not a server is running on it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sightmark.geo import Position
from sightmark_server.cli.output import say, say_json, table, warn

if TYPE_CHECKING:
    from sightmark_server import Sightmark
    from sightmark_server.records import City, Landmark


def library() -> "Sightmark":
    from sightmark_server import Sightmark

    return Sightmark()


def show_records(records: Sequence[Any], columns: Sequence[str], *, as_json: bool, if_none: str) -> None:
    """Dataclasses as lines of JSON, or some of their fields as a table."""
    if as_json:
        for record in records:
            say_json(asdict(record))
    elif rows := [[cell(getattr(record, column)) for column in columns] for record in records]:
        table([column.replace("_", " ") for column in columns], rows)
    else:
        say(if_none)


def titled(record: "City | Landmark") -> str:
    """Its name, and its id where that is another."""
    return record.name if record.name == record.id else f"{record.name} ({record.id})"


def warn_of_namesakes(record: "City | Landmark", among: "Iterable[City | Landmark]") -> None:
    for other in among:
        if other.id != record.id and other.name.casefold() == record.name.casefold():
            warn(f"{titled(other)} has that name too; if the two are one place, keep only one, or they will compete")


def cell(value: object) -> object:
    if isinstance(value, Position):
        return f"{value.lat:.5f},{value.lon:.5f}"
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return round(value, 1) if isinstance(value, float) else value
