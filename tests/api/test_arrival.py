import hashlib
import io

from PIL import Image

from sightmark.features.vocabulary import Vocabulary
from sightmark.signature.word_list import WordList
from tests.api.talking import connect, refusal
from tests.client.servers import server_with_model  # noqa: F401


def test_a_position_finds_the_city_its_list_and_its_vocabulary(http):
    [city] = http.get("/v1/cities?lat=35.02&lon=-40.02").json()["cities"]
    assert city == http.get("/v1/cities/Demoville").json()
    assert (city["landmarks"], city["photos"]) == (6, 18)

    response = http.get("/v1/word-list?lat=35.02&lon=-40.02")
    assert response.headers["sightmark-city"] == "Demoville"
    assert response.content == http.get("/v1/cities/Demoville/word-list").content
    word_list = WordList.from_bytes(response.content)
    assert response.headers["etag"] == f'"{word_list.id}"'

    vocabulary = http.get(f"/v1/vocabularies/{word_list.vocabulary_id}")
    assert Vocabulary.from_bytes(vocabulary.content).id == word_list.vocabulary_id
    assert "immutable" in vocabulary.headers["cache-control"]


def test_nowhere_near_a_city(http):
    assert http.get("/v1/cities?lat=-35&lon=140").json() == {"cities": [], "next": None}
    refusal(http.get("/v1/word-list?lat=-35&lon=140"), 404, "not_found")


def test_a_held_list_is_revalidated(http):
    path = "/v1/cities/Demoville/word-list"
    tag = http.get(path).headers["etag"]
    for held in (tag, f"W/{tag}", f'"other", {tag}'):
        response = http.get(path, headers={"If-None-Match": held})
        assert (response.status_code, response.content) == (304, b"")
        assert (response.headers["etag"], response.headers["sightmark-city"]) == (tag, "Demoville")
    assert http.get(path, headers={"If-None-Match": '"other"'}).status_code == 200


def test_what_is_not_there(http):
    assert "sightmark-model" not in http.get("/v1/cities/Demoville/word-list").headers
    for path in ("/v1/model", "/v1/models/" + "0" * 64, "/v1/vocabularies/0123456789abcdef"):
        refusal(http.get(path), 404, "not_found")


def test_the_model_is_announced_and_comes_in_ranges(server_with_model):  # noqa: F811
    with connect(server_with_model) as http:
        model = http.get("/v1/model").json()
        assert http.get("/v1/cities/Demoville/word-list").headers["sightmark-model"] == model["id"]
        start, rest, beyond = (
            http.get(f"/v1/models/{model['id']}", headers={"Range": f"bytes={span}", "If-Range": f'"{model["id"]}"'})
            for span in ("0-99", "100-", f"{model['bytes']}-")
        )
    assert (start.status_code, rest.status_code) == (206, 206)
    assert hashlib.sha256(start.content + rest.content).hexdigest() == model["id"]
    refusal(beyond, 416, "bad_range")


def test_a_thumbnail_has_no_exif(http, town):
    with Image.open(town.references / "clock_tower" / "front.jpg") as original:
        assert original.getexif()
    cover = http.get("/v1/cities/Demoville/landmarks/clock_tower").json()["cover"]
    response = http.get(f"/v1/cities/Demoville/photos/{cover}/thumbnail")
    thumbnail = Image.open(io.BytesIO(response.content))
    assert thumbnail.format == "JPEG" and not thumbnail.getexif()
    assert http.get(response.url, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
