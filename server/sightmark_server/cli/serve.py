"""`sightmark serve`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from sightmark_server.cli.options import DEFAULT_PORT, Certificate
from sightmark_server.cli.output import progress


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port.")] = DEFAULT_PORT,
    certificate: Certificate = None,
    private_key: Annotated[
        Path | None, Option(exists=True, dir_okay=False, metavar="FILE", help="The certificate's private key (PEM).")
    ] = None,
) -> None:
    """Answer searches, and serve the visitors' guide and the console.

    With a certificate it speaks HTTPS. The other commands may change the data while it runs.
    """
    if private_key and not certificate:
        raise BadParameter("--private-key needs --certificate")
    from sightmark_server.api import serving
    from sightmark_server.settings import load_settings

    waiting = progress("Starting (a first run also compiles the search)")
    serving.serve(
        load_settings(), host=host, port=port, certificate=certificate, private_key=private_key, waiting=waiting
    )
