"""`sightmark app`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from sightmark.errors import SightmarkError
from sightmark_server.cli.options import Key


def app(
    server: Annotated[
        str | None,
        Option(envvar="SIGHTMARK_SERVER", metavar="URL", help="An address or pairing link. By default, the app asks."),
    ] = None,
    key: Key = None,
) -> None:
    """Open the traveller's app in a window."""
    prepare_app()
    from sightmark_client.app.main import run

    run(server=server, key=key)


def prepare_app() -> None:
    if find_spec("kivy") is None:
        raise SightmarkError(
            'the app needs Kivy: in the project\'s folder, `uv sync --extra app` or `pip install ".[app]"`'
        )
