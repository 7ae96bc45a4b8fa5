import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pillow_heif
import pytest
from PIL import Image

from sightmark.errors import ConflictError, InputError, PhotoError
from sightmark.photos import read_photo
from sightmark_client import BusyError, UnexpectedReplyError, UnreachableError
from tests.api import talking
from tests.client.relay import Reply


def test_a_search_is_one_lean_request_on_the_connection_from_arrival(relay, connect, town, view, lists_stay_fresh):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    before = len(relay.requests)
    answer = client.search(view[1], arrival)
    (request,) = relay.requests[before:]
    assert answer.match.landmark == view[0]
    assert request.body == client.sign(view[1], arrival)
    assert answer.bytes == len(request.body) <= 512
    assert set(request.headers) == {"host", "content-length", "accept-encoding"}
    assert request.path.partition("?")[2] == "lat=35.0&lon=-40.0&candidates=12"
    client.search(view[1], arrival, use_position=False)
    assert "?" not in relay.requests[-1].path
    assert len({request.connection for request in relay.requests}) == 1


def test_threads_share_a_client(server, connect, town):
    client = connect(server.url)
    arrival = client.arrive(town.city)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda path: client.search(path, arrival), town.views.values())
    assert [answer.match.landmark for answer in answers] == list(town.views)


def test_details_thumbnail_and_feedback(server, connect, town):
    client, building = connect(server.url), town.landmarks[0]
    answer = client.search(town.views[building.id].read_bytes(), client.arrive(town.city), top=2, candidates=3)
    assert len(answer.references) == 2
    assert json.loads(json.dumps(answer.to_dict()))["match"]["name"] == building.name
    assert client.landmark(town.city, building.id).description == building.description
    assert read_photo(client.thumbnail(town.city, answer.match.photo)).position is None
    client.feedback(town.city, answer.query, right=True)
    with pytest.raises(ConflictError):
        client.feedback(town.city, answer.query, right=False)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotate_shares_the_budget_and_gives_the_region_as_the_photo_came(relay, connect, town, view, turns):
    client, photo = connect(relay.url), read_photo(view[1].read_bytes())
    arrival = client.arrive(town.city)
    left, top, right, bottom = client.search(photo, arrival).match.region
    relay.requests.clear()
    answer = client.search(photo.turned(turns), arrival, budget=2048, rotate=True)
    assert answer.match.landmark == view[0]
    assert answer.bytes == sum(map(len, relay.bodies)) <= 2048
    expected = {
        1: (top, 1 - right, bottom, 1 - left),
        2: (1 - right, 1 - bottom, 1 - left, 1 - top),
        3: (1 - bottom, left, 1 - top, right),
    }
    assert answer.match.region == pytest.approx(expected[turns], abs=0.06)


def test_rotate_tries_all_four_within_the_budget_for_a_stranger(relay, connect, town):
    client = connect(relay.url)
    answer = client.search(town.unknown, client.arrive(town.city), rotate=True)
    assert answer.match is None
    assert len(relay.bodies) == 4
    assert answer.bytes == sum(map(len, relay.bodies)) <= 512


def test_an_unnamed_photo_gets_its_upright_answer_and_one_row_in_the_log(server, connect, town):
    client = connect(server.url)
    arrival = client.arrive(town.city)
    upright = client.search(town.unknown, arrival, budget=128)
    answer = client.search(town.unknown, arrival, rotate=True)
    assert (answer.match, answer.references) == (None, upright.references)
    client.feedback(town.city, answer.query, right=False)
    with talking.connect(server, server.token) as operator:
        last, before = operator.get(f"/v1/cities/{town.city}/queries?limit=2").json()["queries"]
    assert (last["id"], last["bytes"], last["right"]) == (answer.query, upright.bytes, False)
    assert before["id"] == upright.query


def test_a_program_that_imports_only_the_client_reads_heic(server, town, view, tmp_path):
    pillow_heif.from_pillow(Image.open(view[1])).save(heic := tmp_path / "photo.heic")
    program = """if True:
        import sys
        from sightmark_client import Client
        client = Client(sys.argv[1])
        print(client.search(sys.argv[3], client.arrive(sys.argv[2])).match.landmark, "sightmark_server" in sys.modules)
    """
    printed = subprocess.check_output([sys.executable, "-c", program, server.url, town.city, heic], text=True)
    assert printed.split() == [view[0], "False"]


def test_bad_input_sends_nothing(relay, connect, town, view, tmp_path):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    with pytest.raises(InputError, match="at least 128 bytes"):
        client.search(view[1], arrival, budget=127, rotate=True)
    with pytest.raises(InputError, match="32"):
        client.search(view[1], arrival, budget=31)
    with pytest.raises(PhotoError, match=r"missing\.jpg"):
        client.search(tmp_path / "missing.jpg", arrival)
    assert relay.bodies == []


def test_a_lost_answer_is_not_paid_for_twice(relay, connect, town, view):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.once("/search", lambda reply: replace(reply, cut_at=10))
    with pytest.raises(UnreachableError):
        client.search(view[1], arrival)
    assert len(relay.bodies) == 1


def test_a_body_is_sent_again_if_it_fits_and_is_counted(relay, connect, town, view):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.once("/search", lambda reply: replace(reply, cut_at=10))
    answer = client.search(view[1], arrival, budget=2048, rotate=True)
    assert answer.match.landmark == view[0]
    assert answer.bytes == sum(map(len, relay.bodies)) == 2 * len(relay.bodies[0])


def test_a_failed_connection_is_retried_for_free(relay, connect, town, view, lists_stay_fresh, monkeypatch):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.go_offline()
    monkeypatch.setattr("sightmark_client.connection.sleep", lambda _seconds: relay.go_online())
    answer = client.search(view[1], arrival)
    assert [answer.bytes] == list(map(len, relay.bodies))


def test_retry_after_is_honoured(relay, connect, town, monkeypatch):
    pauses = []
    monkeypatch.setattr("sightmark_client.connection.sleep", pauses.append)
    client = connect(relay.url)
    relay.once("/cities", lambda reply: Reply(429, {"Retry-After": "50"}, b""))
    assert client.cities()[0].id == town.city
    assert 30 < max(pauses) <= 50

    tomorrow = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 86400))
    relay.once("/cities", lambda reply: Reply(503, {"Retry-After": tomorrow}, b""))
    relay.requests.clear()
    with pytest.raises(BusyError, match="try again in"):
        client.cities()
    assert len(relay.requests) == 1


@pytest.mark.parametrize("body", [b"[]", b"{}", b'{"city": 1}', b"[" * 100_000], ids=["list", "empty", "types", "deep"])
def test_an_answer_of_the_wrong_shape_is_a_clear_error(relay, connect, town, view, body):
    client = connect(relay.url)
    relay.once("/search", lambda reply: replace(reply, body=body))
    with pytest.raises(UnexpectedReplyError):
        client.search(view[1], client.arrive(town.city))


def test_closing_lets_a_request_in_flight_end_and_then_takes_no_more(connect, relay, town):
    client = connect(relay.url, retries=0)
    relay.meddle = lambda _request, reply: client.close() or reply
    assert client.city(town.city).id == town.city
    with pytest.raises(RuntimeError, match="closed"):
        client.city(town.city)
