import asyncio
import io
import struct
from contextlib import ExitStack
from select import select

import pytest
from PIL import Image
from starlette.exceptions import HTTPException

from sightmark_server.api import bodies, rate
from sightmark_server.api.rate import Buckets, client_of
from tests.api.talking import begin, connect, refusal, reply_on

KEY = "Authorization: Bearer first-key"
LIMITS = [
    ("/v1/cities/Demoville/search", "application/octet-stream", 16_384),
    ("/v1/cities/Demoville/queries/1/feedback", "application/json", 65_536),
    ("/v1/search", "image/jpeg", 1_000_000),
    ("/v1/search", "multipart/form-data; boundary=b", 1_000_000),
]


@pytest.mark.parametrize(("target", "kind", "limit"), LIMITS)
def test_a_declared_length_is_refused_before_the_body_is_sent(keyed_server, target, kind, limit):
    with begin(keyed_server, target, KEY, f"Content-Type: {kind}", f"Content-Length: {limit + 1}") as connection:
        assert f"{limit:,}" in refusal(reply_on(connection), 413, "too_large")


@pytest.mark.parametrize(("target", "kind", "limit"), LIMITS)
def test_a_chunked_body_is_refused_before_it_ends(keyed_server, target, kind, limit):
    chunk = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'.ljust(limit + 1)
    headers = (KEY, f"Content-Type: {kind}", "Transfer-Encoding: chunked")
    with begin(keyed_server, target, *headers, body=b"%x\r\n%s\r\n" % (len(chunk), chunk)) as connection:
        refusal(reply_on(connection), 413, "too_large")


def test_a_body_at_the_limit_is_read(traveller, town):
    padded = town.views["clock_tower"].read_bytes().ljust(1_000_000, b"\0")
    assert traveller.post("/v1/search", content=padded).json()["match"]["landmark"] == "clock_tower"


def test_a_body_that_stops_arriving_is_given_up(monkeypatch):
    async def read(scope, receive, send):
        await receive()

    monkeypatch.setattr(bodies, "PATIENCE_S", 0.01)
    silence = asyncio.Queue().get
    with pytest.raises(HTTPException, match="408"):
        asyncio.run(bodies.BodyLimit(read)({"type": "http", "headers": []}, silence, None))


def test_too_many_pixels_are_refused_from_the_header(traveller):
    file = io.BytesIO()
    Image.new("L", (24, 24)).save(file, "JPEG")
    huge = file.getvalue().replace(struct.pack(">HH", 24, 24), struct.pack(">HH", 60_000, 60_000), 1)
    assert "pixels" in refusal(traveller.post("/v1/search?city=Demoville", content=huge), 413, "too_large")


def test_a_full_queue_of_photos_refuses_photos_and_no_signature(keyed_server, traveller, signature):
    with ExitStack() as stack:
        slow = [stack.enter_context(begin(keyed_server, "/v1/search", KEY, "Content-Length: 9")) for _ in range(33)]
        [refused], _, _ = select(slow, [], [], 20)
        response = reply_on(refused)
        refusal(response, 503, "unavailable")
        assert response.headers["retry-after"] == "1"
        assert traveller.post("/v1/cities/Demoville/search", content=signature).json()["match"]
        slow.remove(refused)
        for connection in slow:
            connection.sendall(b"not photo")
            refusal(reply_on(connection), 422, "bad_photo")
    refusal(traveller.post("/v1/search", content=b"not photo"), 422, "bad_photo")


def test_a_fast_client_is_warned_then_refused_and_nobody_else_is(installation):
    installation.settings |= {"rate_limit": 0.01, "rate_burst": 8}
    with installation.serving() as server, connect(server) as http, connect(server, server.token) as operator:
        responses = [http.get("/v1/cities") for _ in range(9)]
        assert [response.status_code for response in responses] == [200] * 8 + [429]
        assert ["retry-after" in response.headers for response in responses] == [False] * 6 + [True] * 3
        refusal(responses[-1], 429, "rate_limited")
        assert 1 <= int(responses[-1].headers["retry-after"]) <= 100

        assert http.get("/health").status_code == 200
        assert operator.get("/v1/cities").status_code == 200
        assert http.get("/v1/cities", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 200


def test_a_client_that_pauses_when_asked_is_never_refused():
    buckets, now = Buckets(rate=100, burst=500), 0.0
    for _ in range(400):
        verdicts = [buckets.take("batch", now) for _ in range(32)]
        assert all(verdict.admitted for verdict in verdicts)
        now += verdicts[-1].pause_s
    assert now == pytest.approx((400 * 32 - 500) / 100, abs=2)


def test_an_idle_bucket_fills_only_to_the_burst():
    buckets = Buckets(rate=1, burst=2)
    buckets.take("a", 0)
    assert [buckets.take("a", 1000).admitted for _ in range(3)] == [True, True, False]


def test_the_quietest_client_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(rate, "MAX_CLIENTS", 2)
    buckets = Buckets(rate=1, burst=1)
    assert [buckets.take(client, 0).admitted for client in "abacab"] == [True, True, False, True, False, True]


def test_an_ipv6_network_is_one_client():
    assert client_of("2001:db8::1") == client_of("2001:db8::ffff:2") != client_of("2001:db8:0:1::1")
    assert client_of("::ffff:192.0.2.7") == client_of("192.0.2.7") != client_of("::ffff:192.0.2.8")
