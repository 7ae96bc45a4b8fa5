"""This server's address as it is handed to phones, in a pairing link or on a poster."""

import ipaddress
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import segno
from pydantic import HttpUrl, ValidationError

from sightmark.errors import InputError
from sightmark_server.api.browsers import Hosts

IP: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address
_UNLESS_FORWARDED = "so this address is dead unless a proxy or a forwarded port leads here."


@dataclass(frozen=True)
class Whereabouts:
    """What a server knows of where it answers. It sends nothing to an address to find out more."""

    known: tuple[HttpUrl, ...]  # its public URL, and where the operator is reaching it
    hosts: Hosts
    listening: str  # the address that it is bound to
    port: int
    encrypted: bool

    def doubt(self, address: HttpUrl) -> str | None:
        """Why it may not answer there, but for what `loopback_warning` says."""
        host = (address.host or "").strip("[]")
        if loopback_warning(address) or any(str(address).rstrip("/") == str(known).rstrip("/") for known in self.known):
            return None
        if not self.hosts.admit(host):
            return f"This server refuses the name {host}. Start it with SIGHTMARK_PUBLIC_URL set to this address."
        if same_host := [known for known in self.known if known.host == address.host]:
            return f"This server answers at {same_host[0]}, {_UNLESS_FORWARDED}"
        if self.hosts.include(host):
            return None
        return self._doubt_of_direct(address, host)

    def _doubt_of_direct(self, address: HttpUrl, host: str) -> str | None:
        scheme, ip, listening = "https" if self.encrypted else "http", _ip(host), ipaddress.ip_address(self.listening)
        if listening.is_loopback:
            return f"This server was started without --host 0.0.0.0, {_UNLESS_FORWARDED}"
        if (address.scheme, address.port, address.path) != (scheme, self.port, "/"):
            return f"This server answers at {scheme}://ADDRESS:{self.port} with no path, {_UNLESS_FORWARDED}"
        if ip is None:
            return f"This server cannot tell whether the name {host} leads to it. Try {address}health on a phone."
        if not (ip == listening or (_covers(listening, ip) and _is_local(ip))):
            return f"This server does not listen at {host}, {_UNLESS_FORWARDED}"
        return None


def server_address(typed: str) -> HttpUrl:
    with suppress(ValidationError):
        address = HttpUrl(typed)
        if not (address.username or address.password or address.query or address.fragment):
            return address
    raise InputError("write the server's address as https://HOST:PORT")


def loopback_warning(address: HttpUrl) -> str | None:
    ip = _ip(address.host or "")
    if not (address.host == "localhost" or (ip and (ip.is_loopback or ip.is_unspecified))):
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


def _ip(host: str) -> IP | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]"))
    return None


def _covers(listening: IP, ip: IP) -> bool:
    """0.0.0.0 stands for every IPv4 address, and :: for those of both versions."""
    return listening.is_unspecified and ip.version <= listening.version


def _is_local(ip: IP) -> bool:
    """Only an address of this machine can be bound."""
    with suppress(OSError), socket.socket(socket.AF_INET if ip.version == 4 else socket.AF_INET6) as unused:
        unused.bind((str(ip), 0))
        return True
    return False
