"""Answers from packs, with the network gone."""

import io

import pytest
from PIL import Image

from sightmark.errors import InputError, NotFoundError
from sightmark.geo import Position
from tests.cli.conftest import sightmark  # noqa: F401
from tests.store.workshop import taken_at


@pytest.fixture
def offline(connect, relay, town):
    """A later run than the one that downloaded the town."""
    connect(relay.url).download(town.city)
    relay.go_offline()
    return connect(relay.url)


def named(answer):
    return answer.match and answer.match.landmark


def test_the_town_is_named_and_its_unknown_building_is_not(offline, town):
    answers = [
        offline.search(photo, city=town.city.upper(), offline=True) for photo in (*town.views.values(), town.unknown)
    ]
    assert list(map(named, answers)) == [*town.views, None]
    assert {(answer.bytes, answer.query, answer.city) for answer in answers} == {(0, "", town.city)}
    assert [answer.references[0].landmark for answer in answers[:-1]] == list(town.views)


def test_options_work_as_online(offline, connect, server, town):
    photo, options = town.views["old_fort"], {"top": 2, "candidates": 3}
    ours, theirs = offline.search(photo, **options, offline=True), connect(server.url).search(photo, **options)
    assert (len(ours.references), len(ours.candidates)) == (2, 3) and ours.threshold
    assert (ours.match.name, ours.match.position) == (theirs.match.name, theirs.match.position)
    assert ours.match.region == pytest.approx(theirs.match.region, abs=0.1)
    assert offline.search(photo, use_position=False, offline=True).threshold is None
    Image.open(photo).rotate(90, expand=True).save(turned := io.BytesIO(), "JPEG")
    assert [named(offline.search(turned.getvalue(), rotate=r, offline=True)) for r in (False, True)] == [
        None,
        "old_fort",
    ]


def test_a_pack_can_be_browsed(offline, connect, server, town):
    [pack] = offline.packs()
    online = connect(server.url)
    assert [(each.id, each.name, each.position, each.cover) for each in pack.landmarks()] == [
        (each.id, each.name, each.position, each.cover) for each in online.landmarks(town.city)
    ]
    assert Image.open(io.BytesIO(pack.cover("old_fort"))).format == "JPEG" and pack.cover("atlantis") is None


def test_a_missing_pack_is_named(offline, connect, town):
    with pytest.raises(NotFoundError, match=rf"no pack of 'Paris'.*there are packs of '{town.city}'"):
        offline.search(town.unknown, city="Paris", offline=True)
    with pytest.raises(NotFoundError, match="no pack for that position"):
        offline.search(town.unknown, at=Position(-33.9, 151.2), offline=True)
    with pytest.raises(NotFoundError, match="download a city first"):
        connect("https://other.example.org").search(town.unknown, offline=True)


def test_all_packs_that_cover_a_position_are_searched_each_with_its_vocabulary(connect, overlapping, homes, town):
    client = connect(overlapping.url)
    for city in set(homes.values()):
        client.download(city)
    for landmark, city in list(homes.items())[::2]:
        answer = client.search(town.views[landmark], at=town.centre, offline=True)
        assert named(answer) in (landmark, None if city == "Apart" else landmark)  # it has only 512 words
        assert answer.match is None or answer.city == city
    with pytest.raises(InputError, match=r"holds no position.*'Apart', 'Far', 'Near'"):
        client.search(taken_at(town.unknown, None), offline=True)


def test_the_model_comes_along_and_is_used_if_it_is_there(connect, server_with_model, town):
    with_model, without = (connect(server_with_model.url, use_model=wanted) for wanted in (True, False))
    assert with_model.download(town.city).model_id
    answers = [client.search(town.views["old_fort"], top=18, offline=True) for client in (with_model, without)]
    assert list(map(named, answers)) == ["old_fort"] * 2
    assert answers[0].references != answers[1].references


def test_the_commands(sightmark, relay, town):  # noqa: F811
    where = "--server", relay.url
    asking = "query", town.views["town_hall"], town.unknown, "--offline", "--city", town.city, *where
    assert sightmark(*asking, status=1).err.count("download a city first") == 1
    assert "there is no city" in sightmark("download", "--city", "Atlantis", *where, status=1).err
    assert "6 landmarks" in sightmark("download", "--city", town.city, *where).out
    relay.go_offline()
    first, second = sightmark(*asking, "--json").json
    assert (first["match"]["name"], first["bytes"], second["match"]) == ("Town Hall", 0, None)
    assert "nothing sent" in sightmark(*asking).out
    sightmark("download", "--city", town.city, "--remove", *where)
    assert "no pack" in sightmark("download", "--city", town.city, "--remove", *where, status=1).err
