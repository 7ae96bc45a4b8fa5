"""Offering a photo, from the client through the API to the commands."""

import io

import pytest
from PIL import Image

from sightmark.errors import ConflictError, QuotaError
from sightmark.geo import Position
from tests.api.talking import connect as plain_http
from tests.store.workshop import taken_at


@pytest.fixture
def upstream(own_town):
    own_town.settings |= {"offers_per_hour": 3}
    with own_town.serving() as server:
        yield server


def test_a_miss_is_offered_accepted_and_then_named(upstream, relay, connect, town, tmp_path):
    client, command = connect(relay.url), upstream.installation
    centre = client.city(town.city).centre
    exact = Position(centre.lat + 0.00123, centre.lon + 0.00123)
    photo = taken_at(town.unknown, exact)
    miss, other = client.search(photo), client.search(photo)
    assert (miss.match, client.city(town.city).takes_offers) == (None, False)
    with pytest.raises(ConflictError, match="takes no photos"):
        client.offer_photo(miss.city, miss.query, photo, "Palm House")

    with plain_http(upstream, upstream.token) as operator:
        operator.patch(f"/v1/cities/{town.city}", json={"takes_offers": True}).raise_for_status()
        assert client.city(town.city).takes_offers
        client.offer_photo(miss.city, miss.query, photo, "Palm House & <b>Café</b>?")
        client.offer_photo(other.city, other.query, photo)
        with pytest.raises(QuotaError):
            client.offer_photo(other.city, other.query, photo)
        assert client.search(photo).match is None
        first, second = operator.get(f"/v1/cities/{town.city}/offers").json()["offers"]
        assert (first["name"], first["position"]) == ("Palm House & <b>Café</b>?", vars(exact.rounded()))
        picture = operator.get(f"/v1/cities/{town.city}/offers/{first['id']}/picture").content
        operator.post(f"/v1/cities/{town.city}/offers/{first['id']}/accept", json={"name": "Palms"}).raise_for_status()
    assert client.search(photo).match.name == "Palms"
    sent = [request.body for request in relay.asked_for("/offer")]
    assert [dict(Image.open(io.BytesIO(body)).getexif()) for body in sent] == [{}] * 4

    [report] = command.json("misses", "--city", town.city)
    [group] = report["groups"]
    assert (report["missed"], group["now_named"]["name"], group["offers"]) == (3, "Palms", [second["id"]])
    [waiting] = command.json("offer", "list", "--city", town.city, "--pictures", tmp_path / "offered")
    assert (tmp_path / "offered" / f"offered-{waiting['id']}.jpg").read_bytes() == picture
    assert "of Palms" in command.run("offer", "accept", second["id"], "--city", town.city, "--name", "palms").stdout
    assert [each.name for each in client.landmarks(town.city, "palm")] == ["Palms"]
