"""The forms in which a program may give a photo, a city and a position."""

import io

import numpy as np
import pytest
from PIL import Image

from sightmark.errors import FormatError, InputError, NotFoundError, PhotoError
from tests.api import talking


def without_position(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_every_form_of_a_photo_gives_the_same_signature(server, connect, town, view):
    client, path = connect(server.url), view[1]
    with path.open("rb") as file, Image.open(path) as image:
        forms = [path, str(path), path.read_bytes(), file, io.BytesIO(path.read_bytes()), image, np.asarray(image)]
        assert len({client.sign(form, town.city) for form in forms}) == 1
    with pytest.raises(PhotoError, match="not int"):
        client.search(7, town.city)


def test_every_form_of_where_to_search(server, connect, town, view):
    client, (landmark, path), pair = connect(server.url), view, (town.centre.lat, town.centre.lon)
    answers = [client.search(path, where) for where in (town.city, town.city.upper(), pair, town.centre, None)]
    answers += [client.search(path, city=town.city), client.search(path, at=pair), client.search(path, at="35,-40")]
    answers += [client.search(path, arrival=client.arrive(at=pair)), client.search(without_position(path))]
    assert {(answer.city, answer.match.landmark) for answer in answers} == {(town.city, landmark)}
    assert client.locate(pair).id == client.arrive_offline(at=pair).city == town.city
    with pytest.raises(InputError, match="only one"):
        client.search(path, pair, city=town.city)
    with pytest.raises(NotFoundError, match=f"no city around .* has '{town.city}'"):
        client.search(path, at=(0, 0))


def test_a_city_by_name_takes_one_request_a_photo(relay, connect, town, view, lists_stay_fresh):
    client = connect(relay.url)
    client.search(view[1], town.city)
    relay.requests.clear()
    client.search(view[1], town.city)
    assert [request.method for request in relay.requests] == ["POST"]


def test_a_display_name_serves_unless_it_is_ambiguous(own_town, connect, town, view):
    with own_town.serving() as server, talking.connect(server, server.token) as operator:
        client = connect(server.url, retries=0)
        operator.patch(f"/v1/cities/{town.city}", json={"name": "São Demo"}).raise_for_status()
        for city, name in {"twin1": "Twin", "twin2": "Twin", "impostor": town.city}.items():
            operator.post("/v1/cities", json={"id": city, "name": name}).raise_for_status()
        assert client.search(view[1], "SA\N{COMBINING TILDE}O demo").city == town.city
        assert client.search(view[1], town.city).city == town.city
        assert len(client.landmarks("São Demo")) == len(town.landmarks)
        with pytest.raises(NotFoundError, match="'twin1', 'twin2'"):
            client.arrive("Twin")
        with pytest.raises(NotFoundError):
            client.arrive("São")
        with pytest.raises(InputError, match="no position: give a city"):
            client.search(without_position(view[1]))
    offline = connect(server.url, retries=0)
    assert offline.sign(view[1], "São Demo") == client.sign(view[1], town.city)


def test_landmarks_are_listed_across_pages(server, connect, town, monkeypatch):
    monkeypatch.setattr("sightmark_client.connection.PAGE_SIZE", 4)
    client = connect(server.url)
    listed = client.landmarks(town.city)
    assert listed == [client.landmark(town.city, landmark) for landmark in sorted(town.views)]
    assert client.landmarks(town.city, limit=5) == listed[:5]
    assert [landmark.name for landmark in client.landmarks(town.city, "cafe")] == ["Café Lumière"]


def test_a_signature_can_be_sent_later(relay, connect, town, view):
    signature = connect(relay.url).sign(view[1], town.city, budget=300)
    client = connect(relay.url)
    for answer in (client.send(signature, town.city), client.send(signature, at=(35, -40)), client.send(signature)):
        assert (answer.match.landmark, answer.bytes) == (view[0], len(signature))
    for photo in (view[1], view[1].read_bytes()):
        with pytest.raises(FormatError, match="not a signature"):
            client.send(photo, town.city)
    assert list(relay.bodies) == [signature] * 3
