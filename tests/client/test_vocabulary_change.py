"""The relay is switched to a second server on which the same city has another vocabulary."""

from dataclasses import replace

import pytest

from sightmark_client import DownloadError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def changed(imported_town, town, tmp_path_factory):
    installation = imported_town.copy(tmp_path_factory.mktemp("changed"))
    installation.run("city", "edit", town.city, "--scheme", "multi-layer")
    with installation.serving() as server:
        yield server


def test_a_stale_list_is_checked_before_any_body_is_sent(relay, changed, connect, town, view, monkeypatch):
    monkeypatch.setattr("sightmark_client.arrivals.FRESH_SECONDS", (0, 0))
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.upstream = changed.url
    answer = client.search(view[1], arrival)
    assert answer.references
    assert [answer.bytes] == list(map(len, relay.bodies))

    connect(relay.url).arrive(town.city)
    assert len(relay.asked_for("/vocabularies/")) == 1


def test_a_refused_signature_is_replaced_and_both_count(relay, changed, connect, town, view, lists_stay_fresh):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.upstream = changed.url
    answer = client.search(view[1], arrival, budget=128)
    refused, accepted = map(len, relay.bodies)
    assert answer.references
    assert 64 < accepted <= 128
    assert answer.bytes == refused + accepted
    assert client.search(view[1], arrival, budget=128).bytes <= 128


def test_a_replacement_keeps_to_the_budget_if_it_can(relay, changed, connect, town, view, lists_stay_fresh):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.upstream = changed.url
    answer = client.search(view[1], arrival, budget=1024, rotate=True)
    assert answer.references
    assert answer.bytes == sum(map(len, relay.bodies)) <= 1024


def test_a_damaged_vocabulary_is_refused(relay, changed, connect, town):
    relay.upstream = changed.url
    client = connect(relay.url)
    relay.once("/vocabularies/", lambda reply: replace(reply, body=reply.body[:-1] + bytes([reply.body[-1] ^ 1])))
    with pytest.raises(DownloadError):
        client.arrive(town.city)
    assert client.saved_cities() == []
    assert client.arrive(town.city).vocabulary.scheme == "multi-layer"
