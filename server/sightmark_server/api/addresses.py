"""This server's address as it is handed to phones, in a pairing link or on a poster."""

import ipaddress
from contextlib import suppress

import segno
from pydantic import HttpUrl, ValidationError

from sightmark.errors import InputError


def server_address(typed: str) -> HttpUrl:
    with suppress(ValidationError):
        address = HttpUrl(typed)
        if not (address.username or address.password or address.query or address.fragment):
            return address
    raise InputError("write the server's address as https://HOST:PORT")


def loopback_warning(address: HttpUrl) -> str | None:
    if not _is_this_machine(address.host or ""):
        return None
    return (
        "On a phone, this address means the phone itself. Start the server with --host 0.0.0.0, "
        "and give this machine's address on the network."
    )


def qr_code(link: str, *, error: str | None = None) -> segno.QRCode:
    try:
        return segno.make_qr(link, error=error)
    except segno.DataOverflowError:
        raise InputError("the address and key are too long for a QR code") from None


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
