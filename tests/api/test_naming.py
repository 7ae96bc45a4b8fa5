"""Names in place of ids, many photos at once, and requests as people write them by hand."""

import pytest

from sightmark.errors import NotFoundError
from sightmark_client import Client
from sightmark_server.service import Service
from sightmark_server.service import photos as photos_service
from sightmark_server.settings import Settings
from tests.api.talking import refusal

CITY = "/v1/cities/first"


@pytest.fixture
def files(town):
    return [path.read_bytes() for path in sorted((town.references / "clock_tower").iterdir())]


@pytest.fixture
def photo_ids(operator, files):
    """Of the three photos of `tower`, renamed Beffroi, in the city `first`, renamed Second."""
    operator.post("/v1/cities", json={"id": "first"}).raise_for_status()
    names = "Église.jpg", "IMG_50%.jpg", "side.jpg"
    uploads = [
        operator.post(f"{CITY}/photos", params={"landmark": "tower", "name": name}, content=file).json()
        for name, file in zip(names, files, strict=True)
    ]
    operator.patch(CITY, json={"name": "Second"})
    operator.patch(f"{CITY}/landmarks/tower", json={"name": "Beffroi"})
    yield [upload["photo"]["id"] for upload in uploads]
    operator.delete(CITY, params={"confirm": "Second"}).raise_for_status()


def listed(operator, **query):
    return [(photo["id"], photo["landmark"]) for photo in operator.get(f"{CITY}/photos", params=query).json()["photos"]]


def test_a_new_name_is_taken_and_given(operator, photo_ids, files):
    found = operator.post("/v1/explain?city=second", content=files[0]).json()
    assert (found["answer"]["city"], found["city_name"]) == ("first", "Second")
    assert found["landmark_names"] == {"tower": "Beffroi"}
    again = operator.post(f"{CITY}/photos?landmark=BEFFROI", content=files[0]).json()
    assert (again["added"], again["photo"]["landmark"], again["photo"]["landmark_name"]) == (False, "tower", "Beffroi")
    operator.patch(f"{CITY}/photos/{photo_ids[0]}", json={"landmark": None})
    assert operator.patch(f"{CITY}/photos/{photo_ids[0]}", json={"landmark": "beffroi"}).json()["landmark"] == "tower"
    assert len(listed(operator, landmark="Beffroi")) == 3

    assert "'first'" in refusal(operator.get("/v1/cities/Second"), 404, "not_found")
    assert "Second has no landmark 'Beffroi' (give the id" in refusal(
        operator.delete(f"{CITY}/landmarks/Beffroi"), 404, "not_found"
    )


def test_a_client_that_has_been_to_a_city_learns_its_new_name(site, operator, photo_ids, tmp_path):
    for name in ("Second", "Ünter/東京", "Second"):
        operator.patch(CITY, json={"name": name})
        with Client(site.url, key="first-key", cache=tmp_path) as client:
            assert client.arrive("first").details.name == name


def test_a_name_that_two_have_chooses_neither(operator, photo_ids, files):
    made = [operator.post(f"{CITY}/landmarks", json={"name": "Gate"}).json() for _ in range(2)]
    assert [(each["id"], each["name"]) for each in made] == [("Gate", "Gate"), ("Gate 2", "Gate")]
    for response in (
        operator.post(f"{CITY}/photos?landmark=gate", content=files[0]),
        operator.patch(f"{CITY}/photos/{photo_ids[0]}", json={"landmark": "gate"}),
    ):
        assert "'Gate', 'Gate 2'" in refusal(response, 404, "not_found")
    operator.delete(f"{CITY}/landmarks/Gate")
    refusal(operator.post(f"{CITY}/landmarks/Gate/photos", content=files[0]), 404, "not_found")
    assert [each["photos"] for each in operator.get(f"{CITY}/landmarks").json()["landmarks"]] == [0, 3]
    assert "name" in refusal(operator.post(f"{CITY}/landmarks", json={}), 422, "bad_input")


