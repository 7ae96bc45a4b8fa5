"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark.signature.limits import MAX_BYTES, MIN_BYTES

DEFAULT_PORT = 8000
DEFAULT_SERVER = f"http://127.0.0.1:{DEFAULT_PORT}"


def _position(text: str) -> Position:
    try:
        return Position.parse(text)
    except InputError as error:
        raise BadParameter(str(error)) from None


def at_option(help: str) -> object:
    return Option("--at", parser=_position, metavar="LAT,LON", help=help)


def refuse_both(**given: object) -> None:
    """For options that exclude each other."""
    names = [f"--{name.replace('_', '-')}" for name, value in given.items() if value is not None and value is not False]
    if len(names) > 1:
        raise BadParameter(f"give {' or '.join(names)}, not both")


CityName = Annotated[str, Option("--city", metavar="NAME", help="The city.")]
Centre = Annotated[Position | None, at_option("The city's centre. Without one, its landmarks' positions give it.")]
AsJson = Annotated[bool, Option("--json", help="Print one line of JSON for each.")]
Reading = Annotated[str | None, Option(metavar="CODE", help="Give names in this language, such as nl or pt-BR.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
Workers = Annotated[
    int | None, Option(min=1, max=4096, metavar="N", help="Photos to work on at once. By default, one a core.")
]
Certificate = Annotated[
    Path | None, Option(exists=True, dir_okay=False, metavar="FILE", help="The server's HTTPS certificate (PEM).")
]

Server = Annotated[
    str, Option(envvar="SIGHTMARK_SERVER", metavar="URL", help="The server's address, or its pairing link.")
]
Key = Annotated[
    str | None, Option(envvar="SIGHTMARK_KEY", metavar="TEXT", help="The search key, if the server wants one.")
]
SearchCity = Annotated[str | None, Option("--city", metavar="NAME", help="The city to search.")]
SearchAt = Annotated[Position | None, at_option("Search the cities at this position. By default, the photo's own.")]
NoPosition = Annotated[bool, Option("--no-position", help="Do not use the positions in the photos.")]
Budget = Annotated[
    int, Option("--bytes", min=MIN_BYTES, max=MAX_BYTES, metavar="N", help="The most bytes to send for one photo.")
]
SiftOnly = Annotated[bool, Option("--sift-only", help="Neither fetch nor use the server's learned model.")]
AllowHttp = Annotated[bool, Option("--allow-http", help="Allow plain HTTP to another machine.")]
CaFile = Annotated[
    Path | None, Option(exists=True, dir_okay=False, metavar="FILE", help="Trust this certificate authority (PEM).")
]
