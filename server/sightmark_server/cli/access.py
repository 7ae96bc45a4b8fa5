"""`sightmark token`, `key` and `pair`: who may change the data, and who may search it."""

import secrets
import sys
from typing import Annotated

from typer import Argument, Option

from sightmark_server.cli.options import Certificate
from sightmark_server.cli.output import say, warn


def token() -> None:
    """Print the operator's token, for the console and the API."""
    from sightmark_server.settings import load_settings
    from sightmark_server.store.access import Access

    say(Access(load_settings()).token)


def key() -> None:
    """Make a search key, to list in SIGHTMARK_SEARCH_KEYS.

    With that setting, the server answers only those who send one of its keys.
    """
    say(secrets.token_hex(16))


def pair(
    url: Annotated[str, Argument(metavar="URL", help="The server's address as a phone reaches it.")],
    key: Annotated[
        str | None, Option(metavar="TEXT", help="The search key to hand out. By default, the first that is set.")
    ] = None,
    certificate: Certificate = None,
) -> None:
    """Print the app's pairing link and its QR code."""
    import segno

    from sightmark_server.api.pairing import certificate_pin, pairing_for
    from sightmark_server.settings import load_settings

    if key is None and (keys := load_settings().search_keys):
        key = keys[0].get_secret_value()
    pairing = pairing_for(url, key=key, pin=certificate_pin(certificate) if certificate else None)
    if sys.stdout.isatty():
        segno.make_qr(pairing.link).terminal(compact=True)
    say(pairing.link)
    for warning in pairing.warnings:
        warn(warning)
