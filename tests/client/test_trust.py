import pytest

from sightmark_client import CertificateError, UnauthorizedError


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
