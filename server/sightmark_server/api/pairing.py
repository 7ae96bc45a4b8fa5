"""The link that gives the phone app this server's address, key and certificate."""

import hashlib
import ipaddress
import re
import ssl
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import segno
from pydantic import HttpUrl, ValidationError

from sightmark.errors import InputError
from sightmark_server.api.schemas import Pairing


def certificate_pin(certificate: Path) -> str:
    """The SHA-256 of the first certificate in a PEM file, which is the server's own."""
    found = re.search(f"{ssl.PEM_HEADER}.+?{ssl.PEM_FOOTER}", certificate.read_text("latin-1"), re.DOTALL)
    if found is None:
        raise InputError(f"{certificate} holds no PEM certificate")
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(found[0])).hexdigest()


def pairing_for(typed: str, *, key: str | None, pin: str | None) -> Pairing:
    address = _address(typed)
    server = str(address).rstrip("/")
    encrypted = address.scheme == "https"
    parts = {"server": server, "key": key, "pin": pin if encrypted else None}
    link = "sightmark://pair?" + urlencode({name: value for name, value in parts.items() if value})

    warnings = []
    if _is_this_machine(address.host or ""):
        warnings.append(
            "On a phone, this address means the phone itself. Start the server with --host 0.0.0.0, "
            "and give this machine's address on the network."
        )
    elif not encrypted:
        warnings.append(
            "Plain HTTP is not encrypted, so the app will ask before it connects. "
            "Start the server with --certificate and --private-key to use HTTPS."
        )
    if pin and not encrypted:
        warnings.append("This server speaks HTTPS, so its address must start with https://.")
    try:
        qr = segno.make_qr(link).png_data_uri(scale=8)
    except segno.DataOverflowError:
        raise InputError("the address and key are too long for a QR code") from None
    return Pairing(server=server, link=link, qr=qr, warnings=warnings)


def _address(typed: str) -> HttpUrl:
    with suppress(ValidationError):
        address = HttpUrl(typed)
        if not (address.username or address.password or address.query or address.fragment):
            return address
    raise InputError("write the server's address as https://HOST:PORT")


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
