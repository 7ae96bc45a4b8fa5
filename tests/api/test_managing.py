import unicodedata
from urllib.parse import quote

import pytest

from tests.api.talking import refusal


@pytest.fixture
def city(operator, request):
    """The path of a new, empty city."""
    operator.post("/v1/cities", json={"id": request.node.originalname}).raise_for_status()
    path = f"/v1/cities/{request.node.originalname}"
    yield path
    operator.delete(path, params={"confirm": request.node.originalname})


@pytest.fixture
def tower(town):
    return (town.references / "clock_tower" / "front.jpg").read_bytes()


def all_pages(client, path, key, **query):
    pages = [client.get(path, params=query).json()]
    while pages[-1]["next"]:
        pages.append(client.get(path, params=query | {"after": pages[-1]["next"]}).json())
    return [[item["id"] for item in page[key]] for page in pages]


def test_every_change_to_a_photo_shows_in_the_next_search(operator, city, tower, signature):
    def named():
        match = operator.post(f"{city}/search", content=signature).json()["match"]
        return match and match["name"]

    assert named() is None
    upload = operator.post(f"{city}/photos?landmark=old_tower", files={"photo": ("façade.jpg", tower)})
    assert (upload.status_code, upload.json()["photo"]["name"]) == (201, "façade.jpg")
    photo = f"{city}/photos/{upload.json()['photo']['id']}"
    assert named() == "Old Tower"

    operator.patch(f"{city}/landmarks/old_tower", json={"name": "Belfry"})
    assert named() == "Belfry"
    assert operator.patch(photo, json={"landmark": None}).json()["landmark"] is None
    assert named() is None
    operator.patch(photo, json={"landmark": "old_tower"})
    assert named() == "Belfry"

    assert operator.delete(photo).status_code == 204
    assert operator.post(f"{city}/search", content=signature).json()["references"] == []
    refusal(operator.get(f"{photo}/thumbnail"), 404, "not_found")


def test_an_upload_says_what_came_of_it(operator, city, tower):
    first, again = (operator.post(f"{city}/photos?landmark=a", content=tower) for _ in range(2))
    assert (again.status_code, again.json()) == (200, first.json() | {"added": False})
    [warning] = operator.post(f"{city}/photos?background=true", content=tower).json()["warnings"]
    assert 'also under "A"' in warning
    refusal(operator.post(f"{city}/photos", content=tower), 422, "bad_input")
    refusal(operator.post(f"{city}/photos?landmark=b", content=tower[:200]), 422, "bad_photo")
    assert all_pages(operator, f"{city}/landmarks", "landmarks") == [["a"]]
    assert len(operator.get(f"{city}/photos?background=true").json()["photos"]) == 1


