import io

import pytest
from PIL import Image

from tests.api.talking import refusal
from tests.store.workshop import taken_at

SEARCH = "/v1/cities/Demoville/search"


def jpeg_of(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92)
    return file.getvalue()


def test_a_signature_is_answered(http, signature, town):
    response = http.post(SEARCH, content=signature)
    answer, tower = response.json(), town.landmarks[0]
    assert list(answer) == ["city", "query", "bytes", "match", "references"]
    assert (answer["city"], answer["bytes"]) == ("Demoville", len(signature))
    match = answer["match"]
    assert (match["landmark"], match["name"]) == (tower.id, tower.name)
    assert match["position"] == pytest.approx(vars(tower.position))
    left, top, right, bottom = match["region"]
    assert 0 <= left < right <= 1 and 0 <= top < bottom <= 1
    assert answer["references"][0]["landmark"] == tower.id
    assert f'"{response.headers["sightmark-list"]}"' == http.get("/v1/cities/Demoville/word-list").headers["etag"]


def test_the_default_answer_is_short_and_shorter_still_in_gzip(http, signature):
    plain = http.post(SEARCH, content=signature, headers={"Accept-Encoding": "identity"})
    zipped = http.post(SEARCH, content=signature, headers={"Accept-Encoding": "gzip"})
    assert zipped.num_bytes_downloaded < plain.num_bytes_downloaded <= 600
    assert set(plain.headers) <= {"content-length", "content-type", "sightmark-list", "vary"}


def test_top_and_candidates_set_the_lengths_of_the_lists(http, signature):
    answer = http.post(SEARCH, content=signature, params={"top": 7, "candidates": 2}).json()
    assert len({reference["photo"] for reference in answer["references"]}) == 7
    others = [candidate["landmark"] for candidate in answer["candidates"]]
    assert 1 <= len(others) <= 2 and "clock_tower" not in others


def test_a_photo_gets_the_answer_of_its_signature_however_it_is_sent(http, signature, town):
    photo = town.views["clock_tower"].read_bytes()
    expected = http.post(SEARCH, content=signature, params={"lat": 35, "lon": -40}).json()
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    for response in (
        http.post("/v1/search", content=photo),
        http.post("/v1/search?city=demoville", content=photo, headers=as_curl_sends_it),
        http.post("/v1/search?lat=35.001&lon=-40.001", files={"photo": photo}),
        http.post("/v1/search", files={"any name": ("a.jpg", photo)}, data={"note": "ignored"}),
    ):
        assert response.json() | {"query": None} == expected | {"query": None}


def test_the_budget_of_a_photo_search_is_kept(http, town):
    assert 64 < http.post("/v1/search?bytes=128", content=town.views["town_hall"].read_bytes()).json()["bytes"] <= 128


def test_an_unknown_building_is_not_an_error(http, town):
    assert http.post("/v1/search", content=town.unknown.read_bytes()).json()["match"] is None


def test_a_photo_needs_a_place(http, town):
    bare = jpeg_of(Image.open(town.unknown))
    assert "no position" in refusal(http.post("/v1/search", content=bare), 422, "bad_input")
    assert "both lat and lon" in refusal(http.post("/v1/search?lat=35", content=bare), 422, "bad_input")
    refusal(http.post("/v1/search?lat=0&lon=0", content=town.unknown.read_bytes()), 404, "not_found")


def test_unusable_photos_are_refused_by_cause(http):
    search = "/v1/search?city=Demoville"
    refusal(http.post(search, content=b""), 422, "bad_photo")
    refusal(http.post(search, content=b"not a photo"), 422, "bad_photo")
    refusal(http.post(search, content=jpeg_of(Image.new("L", (640, 480), 128))), 422, "too_little_detail")
    assert "no file" in refusal(http.post(search, files={"photo": (None, "a.jpg")}), 422, "bad_input")
    refusal(http.post(search, files={"a": b"1", "b": b"2"}), 400, "bad_input")
    refusal(
        http.post(search, content=b"x", headers={"Content-Type": "multipart/form-data; boundary=b"}), 400, "bad_input"
    )


def test_unusable_signatures_are_refused(http, signature, town):
    for body in (b"", signature[:-9], signature[:40] + bytes(8) + signature[48:], town.unknown.read_bytes()[:500]):
        refusal(http.post(SEARCH, content=body), 422, "bad_format")


@pytest.mark.parametrize(
    ("method", "target", "status", "code", "cause"),
    [
        ("GET", "/nowhere", 404, "not_found", "Not Found"),
        ("GET", "/console/../pages.py", 404, "not_found", "Not Found"),
        ("GET", "/console/..%2Fpages.py", 404, "not_found", "no such file"),
        ("POST", "/v1/cities/Atlantis/search", 404, "not_found", "Atlantis"),
        ("GET", "/v1/cities/%00%FF", 404, "not_found", "no city"),
        ("PUT", "/v1/cities/Demoville", 405, "method_not_allowed", "DELETE, GET, PATCH"),
        ("POST", SEARCH + "?top=1001", 422, "bad_input", "top"),
        ("GET", "/v1/word-list?lat=nan&lon=0", 422, "bad_input", "lat"),
        ("GET", "/v1/word-list?lat=35", 422, "bad_input", "lon"),
    ],
)
def test_every_failure_has_the_one_shape(http, method, target, status, code, cause):
    assert cause in refusal(http.request(method, target), status, code)


def test_an_explanation_shows_the_evidence(http, signature, town):
    found = http.post("/v1/explain", content=town.views["clock_tower"].read_bytes()).json()
    assert found["answer"]["match"] == http.post(f"{SEARCH}?lat=35&lon=-40", content=signature).json()["match"]
    assert len(found["matches"]) >= 10
    for x, y, *_ in found["matches"]:
        assert min(abs(x - u) + abs(y - v) for u, v in found["keypoints"]) < 0.02
    regions = [grouping["regions"] for grouping in found["groupings"]]
    assert len(regions) > 1 and regions[1:] == [grouping["main"] for grouping in found["groupings"][:-1]]


def test_a_position_adds_what_a_client_needs_and_counts_only_as_rounded(http, town, signature):
    def ask(**position):
        reply = http.post(f"/v1/cities/{town.city}/search", content=signature, params={"candidates": 2, **position})
        return reply.json() | {"query": ""}

    placed, plain = ask(lat=35.00412, lon=-40.00389), ask()
    assert placed == ask(lat=35, lon=-40)
    assert placed.keys() - plain.keys() == {"threshold"}
    for match, bare in zip(
        [placed["match"], *placed["candidates"]], [plain["match"], *plain["candidates"]], strict=True
    ):
        assert match.keys() - bare.keys() == {"log_odds", "viewpoint"}
        assert all(degrees == round(degrees, 3) for degrees in match["viewpoint"].values())
    assert ask(lat=36, lon=-40) == plain
    assert "both lat and lon" in ask(lat=35)["error"]["message"]


@pytest.mark.parametrize("route", ["search", "explain"])
def test_a_photo_is_weighed_within_a_given_city_by_the_given_position_or_else_its_own(http, town, route):
    def used(photo, **position):
        reply = http.post(f"/v1/{route}", content=photo, params={"city": town.city, **position}).json()
        answer = reply.get("answer", reply)
        assert ("threshold" in answer) == ("log_odds" in answer["match"])
        return "threshold" in answer

    own, bare = (view := town.views["old_fort"]).read_bytes(), taken_at(view, None)
    assert used(own) and used(bare, lat=35, lon=-40)
    assert not used(bare) and not used(own, lat=36, lon=-40)
