import hashlib
import ssl

import httpx
import pytest
import trustme

from sightmark.errors import InputError
from sightmark_client import CertificateError, Client
from sightmark_server.api.serving import serve
from sightmark_server.settings import Settings
from sightmark_server.store.files.keys import OWNER_KEY
from tests.api.talking import connect, refusal


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def pems(authority, tmp_path):
    """A certificate for loopback followed by its issuer's, and its key."""
    issued = authority.issue_cert("127.0.0.1")
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    certificate.write_bytes(issued.cert_chain_pems[0].bytes() + authority.cert_pem.bytes())
    issued.private_key_pem.write_to_path(key)
    return certificate, key


def test_over_https_the_pairing_link_is_all_that_a_phone_needs(own_town, town, authority, pems):
    context = ssl.create_default_context()
    authority.configure_trust(context)
    own_town.settings["search_keys"] = "a-key"
    with own_town.serving("--certificate", pems[0], "--private-key", pems[1]) as server:
        with connect(server, server.token, verify=context) as operator:
            link = operator.get("/v1/pairing").json()["link"]
        presented = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", server.port)))
        assert link.endswith(f"&pin={hashlib.sha256(presented).hexdigest()}")

        [answer] = own_town.json("query", town.views["town_hall"], "--server", link)
        assert answer["match"]["landmark"] == "town_hall"
        with Client(server.url, key="a-key", retries=0) as unpaired, pytest.raises(CertificateError):
            unpaired.cities()
        with pytest.raises(httpx.TransportError):
            httpx.get(f"http://127.0.0.1:{server.port}/health", trust_env=False)


def test_a_certificate_that_cannot_be_used_is_named(authority, pems, tmp_path):
    certificate, key = pems
    authority.issue_cert("127.0.0.1").private_key_pem.write_to_path(other := tmp_path / "other.pem")
    for files, cause in (
        ((certificate, other), "other.pem holds no PEM private key"),
        ((certificate, None), "certificate.pem holds no PEM private key"),
        ((key, certificate), "key.pem holds no PEM certificate"),
        ((tmp_path / "absent.pem", key), "cannot read"),
    ):
        with pytest.raises(InputError, match=cause):
            serve(Settings(data=tmp_path), certificate=files[0], private_key=files[1])


def test_a_port_in_use_is_named(server, tmp_path):
    with pytest.raises(InputError, match=f"port {server.port}: .*in use"):
        serve(Settings(data=tmp_path), port=server.port)


def test_readiness_follows_the_storage(site, traveller):
    [marker] = site.installation.data.rglob(OWNER_KEY)
    own = marker.read_bytes()
    marker.write_bytes(b"another catalogue's")
    try:
        refusal(traveller.get("/ready"), 503, "unavailable")
        assert traveller.get("/health").status_code == 200
    finally:
        marker.write_bytes(own)
    assert traveller.get("/ready").status_code == 200


@pytest.mark.slow
def test_workers_share_the_token_the_log_and_the_metrics(own_town, signature):
    own_town.settings["workers"], own_town.forked = 2, False
    fresh = httpx.Limits(max_keepalive_connections=0)  # so that any worker may take each request
    with own_town.serving() as server, connect(server, server.token, limits=fresh) as operator:
        for _ in range(20):
            query = operator.post("/v1/cities/Demoville/search", content=signature).json()["query"]
            operator.post(f"/v1/cities/Demoville/queries/{query}/feedback", json={"right": True}).raise_for_status()
        assert 'sightmark_searches_total{outcome="named"} 20.0' in operator.get("/metrics").text
    assert server.process.returncode == 0
