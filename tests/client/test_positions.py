"""What leaves the client of a position, and what it does with the rest."""

import json
from dataclasses import replace

import httpx
import pytest

from sightmark.geo import Position
from tests.store.workshop import eventually, taken_at

HERE, ELSEWHERE, ABROAD = Position(35.00123, -40.00234), Position(35.01789, -39.98123), Position(48.85, 2.35)


def sent(relay):
    return dict(httpx.URL(relay.asked_for("/search")[-1].path).params)


def with_a_look_alike(relay, *, log_odds=3):
    """The server names its runner-up, which stands 700 m away, a little ahead of the truth, which stands HERE."""

    def meddle(request, reply):
        if "lat=" not in request.path or "/search" not in request.path:
            return reply
        answer = json.loads(reply.body)
        truth = answer["match"] | {"log_odds": log_odds, "position": vars(HERE), "viewpoint": None}
        far = {"lat": HERE.lat + 0.0063, "lon": HERE.lon}
        rival = answer["candidates"][0] | {"log_odds": log_odds + 0.5, "position": far, "viewpoint": None}
        made_up = {"match": rival, "candidates": [truth], "threshold": 0.7}  # the real one moves with each calibration
        return replace(reply, body=json.dumps(answer | made_up).encode())

    relay.meddle = meddle


def test_only_the_rounded_position_is_sent_and_a_given_one_wins(relay, connect, town, view):
    client, photo = connect(relay.url), taken_at(view[1], HERE, accuracy=7.25)
    assert client.search(photo, city=town.city).candidates == ()
    assert sent(relay) == {"lat": "35.0", "lon": "-40.0", "candidates": "12"}
    assert len(client.search(photo, city=town.city, at=ELSEWHERE, accuracy=12, candidates=1).candidates) == 1
    assert sent(relay) == {"lat": "35.02", "lon": "-39.98", "candidates": "12"}
    client.send(client.sign(photo), at=ELSEWHERE, candidates=20)
    assert sent(relay) == {"lat": "35.02", "lon": "-39.98", "candidates": "20"}
    everything = "".join(f"{request.path} {request.headers}" for request in relay.requests)
    assert not any(digits in everything for digits in ("35.001", "40.002", "35.017", "39.981", "7.25"))


@pytest.mark.parametrize(("position", "options"), [(HERE, {"use_position": False}), (ABROAD, {"city": "Demoville"})])
def test_a_position_that_is_declined_or_far_outside_the_city_is_not_sent(relay, connect, view, position, options):
    assert connect(relay.url).search(taken_at(view[1], position), **options).match.landmark == view[0]
    assert not relay.asked_for("lat=")


def test_a_city_that_has_moved_since_it_was_cached_gets_the_position(own_town, connect, town, view):
    own_town.run("city", "edit", town.city, "--at", "-40,35")
    with own_town.serving() as server:
        assert connect(server.url).search(view[1], town.city).threshold is None
        own_town.run("city", "edit", town.city, "--no-position")
        eventually(lambda: connect(server.url).search(view[1], town.city).threshold)


def test_the_exact_position_decides_as_far_as_its_accuracy_goes(relay, connect, town, view):
    with_a_look_alike(relay)
    client = connect(relay.url)

    def named(stated, **options):
        match = client.search(taken_at(view[1], HERE, stated), town.city, **options).match
        return match and match.landmark

    assert named(10) == named(5000, at=HERE) == view[0]
    assert view[0] not in (named(5000), named(10, at=HERE, accuracy=5000), named(10, at=HERE.rounded()))


def test_an_older_server_that_ignores_the_position_still_answers(relay, connect, town, view, monkeypatch):
    def forward(request, forward=relay.forward):
        url = httpx.URL(request.path).copy_remove_param("lat").copy_remove_param("lon")
        return forward(replace(request, path=str(url)) if "/search" in request.path else request)

    monkeypatch.setattr(relay, "forward", forward)
    answer = connect(relay.url).search(view[1], town.city, candidates=1)
    assert (answer.match.landmark, len(answer.candidates), answer.threshold) == (view[0], 1, None)


@pytest.mark.parametrize("log_odds", [3, -3], ids=["another name", "no name"])
def test_right_never_confirms_a_name_that_the_exact_position_overruled(relay, connect, town, view, log_odds):
    with_a_look_alike(relay, log_odds=log_odds)
    client = connect(relay.url)
    answer = client.search(taken_at(view[1], HERE, 10), town.city)
    client.feedback(answer.city, answer.query, right=True)
    expected = {"right": True, "landmark": view[0]} if log_odds > 0 else {"right": False, "landmark": None}
    assert json.loads(relay.requests[-1].body) == expected
