from dataclasses import replace

import pytest

from sightmark.signature.coding import decode
from sightmark_client import DownloadError, UnreachableError
from tests.client.relay import Relay


@pytest.fixture
def upstream(server_with_model):
    return server_with_model


def model_files(tmp_path):
    return list((tmp_path / "cache").glob("*/models/*"))


def test_the_model_is_fetched_once_and_used(relay, connect, town, view):
    for _ in range(2):
        client = connect(relay.url)
        assert client.search(view[1], client.arrive(town.city)).match.landmark == view[0]
    assert all(decode(body).code for body in relay.bodies)
    assert len(relay.asked_for("/models/")) == 1


@pytest.mark.parametrize("option", ["use_model", "download_model"])
def test_it_is_not_fetched_unasked(relay, connect, town, view, option):
    client = connect(relay.url, **{option: False})
    arrival = client.arrive(town.city)
    assert client.search(view[1], arrival).match.landmark == view[0]
    assert not relay.asked_for("/models/")

    offer, steps = client.model_offer(), []
    client.download_model(offer, progress=lambda done, total: steps.append((done, total)))
    assert steps[-1] == (offer.bytes, offer.bytes)
    assert (decode(client.sign(view[1], arrival)).code is not None) == (option == "download_model")


def test_a_broken_download_goes_on_where_it_stopped_in_a_later_run(relay, connect, town):
    cuts = iter([1000, 2000])
    relay.meddle = lambda request, reply: replace(reply, cut_at=next(cuts, 0)) if "/models/" in request.path else reply
    client = connect(relay.url, retries=0)
    with pytest.raises(UnreachableError):
        client.download_model(client.model_offer())
    relay.meddle = lambda request, reply: reply
    assert connect(relay.url).arrive(town.city).model is not None
    ranges = [request.headers.get("range") for request in relay.asked_for("/models/")]
    assert ranges == [None, "bytes=1000-", "bytes=3000-", "bytes=3000-"]


@pytest.mark.parametrize("tamper", [lambda data: b"x" + data[1:], lambda data: data + b"x"], ids=["changed", "longer"])
def test_a_tampered_download_changes_nothing(relay, connect, town, tmp_path, tamper):
    client = connect(relay.url)
    relay.once("/models/", lambda reply: replace(reply, body=tamper(reply.body)))
    with pytest.raises(DownloadError):
        client.arrive(town.city)
    assert model_files(tmp_path) == []
    assert client.arrive(town.city).model.id == client.model_offer().id


def test_a_damaged_model_is_fetched_again(relay, connect, town, tmp_path):
    model = connect(relay.url).arrive(town.city).model
    (path,) = model_files(tmp_path)
    path.write_bytes(path.read_bytes()[:-1])
    assert connect(relay.url).arrive_offline(town.city).model is None
    assert connect(relay.url).arrive(town.city).model.id == model.id


def test_a_busy_client_learns_of_a_new_model_and_of_its_removal(
    server, server_with_model, connect, town, view, lists_stay_fresh
):
    with Relay(server.url) as relay:
        client = connect(relay.url)
        arrival = client.arrive(town.city)
        for upstream in (server_with_model, server):
            relay.upstream = upstream.url
            for _ in range(3):
                assert client.search(view[1], arrival).match.landmark == view[0]
    assert [decode(body).code is not None for body in relay.bodies] == [False, True, True, True, False, False]
    assert len(relay.asked_for("/word-list")) == 3
