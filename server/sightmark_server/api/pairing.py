"""The link that gives the phone app this server's address, key and certificate."""

import hashlib
import re
import ssl
from pathlib import Path
from urllib.parse import urlencode

from sightmark.errors import InputError
from sightmark_server.api.addresses import Whereabouts, loopback_warning, qr_code, server_address
from sightmark_server.api.schemas import Pairing


def certificate_pin(certificate: Path) -> str:
    """The SHA-256 of the first certificate in a PEM file, which is the server's own."""
    found = re.search(f"{ssl.PEM_HEADER}.+?{ssl.PEM_FOOTER}", certificate.read_text("latin-1"), re.DOTALL)
    if found is None:
        raise InputError(f"{certificate} holds no PEM certificate")
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(found[0])).hexdigest()


def pairing_for(typed: str, *, key: str | None, pin: str | None, whereabouts: Whereabouts | None = None) -> Pairing:
    address = server_address(typed)
    server = str(address).rstrip("/")
    encrypted = address.scheme == "https"
    parts = {"server": server, "key": key, "pin": pin if encrypted else None}
    link = "sightmark://pair?" + urlencode({name: value for name, value in parts.items() if value})

    warnings = [doubt] if whereabouts and (doubt := whereabouts.doubt(address)) else []
    if unreachable := loopback_warning(address):
        warnings.append(unreachable)
    elif not encrypted:
        warnings.append(
            "Plain HTTP is not encrypted, so the app will ask before it connects. "
            "Start the server with --certificate and --private-key to use HTTPS."
        )
    if pin and not encrypted:
        warnings.append("This server speaks HTTPS, so its address must start with https://.")
    return Pairing(server=server, link=link, qr=qr_code(link).png_data_uri(scale=8), warnings=warnings)
