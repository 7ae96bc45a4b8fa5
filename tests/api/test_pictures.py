"""Which reference photos a visitor may see, and how large."""

import pytest

from tests.api.talking import connect, refusal

CITY = "/v1/cities/Demoville"


@pytest.fixture(scope="module")
def site(imported_town, tmp_path_factory):
    with imported_town.copy(tmp_path_factory.mktemp("pictures"), search_keys="key").serving() as running:
        yield running


@pytest.fixture
def visitor(site):
    with connect(site, "key") as client:
        yield client


def explained(client, photo):
    return client.post("/v1/explain", content=photo.read_bytes()).json()


def test_a_visitor_is_shown_a_thumbnail_and_the_operator_more(visitor, operator, town):
    small, large = (explained(client, town.views["town_hall"]) for client in (visitor, operator))
    assert (small["reference"]["width"], large["reference"]["width"]) == (320, 640)
    assert small["matches"] == large["matches"] != []


def test_a_background_photo_is_the_operators_alone(visitor, operator, town):
    photo = operator.post(f"{CITY}/photos?background=true", content=town.unknown.read_bytes()).json()["photo"]["id"]
    found = explained(visitor, town.unknown)
    assert (found["answer"]["references"][0]["photo"], found["reference"], found["matches"]) == (photo, None, [])
    refusal(visitor.get(f"{CITY}/photos/{photo}/thumbnail"), 404, "not_found")
    assert operator.get(f"{CITY}/photos/{photo}/thumbnail").status_code == 200
    assert explained(operator, town.unknown)["reference"]


def test_a_hidden_photo_is_searched_and_never_shown(visitor, operator, town):
    view = town.views["clock_tower"]
    match = explained(visitor, view)["answer"]["match"]
    photo = f"{CITY}/photos/{match['photo']}"
    shown = visitor.get(f"{photo}/thumbnail")
    assert shown.headers["cache-control"] == "private, no-cache"
    assert "Authorization" in shown.headers["vary"]

    edited = operator.patch(photo, json={"hidden": True}).json()
    assert (edited["hidden"], edited["landmark"]) == (True, "clock_tower")
    for held in ("", shown.headers["etag"], "*"):
        refusal(visitor.get(f"{photo}/thumbnail", headers={"If-None-Match": held}), 404, "not_found")
    found = explained(visitor, view)
    assert (found["answer"]["match"], found["reference"]) == (match | {"viewpoint": None}, None)
    assert visitor.get(f"{CITY}/landmarks/clock_tower").json()["cover"] != match["photo"]
    assert operator.get(f"{photo}/thumbnail").content == shown.content

    operator.patch(photo, json={"hidden": False})
    assert visitor.get(f"{photo}/thumbnail").content == shown.content
    for body in ({}, {"hidden": None}, {"hidden": "yes"}):
        refusal(operator.patch(photo, json=body), 422, "bad_input")


def test_neither_a_move_nor_a_later_copy_shows_a_hidden_photo(visitor, operator, town):
    def upload(landmark):
        data = town.views["observatory"].read_bytes()
        return operator.post(f"{CITY}/photos?landmark={landmark}", content=data).json()["photo"]["id"]

    operator.patch(f"{CITY}/photos/{(first := upload('observatory'))}", json={"hidden": True})
    assert operator.patch(f"{CITY}/photos/{first}", json={"landmark": "old_fort"}).json()["hidden"]
    for photo in (first, upload("annex")):
        refusal(visitor.get(f"{CITY}/photos/{photo}/thumbnail"), 404, "not_found")
