import re
import stat
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.api.talking import connect, refusal

OPEN_CHANGES = {"search_by_signature", "search_by_photo", "explain_a_search", "give_feedback", "offer_a_photo"}
PRIVATE_READS = {"list_queries", "count_queries", "list_photos", "get_a_photo", "pairing_link", "check_the_token"}
PRIVATE_READS |= {"poster_of_a_city", "follow_a_boost", "list_offers", "get_an_offered_photo"}
PRIVATE_READS |= {"sum_up_misses", "group_misses"}


def operations(client):
    """Every operation of the API as (id, method, a path), so that a new route is tested too."""
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield operation["operationId"], method, re.sub("{.*?}", "1", path)


def test_exactly_the_changes_and_private_reads_need_the_token(http, traveller):
    for client in (http, traveller):
        for name, method, path in operations(client):
            private = name in PRIVATE_READS or (method != "get" and name not in OPEN_CHANGES)
            assert (client.request(method, path).status_code == 401) == private, name


@pytest.mark.parametrize("secret", [None, "first-ke", "first-key,second-key"])
def test_with_keys_set_only_the_health_checks_are_open(site, secret):
    with connect(site, secret) as stranger:
        for name, method, path in operations(stranger):
            response = stranger.request(method, path)
            if name in ("health", "readiness"):
                assert response.json() == {"status": "ok"}
            else:
                refusal(response, 401, "unauthorized")
                assert response.headers["www-authenticate"] == "Bearer"


def test_a_secret_that_is_not_ascii_is_merely_wrong(http):
    refusal(http.get("/v1/token", headers={"Authorization": "Bearer clé".encode()}), 401, "unauthorized")


def test_the_token_is_its_owners_alone(site):
    assert stat.S_IMODE((site.installation.data / "token").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("192.168.1.20:8000", 200),
        ("[fe80::1]:8000", 200),
        ("laptop.local", 200),
        ("Guide.Example.org.:443", 200),
        ("old.example.org", 200),
        ("rebound.example.org", 403),
        ("127.0.0.1.example.org", 403),
    ],
)
def test_a_foreign_host_name_is_refused(traveller, host, status):
    assert traveller.get("/v1/cities", headers={"Host": host}).status_code == status


def test_other_sites_can_link_to_the_console_and_do_nothing_else(http, server, signature):
    def search(**headers):
        return http.post("/v1/cities/Demoville/search", content=signature, headers=headers)

    assert search(Origin=server.url).status_code == 200
    for headers in ({"Origin": "http://localhost:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        refusal(search(**headers), 403, "forbidden")
    for destination, status in (("document", 200), ("iframe", 403), ("image", 403)):
        assert (
            http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}).status_code == status
        )


def test_the_pairing_link_holds_the_public_address_and_a_key(operator):
    pairing = operator.get("/v1/pairing").json()
    link = urlsplit(pairing["link"])
    assert (link.scheme, link.netloc, pairing["warnings"]) == ("sightmark", "pair", [])
    assert parse_qs(link.query) == {"server": ["https://guide.example.org/sightmark"], "key": ["first-key"]}


def test_an_address_that_a_phone_cannot_use_is_pointed_out(operator):
    def pairing(address):
        return operator.get("/v1/pairing", params={"server": address})

    assert "the phone itself" in pairing("http://localhost:8000").json()["warnings"][0]
    dead, plain = pairing("http://192.168.1.20:8000").json()["warnings"]
    assert "without --host 0.0.0.0" in dead
    assert "not encrypted" in plain
    assert (
        "answers at https://guide.example.org/sightmark" in pairing("https://guide.example.org").json()["warnings"][0]
    )
    assert pairing("https://old.example.org").json()["warnings"] == []
    assert "https://HOST:PORT" in refusal(pairing("192.168.1.20:8000"), 422, "bad_input")


def test_the_log_records_changes_and_no_secret_or_position(site, operator, traveller):
    traveller.get("/v1/word-list?lat=35.0123&lon=-40.0123").raise_for_status()
    traveller.get("/v1/word-list?lat=135.0123&lon=-40.0123")
    operator.patch("/v1/cities/Unheard%0Aof?lat=35.0123", json={"centre": "35.0123, -40.0123"})
    operator.get("/health")  # by which time the line is written
    log = site.log.read_text()
    assert "PATCH /v1/cities/Unheard%0Aof 404" in log
    for secret in (site.token, "second-key", ".0123"):
        assert secret not in log


def test_metrics_count_by_route_whatever_is_asked(traveller, signature):
    def count(series):
        found = re.search(f"^{re.escape(series)} (.+)$", traveller.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    watched = ['sightmark_requests_total{route="get_a_city",status="404"}', 'sightmark_searches_total{outcome="named"}']
    before = [count(series) for series in watched]
    traveller.get("/v1/cities/invented")
    traveller.get("/invented")
    traveller.post("/v1/cities/Demoville/search", content=signature)
    assert [count(series) - 1 for series in watched] == before
    assert "invented" not in traveller.get("/metrics").text
