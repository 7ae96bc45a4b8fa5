import asyncio
import io
import struct
import threading
import zlib
from contextlib import ExitStack

import pytest
from PIL import Image
from starlette.exceptions import HTTPException

from sightmark_server.api import bodies
from sightmark_server.api.buckets import Buckets, client_of
from sightmark_server.api.executors import Executor
from tests.api.talking import begin, connect, refusal, reply_on

KEY = "Authorization: Bearer first-key"
LIMITS = [
    ("/v1/cities/Demoville/search", "application/octet-stream", 16_384),
    ("/v1/cities/Demoville/queries/1/feedback", "application/json", 65_536),
    ("/v1/search", "image/jpeg", 1_000_000),
    ("/v1/search", "multipart/form-data; boundary=b", 1_000_000),
]


@pytest.mark.parametrize(("target", "kind", "limit"), LIMITS)
def test_a_declared_length_is_refused_before_the_body_is_sent(site, target, kind, limit):
    with begin(site, target, KEY, f"Content-Type: {kind}", f"Content-Length: {limit + 1}") as connection:
        assert f"{limit:,}" in refusal(reply_on(connection), 413, "too_large")


@pytest.mark.parametrize(("target", "kind", "limit"), LIMITS)
def test_a_chunked_body_is_refused_before_it_ends(site, target, kind, limit):
    chunk = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'.ljust(limit + 1)
    headers = (KEY, f"Content-Type: {kind}", "Transfer-Encoding: chunked")
    with begin(site, target, *headers, body=b"%x\r\n%s\r\n" % (len(chunk), chunk)) as connection:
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


@pytest.mark.parametrize("route", ["search", "explain"])
def test_a_small_file_that_unpacks_to_much_memory_is_refused_from_the_header(traveller, route):
    file = io.BytesIO()
    Image.new("RGBA", (24, 24)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", 14_000, 14_000) + file.getvalue()[24:29]
    huge = file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]
    assert "memory" in refusal(traveller.post(f"/v1/{route}?city=Demoville", content=huge), 413, "too_large")


@pytest.fixture(scope="module")
def cramped(imported_town, tmp_path_factory):
    with imported_town.copy(
        tmp_path_factory.mktemp("cramped"), max_photo_bytes=1_000_000, waiting_bytes=3_000_000
    ).serving() as running:
        yield running


@pytest.mark.parametrize("sent", [0, 900_000])
@pytest.mark.parametrize("target", ["/v1/search", "/v1/cities/Demoville/photos?landmark=clock_tower"])
def test_stalled_uploads_give_way_to_a_prompt_one(cramped, town, target, sent):
    headers = f"Authorization: Bearer {cramped.token}", "Content-Length: 1000000"
    with ExitStack() as stack:
        operator = stack.enter_context(connect(cramped, cramped.token))
        stalled = [stack.enter_context(begin(cramped, target, *headers, body=bytes(sent))) for _ in range(60)]
        operator.post(target, content=town.views["clock_tower"].read_bytes()).raise_for_status()
        response = reply_on(stalled[0])
        refusal(response, 503, "unavailable")
        assert response.headers["retry-after"] == "1"
        stalled[-1].sendall(bytes(1_000_000 - sent))
        refusal(reply_on(stalled[-1]), 422, "bad_photo")


def test_answered_photos_leave_the_buffer(cramped):
    with connect(cramped) as http:
        for _ in range(5):
            refusal(http.post("/v1/search", files={"photo": bytes(900_000)}), 422, "bad_photo")


def test_a_full_queue_refuses_at_once_and_recovers():
    async def overfill():
        executor, release = Executor("photos", threads=1, slots=2), threading.Event()
        waiting = [asyncio.create_task(executor.run(release.wait, 20)) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(HTTPException, match="503"):
            await executor.run(int)
        release.set()
        await asyncio.gather(*waiting)
        return await executor.run(int, "7")

    assert asyncio.run(overfill()) == 7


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
    monkeypatch.setattr("sightmark_server.api.buckets.MAX_CLIENTS", 2)
    buckets = Buckets(rate=1, burst=1)
    assert [buckets.take(client, 0).admitted for client in "abacab"] == [True, True, False, True, False, True]


def test_an_ipv6_network_is_one_client():
    assert client_of("2001:db8::1") == client_of("2001:db8::ffff:2") != client_of("2001:db8:0:1::1")
    assert client_of("::ffff:192.0.2.7") == client_of("192.0.2.7") != client_of("::ffff:192.0.2.8")
