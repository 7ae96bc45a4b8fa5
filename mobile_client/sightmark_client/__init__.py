"""The Python client: arrive in a city, sign a photo, search. The Kivy app is in `sightmark_client.app`."""

from sightmark.answer import Answer, Match, Reference
from sightmark_client.address import Pairing
from sightmark_client.arrivals import Arrival
from sightmark_client.client import Client
from sightmark_client.errors import (
    AddressError,
    BusyError,
    CertificateError,
    DownloadError,
    PlainHttpError,
    ServerError,
    UnauthorizedError,
    UnavailableError,
    UnexpectedReplyError,
    UnreachableError,
)
from sightmark_client.packs.pack import Pack
from sightmark_client.records import City, Landmark, ModelOffer, PackOffer

__all__ = [
    "AddressError",
    "Answer",
    "Arrival",
    "BusyError",
    "CertificateError",
    "City",
    "Client",
    "DownloadError",
    "Landmark",
    "Match",
    "ModelOffer",
    "Pack",
    "PackOffer",
    "Pairing",
    "PlainHttpError",
    "Reference",
    "ServerError",
    "UnauthorizedError",
    "UnavailableError",
    "UnexpectedReplyError",
    "UnreachableError",
]
