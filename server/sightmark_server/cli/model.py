"""`sightmark model`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sightmark_server.cli.local import open_service
from sightmark_server.cli.output import progress, progress_on_demand, say


def install(
    source: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Read facebook/dinov2-small from this folder instead of downloading it."),
    ] = None,
) -> None:
    """Add a learned code to every photo, which names many more.

    A running server keeps answering meanwhile. Run it again to go on after an interruption.
    """
    from tempfile import TemporaryDirectory

    from sightmark_server.model.install import prepare_model

    with open_service() as service:
        with progress_on_demand("Describing stored photos") as advance:
            installed = None if source else service.models.resume(progress=advance)
        if installed is None:
            with TemporaryDirectory(prefix="sightmark-model-") as scratch:
                prepared = Path(scratch) / "model"
                with progress("Preparing the model") as advance:
                    prepare_model(prepared, source=source, progress=advance)
                with progress("Describing stored photos") as advance:
                    installed = service.models.install(prepared, progress=advance)
    say(f"The model is installed. Clients fetch it once: {installed.bytes / 1e6:.1f} MB.")


def remove() -> None:
    """Go back to SIFT words alone."""
    with open_service() as service:
        say("Removed the model." if service.models.remove() else "No model is installed.")
