"""Where a server knows that it does not answer. The addresses are those kept for documentation, and get no packet."""

import pytest
from pydantic import HttpUrl

from sightmark_server.api.addresses import Whereabouts
from sightmark_server.api.browsers import Hosts


@pytest.mark.parametrize(
    ("listening", "address", "doubt"),
    [
        ("192.0.2.1", "http://192.0.2.1:8000", None),
        ("127.0.0.1", "http://192.0.2.1:8000", "without --host 0.0.0.0"),
        ("192.0.2.1", "http://192.0.2.1:8001", "answers at http://ADDRESS:8000"),
        ("192.0.2.1", "https://192.0.2.1:8000", "answers at http://ADDRESS:8000"),
        ("192.0.2.1", "http://192.0.2.1:8000/guide", "with no path"),
        ("192.0.2.1", "http://192.0.2.9:8000", "does not listen at 192.0.2.9"),
        ("0.0.0.0", "http://203.0.113.9:8000", "does not listen at 203.0.113.9"),
        ("0.0.0.0", "http://[2001:db8::1]:8000", "does not listen at 2001:db8::1"),
        ("0.0.0.0", "http://laptop.local:8000", "cannot tell"),
        ("0.0.0.0", "http://example.com:8000", "refuses the name"),
        ("127.0.0.1", "https://example.org/tours/", None),
        ("127.0.0.1", "https://example.org", "answers at https://example.org/tours"),
        ("127.0.0.1", "https://example.net", None),
    ],
)
def test_an_address_is_doubted_unless_it_is_known_to_lead_here(listening, address, doubt):
    hosts = Hosts(["example.org", "example.net"])
    here = Whereabouts((HttpUrl("https://example.org/tours"),), hosts, listening, 8000, encrypted=False)
    found = here.doubt(HttpUrl(address))
    assert doubt in found if doubt else found is None
