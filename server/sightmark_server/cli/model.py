"""`sightmark model`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sightmark_server.cli.local import library
from sightmark_server.cli.output import progress, say


def install(
    source: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Read facebook/dinov2-small from this folder instead of downloading it."),
    ] = None,
) -> None:
    """Add a learned code to every photo, which names many more.

    A running server keeps answering meanwhile. Run it again to go on after an interruption.
    """
    with library() as guide, progress("Installing the model") as advance:
        installed = guide.install_model(source, progress=advance)
    say(f"The model is installed. Clients fetch it once: {installed.bytes / 1e6:.1f} MB.")


def remove() -> None:
    """Go back to SIFT words alone."""
    with library() as guide, progress("Removing the model"):
        removed = guide.remove_model()
    say("Removed the model." if removed else "No model is installed.")
