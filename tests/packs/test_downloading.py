"""Fetching a pack through a link that breaks, meddles and goes away."""

import json
import time

import httpx
import pytest

from sightmark.errors import FormatError, NotFoundError
from sightmark.packs.container import PREAMBLE_BYTES, Kind, assemble, read_parts, read_preamble
from sightmark_client import DownloadError, UnexpectedReplyError, UnreachableError
from tests.client.relay import Reply


@pytest.fixture
def client(connect, relay):
    return connect(relay.url)


@pytest.fixture
def fetched(relay):
    """The bytes of packs that have passed."""
    sizes = []
    relay.meddle = lambda request, reply: (sizes.append(len(reply.body) * ("/pack" in request.path)), reply)[1]
    return sizes


def stored_file(tmp_path):
    (path,) = (tmp_path / "cache").glob("*/packs/*")
    return path


def test_the_route_serves_ranges_of_one_version(server, town, town_pack):
    def get(**headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return httpx.get(f"{server.url}/v1/cities/{town.city}/pack", headers=headers)

    tag, size = f'"{read_preamble(town_pack).id}"', len(town_pack)
    assert get(if_none_match=tag).status_code == 304
    part = get(range="bytes=10-19", if_range=tag)
    assert (part.status_code, part.content) == (206, town_pack[10:20])
    assert part.headers["content-range"] == f"bytes 10-19/{size}"
    assert get(range="bytes=100-").content == get(range=f"bytes=100-{2 * size}").content == town_pack[100:]
    assert get(range="bytes=10-19", if_range='"older"').content == get(range="lines=1-2").content == town_pack
    assert get(range=f"bytes={size}-").json()["error"]["code"] == "bad_range"


def test_an_offer_tells_the_size_for_next_to_nothing(client, town, town_pack, fetched):
    offer = client.pack_offer(town.city)
    assert (offer.bytes, offer.size, offer.landmarks, offer.district) == (len(town_pack), len(town_pack), 6, False)
    assert sum(fetched) == PREAMBLE_BYTES and client.pack(town.city) is None
    assert client.download(town.city).bytes == len(town_pack)
    fetched.clear()
    assert client.pack_offer(town.city).bytes == 0
    client.download(town.city)
    assert sum(fetched) == 2 * PREAMBLE_BYTES


def test_a_download_that_was_stopped_goes_on_in_another_run(connect, relay, town, town_pack, tmp_path):
    def give_up(request, reply):
        if len(reply.body) > len(town_pack) // 2:
            relay.meddle, reply.cut_at = lambda *_: Reply(200, {}, b"x", cut_at=0), len(reply.body) * 3 // 4
        return reply

    relay.meddle = give_up
    with pytest.raises((UnreachableError, DownloadError)):
        connect(relay.url, retries=0).download(town.city)
    relay.meddle, again, told = lambda _, reply: reply, connect(relay.url), []
    assert again.pack(town.city) is None and again.packs() == []
    assert again.pack_offer(town.city).bytes < len(town_pack) // 2
    again.download(town.city, progress=lambda *both: told.append(both))
    assert told == sorted(told) and told[-1][0] == told[-1][1] < len(town_pack) // 2
    assert stored_file(tmp_path).read_bytes() == town_pack


def test_a_link_that_keeps_breaking_gets_there(client, relay, town, town_pack, tmp_path):
    def cut(request, reply):
        reply.cut_at = 9000 if "/pack" in request.path and len(reply.body) > 9000 else None
        return reply

    relay.meddle = cut
    client.download(town.city)
    assert stored_file(tmp_path).read_bytes() == town_pack


def test_a_proxy_that_ignores_ranges_does_no_harm(client, relay, town, town_pack, tmp_path):
    relay.meddle = lambda request, reply: Reply(200, reply.headers, town_pack) if "/pack" in request.path else reply
    client.download(town.city)
    assert stored_file(tmp_path).read_bytes() == town_pack


def test_an_update_fetches_what_changed_and_drops_what_was_deleted(own_town, connect, relay, town, fetched, tmp_path):
    with own_town.serving() as server, httpx.Client(headers={"Authorization": f"Bearer {server.token}"}) as operator:
        relay.upstream, url, client = server.url, f"{server.url}/v1/cities/{town.city}", connect(relay.url)
        old = client.download(town.city)
        cover = old.cover("old_fort")
        operator.patch(f"{url}/landmarks/town_hall", json={"names": {"nl": "Stadhuis"}}).raise_for_status()
        operator.delete(f"{url}/landmarks/old_fort").raise_for_status()
        fetched.clear()
        assert 0 < client.pack_offer(town.city).bytes < old.bytes / 10
        new = client.download(town.city)
        assert sum(fetched) < old.bytes / 10
        assert "Stadhuis" in [each.name for each in new.landmarks("nl")] and new.cover("old_fort") is None
        assert cover not in stored_file(tmp_path).read_bytes()
        assert client.search(town.views["old_fort"], offline=True).match is None

        def change_once(request, reply):
            if "/pack" in request.path:
                relay.meddle = lambda _, reply: reply
                operator.patch(url, json={"name": "Changed twice"}).raise_for_status()
            return reply

        operator.patch(url, json={"name": "Changed"}).raise_for_status()
        relay.meddle = change_once
        assert client.download(town.city).city.name == "Changed twice"

        operator.patch(url, json={"name": "Renamed"}).raise_for_status()
        assert client.download("Changed twice").city.name == "Renamed"

        operator.delete(url, params={"confirm": town.city}).raise_for_status()
        with pytest.raises(NotFoundError):
            client.download("Renamed")
        assert client.packs() == []


def test_a_part_that_arrives_damaged_is_refused_and_alone_fetched_again(client, relay, town, town_pack):
    def flip(request, reply):
        if len(reply.body) > len(town_pack) // 2:
            reply.body = reply.body[:-1] + bytes([reply.body[-1] ^ 1])
        return reply

    relay.meddle = flip
    with pytest.raises(DownloadError, match="does not match its checksum"):
        client.download(town.city)
    assert client.pack(town.city) is None and client.pack_offer(town.city).bytes < 2000
    assert client.download(town.city).bytes == len(town_pack)


def test_two_programs_that_download_at_once_both_get_the_pack(connect, relay, town, town_pack, tmp_path):
    other = connect(relay.url)
    connect(relay.url).download(town.city, progress=lambda *_: other.download(town.city))
    assert stored_file(tmp_path).read_bytes() == town_pack
    stored_file(tmp_path).with_name(".DS_Store").write_text("no pack")
    assert other.search(town.views["old_fort"], offline=True).match.landmark == "old_fort"


@pytest.fixture
def middle(client, town, town_pack, tmp_path):
    """Of the district that the client has."""
    client.download(town.city)
    middle = town.centre.rounded()
    around = b'"district":' + json.dumps(vars(middle)).encode()
    parts = [(kind, part.replace(b'"district":null', around)) for kind, part in read_parts(town_pack)]
    stored_file(tmp_path).write_bytes(assemble(parts, district=True))
    return middle


def test_with_no_position_the_stored_district_is_offered_and_fetched(client, relay, town, middle):
    asked = []
    relay.meddle = lambda request, reply: (asked.append(request.path), reply)[1]
    for call in client.pack_offer, client.download:
        asked.clear()
        call(town.city)
        assert {path.partition("?")[2] for path in asked if "/pack" in path} == {f"lat={middle.lat}&lon={middle.lon}"}


def test_a_district_answers_only_within_it(client, town, middle):
    view = town.views["old_fort"]
    assert client.search(view, at=middle, offline=True).match.landmark == "old_fort"
    with pytest.raises(NotFoundError, match="for another district: download it again"):
        client.search(view, at=(middle.lat + 0.05, middle.lon), offline=True)


def test_a_download_outwaits_a_server_that_is_still_making_the_pack(connect, relay, town, town_pack):
    relay.once("/pack", lambda reply: (time.sleep(1.2), reply)[1])
    assert connect(relay.url, timeout=1, retries=0).download(town.city).bytes == len(town_pack)


def test_a_hotels_page_is_no_pack(client, relay, town):
    relay.meddle = lambda request, reply: Reply(200, {}, b"<html>Sign in</html>")
    with pytest.raises(UnexpectedReplyError):
        client.pack_offer(town.city)


def another_citys(pack):
    renamed = [
        (kind, part.replace(b'"id":"', b'"id":"x') if kind == Kind.CITY else part) for kind, part in read_parts(pack)
    ]
    return assemble(renamed, district=False)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda pack: pack[:-1], "damaged.*wrong length"),
        (lambda pack: pack[:5000] + bytes(8) + pack[5008:], "damaged.*checksum"),
        (lambda pack: b"PK" + pack, "not a Sightmark pack"),
        (lambda pack: pack[:5] + b"\2" + pack[6:], "format 2.*upgrade"),
        (another_citys, "another city's"),
    ],
)
def test_a_spoilt_pack_is_named_as_such_and_a_download_mends_it(client, town, town_pack, tmp_path, spoil, cause):
    client.download(town.city)
    stored_file(tmp_path).write_bytes(spoil(town_pack))
    for where in {"city": town.city}, {"at": town.centre}, {}:
        with pytest.raises(FormatError, match=f"{cause}.*download the city again"):
            client.search(town.unknown, **where, offline=True)
    assert client.packs() == [] and client.pack_offer(town.city).bytes > 0
    client.download(town.city)
    assert stored_file(tmp_path).read_bytes() == town_pack
    assert client.remove_pack(town.city) and not client.remove_pack(town.city)