def test_an_edit_changes_only_what_it_names(operator, city):
    given = {"id": "gate", "name": "Gate", "description": "Old.", "link": "https://example.org/", "position": "1.5, 2"}
    made = operator.post(f"{city}/landmarks", json=given).json()
    untranslated = {"names": {}, "descriptions": {}, "name_language": None, "description_language": None}
    bare = {"photos": 0, "cover": None, "cover_chosen": False}
    assert made == given | {"position": {"lat": 1.5, "lon": 2}} | untranslated | bare
    assert operator.patch(f"{city}/landmarks/gate", json={"link": None}).json() == made | {"link": None}
    refusal(operator.post(f"{city}/landmarks", json={"id": "gate"}), 409, "conflict")
    moved = operator.patch(city, json={"centre": {"lat": 3, "lon": 4}}).json()
    assert (moved["centre"], moved["warnings"]) == ({"lat": 3, "lon": 4}, [])
    assert operator.delete(f"{city}/landmarks/gate").status_code == 204
    assert operator.get(city).json()["landmarks"] == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"id": "a", "link": "javascript:alert(1)"}', "web address"),
        ('{"id": "a", "nmae": "A"}', "nmae"),
        ('{"id": "a", "name": null}', "name"),
        ('{"id": "a", "position": "north"}', "LAT,LON"),
        ('{"id": "a", "position": {"lat": NaN, "lon": 0}}', "lat"),
        ('{"id": "\\ud800"}', "id"),
        ('{"id": ".."}', "dots"),
        ('{"id": ', "JSON"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(operator, body, cause):
    response = operator.post(
        "/v1/cities/Demoville/landmarks", content=body, headers={"Content-Type": "application/json"}
    )
    assert cause in refusal(response, 422, "bad_input")
    assert operator.get("/v1/cities/Demoville").json()["landmarks"] == 6


@pytest.mark.parametrize("name", ["Biel/Bienne", "Timișoara 東京", "50%2F50 ?#&+"])
def test_any_id_travels_in_a_path(operator, name):
    step = quote(unicodedata.normalize("NFD", name), safe="")
    operator.post("/v1/cities", json={"id": name}).raise_for_status()
    operator.post(f"/v1/cities/{step}/landmarks", json={"id": name}).raise_for_status()
    assert operator.get(f"/v1/cities/{step}/landmarks/{step}").json()["id"] == name
    assert operator.get(f"/v1/cities/{step}/word-list").headers["sightmark-city"] == quote(name, safe="")
    assert operator.delete(f"/v1/cities/{step}", params={"confirm": name}).status_code == 204


def test_deleting_a_city_needs_confirmation(operator, city):
    for query in ("", "?confirm=true", "?confirm=Demoville"):
        assert "confirm" in refusal(operator.delete(city + query), 422, "bad_input")
    assert operator.delete(city, params={"confirm": operator.get(city).json()["id"]}).status_code == 204
    refusal(operator.get(city), 404, "not_found")


def test_listings_come_in_pages(operator, city, town):
    ids = sorted(landmark.id for landmark in town.landmarks)
    assert all_pages(operator, "/v1/cities/Demoville/landmarks", "landmarks", limit=4) == [ids[:4], ids[4:]]
    assert all_pages(operator, "/v1/cities/Demoville/landmarks", "landmarks", q="OBSERV") == [["observatory"]]
    first, second = all_pages(operator, "/v1/cities/Demoville/photos", "photos", limit=9)
    assert len({*first, *second}) == 18
    assert all_pages(operator, "/v1/cities", "cities", limit=1) == [["Demoville"], [city.rpartition("/")[2]]]


def test_landmarks_come_nearest_first_and_in_brief(operator, city):
    places = {"a": None, "b": "60.012,10", "c": "60,10.02", "d": None, "e": "60,10.02", "f": "60.001,10"}
    for landmark, position in places.items():
        operator.post(f"{city}/landmarks", json={"id": landmark, "position": position}).raise_for_status()
    for limit in (1, 4):
        pages = all_pages(operator, f"{city}/landmarks", "landmarks", lat=60, lon=10, limit=limit)
        assert "".join(landmark for page in pages for landmark in page) == "fcebad"
    [whole], [brief] = (operator.get(f"{city}/landmarks?limit=1&brief={b}").json()["landmarks"] for b in (False, True))
    assert brief == {"id": "a", "name": "A", "name_language": None, "position": None, "cover": None}
    assert whole.items() > brief.items()
    refusal(operator.get(f"{city}/landmarks?lat=60&lon=10&after=gone"), 404, "not_found")


def test_queries_and_their_feedback_are_logged(operator, traveller, city, tower, signature, town):
    unnamed = traveller.post(f"{city}/search", content=signature).json()["query"]
    operator.post(f"{city}/photos?landmark=tower", content=tower)
    named = traveller.post(f"{city}/search", content=signature).json()["query"]
    traveller.post("/v1/explain", params={"city": city.rpartition("/")[2]}, content=tower).raise_for_status()

    assert traveller.post(f"{city}/queries/{named}/feedback", json={"right": True}).status_code == 204
    traveller.post(f"{city}/queries/{unnamed}/feedback", json={"right": False, "landmark": "tower"})
    refusal(traveller.post(f"{city}/queries/{named}/feedback", json={"right": False}), 409, "conflict")
    refusal(traveller.post(f"{city}/queries/invented/feedback", json={"right": False}), 404, "not_found")

    logged = operator.get(f"{city}/queries").json()["queries"]
    assert [(query["id"], query["landmark"], query["right"], query["true_landmark"]) for query in logged] == [
        (named, "tower", True, None),
        (unnamed, None, False, "tower"),
    ]
    assert operator.get(f"{city}/statistics").json() == {"queries": 2, "named": 1, "right": 1, "wrong": 1}


def test_boosting_reports_the_list_that_is_then_served(operator):
    report = operator.post("/v1/cities/Demoville/boost").json()
    assert operator.get("/v1/cities/Demoville/word-list").headers["etag"] == f'"{report["list_id"]}"'
