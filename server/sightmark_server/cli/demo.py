"""`sightmark demo`: the whole path, from drawn photos to answers from a real server."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sightmark.errors import SightmarkError
from sightmark_server.cli.app import prepare_app
from sightmark_server.cli.local import library
from sightmark_server.cli.output import counted, progress, say, table
from sightmark_server.cli.query import verdict

if TYPE_CHECKING:
    from sightmark_server.demo.town import Town


def demo(
    app: Annotated[bool, Option("--app", help="Then open the traveller's app on the town.")] = False,
    serve: Annotated[bool, Option("--serve", help="Then go on serving the town and its guide, until Ctrl+C.")] = False,
) -> None:
    """See it work, on a town that is drawn for the purpose.

    Nothing is downloaded. It all happens in a temporary folder, away from your own data.
    """
    if app:
        prepare_app()
    from tempfile import TemporaryDirectory

    from sightmark_server.demo.server_process import running_server

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that the server is stopped too
    with TemporaryDirectory(prefix="sightmark-demo-") as scratch, ExitStack() as stack:
        home = Path(scratch)
        _leave_own_settings(home)
        town = _build_town(home)
        say("Starting a server.")
        with progress("Starting"):
            server = stack.enter_context(running_server(os.environ, home / "server.log"))
        say(f"The visitors' guide is at {server.url}/guide/{town.city}")
        say(f"Asking {server.url} about views that it has never seen.")
        say()
        _ask(server.url, town)
        if app:
            from sightmark_client.app.main import run

            run(server=server.url, samples=town.samples, home=home / "app")
        say()
        if serve:
            say(f"Open the guide, and try it with the photos in {town.samples}. Ctrl+C stops the server.")
            with suppress(KeyboardInterrupt):
                server.process.wait()
        else:
            say("To try the guide in a browser, keep the server running: sightmark demo --serve")
    say("Now with your own photos, in a folder for each landmark:")
    say("  sightmark import DIR --city NAME")
    say("  sightmark serve")
    say("  sightmark query PHOTO --city NAME")


def _leave_own_settings(home: Path) -> None:
    """Not only the folders: a database or a bucket in the environment is the user's real data too."""
    for name in [name for name in os.environ if name.upper().startswith("SIGHTMARK_") and name != "SIGHTMARK_DEBUG"]:
        del os.environ[name]
    os.environ.update(SIGHTMARK_DATA=str(home / "data"), SIGHTMARK_CACHE=str(home / "cache"))


def _build_town(home: Path) -> "Town":
    from sightmark_server.demo.town import draw_town

    town = draw_town(home / "town")
    say(f"Drew {town.city}, a town of {len(town.landmarks)} synthetic landmarks.")
    with progress("Importing (a first run also compiles the search)") as advance, library() as guide:
        report = guide.import_folder(town.references, town.city, language="en", progress=advance)
    say(f"Imported {counted(report.added, 'photo')} of them.")
    return town


def _ask(url: str, town: "Town") -> None:
    from sightmark_client import Client

    questions: list[tuple[Path, str, str | None]] = [(town.views[b.id], b.name, b.id) for b in town.landmarks]
    questions.append((town.unknown, "a building not imported", None))
    rows, wrong = [], 0
    with Client(url) as client:
        arrival = client.arrive(at=town.centre)
        for path, shows, landmark in questions:
            start = time.perf_counter()
            answer = client.search(path, arrival)
            took = f"{(time.perf_counter() - start) * 1000:.0f} ms"
            wrong += (answer.match and answer.match.landmark) != landmark
            rows.append((shows, verdict(answer), f"{path.stat().st_size:,} bytes", f"{answer.bytes} bytes", took))
    table(("photo of", "answer", "photo", "sent", "time"), rows)
    if wrong:
        raise SightmarkError(f"the demo got {counted(wrong, 'answer')} wrong")