def test_a_landmark_that_is_deleted_while_its_photo_is_read_stays_deleted(tmp_path, files, monkeypatch):
    extract = photos_service.extract_for

    def extract_while_it_is_deleted(*arguments):
        service.landmarks.delete("town", "tower")
        return extract(*arguments)

    monkeypatch.setattr(photos_service, "extract_for", extract_while_it_is_deleted)
    with Service(Settings(data=tmp_path)) as service:
        service.cities.add("town")
        service.landmarks.add("town", "tower")
        with pytest.raises(NotFoundError):
            service.photos.add("town", "tower", files[0])
        assert service.cities.get("town").landmarks == 0


def test_photos_are_found_by_a_part_of_a_name_or_by_id(operator, photo_ids):
    first, second, third = ((photo, "tower") for photo in photo_ids)
    assert listed(operator, q="EGLISE") == [first]
    assert listed(operator, q="%") == [second]
    assert third in listed(operator, q=photo_ids[2])
    assert listed(operator, q="beff", limit=2) == [first, second]
    assert listed(operator, q="beff", after=photo_ids[1]) == [third]
    assert listed(operator, q="beff", landmark="tower") == []


def test_many_photos_change_together_or_not_at_all(operator, photo_ids, files):
    def change(method, ids, **json):
        return operator.request(method, f"{CITY}/photos", params={"photo": ids}, json=json or None)

    copy = operator.post(f"{CITY}/photos?landmark=other&name=copy.jpg", content=files[2]).json()["photo"]["id"]
    before = operator.get(f"{CITY}/photos").json()
    assert "Other has this photo already" in refusal(change("PATCH", photo_ids, landmark="other"), 409, "conflict")
    assert "copy.jpg" in refusal(change("PATCH", [*photo_ids, copy], landmark=None), 409, "conflict")
    refusal(change("PATCH", [*photo_ids, "0"], hidden=True), 404, "not_found")
    refusal(change("DELETE", [*photo_ids, "0"]), 404, "not_found")
    refusal(change("DELETE", []), 422, "bad_input")
    refusal(change("DELETE", photo_ids * 67), 422, "bad_input")
    assert operator.get(f"{CITY}/photos").json() == before

    change("PATCH", photo_ids[:2] * 2, landmark="other", hidden=True).raise_for_status()
    now = operator.get(f"{CITY}/photos?limit=3").json()["photos"]
    assert [(each["landmark"], each["hidden"]) for each in now] == [("other", True), ("other", True), ("tower", False)]
    change("DELETE", photo_ids).raise_for_status()
    assert listed(operator) == [(copy, "other")]
    assert operator.get(CITY).json()["photos"] == 1


def test_a_form_holds_parameters_as_an_address_does(operator, photo_ids, files):
    def post(path, **fields):
        return operator.post(path, data=fields, files={"photo": ("file.jpg", files[0])})

    answer = post("/v1/search?top=1", city="first", bytes="200", lat="").json()
    assert (answer["city"], len(answer["references"])) == ("first", 1)
    assert 100 < answer["bytes"] <= 200
    assert refusal(post("/v1/search", bytes="many"), 422, "bad_input").startswith("bytes: ")
    assert "another in the form" in refusal(post("/v1/explain?city=Demoville", city="first"), 422, "bad_input")
    photo = post(f"{CITY}/photos", landmark="new", name="given.jpg").json()["photo"]
    assert (photo["landmark"], photo["name"]) == ("new", "given.jpg")


def test_json_needs_no_type_and_what_is_not_json_is_called_so(operator, photo_ids):
    for kind in (None, "application/x-www-form-urlencoded", "text/plain;charset=UTF-8"):
        headers = {"Content-Type": kind} if kind else {}
        edited = operator.patch(f"{CITY}/landmarks/tower", content=f'{{"name": "{kind}"}}', headers=headers)
        assert edited.json()["name"] == str(kind)
    assert "not JSON" in refusal(operator.patch(CITY, data={"name": "Third"}), 422, "bad_input")
    for body in ({"files": {"name": (None, "Third")}}, {"content": "[]"}, {}):
        assert "a JSON object" in refusal(operator.patch(CITY, **body), 422, "bad_input")
    from_elsewhere = {"Origin": "https://example.org", "Content-Type": "text/plain"}
    refusal(operator.post(f"{CITY}/queries/1/feedback", content="{}", headers=from_elsewhere), 403, "forbidden")
