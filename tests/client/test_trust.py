import hashlib
import ssl

import pytest
import trustme

from sightmark_client import CertificateError, UnauthorizedError


@pytest.fixture(scope="module")
def secured(imported_town, tmp_path_factory):
    """A server with a key and a self-made certificate; that certificate's authority; and its fingerprint."""
    home, authority = tmp_path_factory.mktemp("secured"), trustme.CA()
    leaf = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(home / "authority.pem")
    leaf.cert_chain_pems[0].write_to_path(home / "certificate.pem")
    leaf.private_key_pem.write_to_path(home / "key.pem")
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(leaf.cert_chain_pems[0].bytes().decode())).hexdigest()
    installation = imported_town.copy(home, search_keys="sesame")
    with installation.serving("--certificate", home / "certificate.pem", "--private-key", home / "key.pem") as server:
        yield server.url, home / "authority.pem", fingerprint


def test_a_self_made_certificate_needs_its_authority_or_its_fingerprint(secured, connect, town, view):
    url, authority, fingerprint = secured
    for untrusted in ({}, {"fingerprint": "0" * 64}):
        with pytest.raises(CertificateError, match="cannot be trusted"):
            connect(url, key="sesame", **untrusted).cities()
    renewed = {"verify": authority, "fingerprint": "0" * 64}
    for trusted in ({"verify": authority}, {"fingerprint": fingerprint}, renewed):
        client = connect(url, key="sesame", **trusted)
        assert client.search(view[1], client.arrive(town.city)).match.landmark == view[0]


@pytest.mark.parametrize("key", [None, "wrong"])
def test_a_missing_or_wrong_key_is_named(secured, connect, town, key):
    url, authority, _ = secured
    with pytest.raises(UnauthorizedError, match="key"):
        connect(url, key=key, verify=authority).arrive(town.city)
