"""Translations, from a table to every door that names a landmark."""

import shutil

import pytest

from sightmark.errors import InputError
from sightmark_client import Client
from sightmark_server import Sightmark
from tests.api.talking import connect, refusal

LANDMARKS = "/v1/cities/Demoville/landmarks"
TOWER = f"{LANDMARKS}/clock_tower"


@pytest.fixture(scope="module")
def site(imported_town, town, tmp_path_factory):
    installation = imported_town.copy(tmp_path_factory.mktemp("translated"))
    folder = installation.home / "photos"
    shutil.copytree(town.references / "clock_tower", folder / "clock_tower")
    (folder / "landmarks.csv").write_text("folder,Name NL,description_pt\nclock_tower,Klokkentoren,Alta.\n")
    with Sightmark(installation.data) as guide:
        assert guide.import_folder(folder, town.city, language="EN").warnings == []
        guide.edit_landmark("clock_tower", city=town.city, names={"ja": "時計塔"})
    with installation.serving() as running:
        yield running


@pytest.mark.parametrize(
    ("header", "name", "language"),
    [("nl-BE", "Klokkentoren", "nl"), ("en-US,nl;q=0.9", "Clock Tower", "en"), ("sv,ja;q=0.1", "時計塔", "ja")],
)
def test_every_route_that_names_a_landmark(site, town, signature, header, name, language):
    photo = town.views["clock_tower"].read_bytes()
    with connect(site) as http:
        http.headers["Accept-Language"] = header
        asked = [
            (http.get(TOWER), lambda body: body),
            (http.get(LANDMARKS, params={"q": "klokken", "brief": True}), lambda body: body["landmarks"][0]),
            (http.post("/v1/cities/Demoville/search", content=signature), lambda body: body["match"]),
            (http.post("/v1/search", content=photo), lambda body: body["match"]),
            (http.post("/v1/explain", content=photo), lambda body: body["answer"]["match"]),
        ]
    for response, landmark_in in asked:
        landmark = landmark_in(response.json())
        assert (landmark["name"], landmark["name_language"]) == (name, language)
        assert "Accept-Language" in response.headers["vary"]
    assert asked[2][0].json()["match"].get("default_name") == (None if language == "en" else "Clock Tower")


def test_the_operator_sees_the_default_text_and_searches_follow_an_edit(site, signature):
    with connect(site, site.token) as http:
        http.headers["Accept-Language"] = "de, pt-BR"
        assert http.get(TOWER).json()["description"] == "Alta."
        edited = http.patch(TOWER, json={"names": {"de": "Uhrturm"}}).json()
        assert edited == http.get(TOWER, params={"translations": True}).json()
        assert (edited["name"], edited["names"]["de"], edited["descriptions"]) == (
            "Clock Tower",
            "Uhrturm",
            {"pt": "Alta."},
        )
        assert http.post("/v1/cities/Demoville/search", content=signature).json()["match"]["name"] == "Uhrturm"
        assert "'old' is not" in refusal(http.patch(TOWER, json={"names": {"old": "x"}}), 422, "bad_input")


def test_the_client_the_library_and_the_commands(site, town, tmp_path, monkeypatch):
    view = town.views["clock_tower"]
    monkeypatch.setenv("LANGUAGE", "nl_NL:pt")
    with Client(site.url, cache=tmp_path) as client:
        assert client.search(view).match.name == client.landmarks(town.city, "時計")[0].name == "Klokkentoren"
        details = client.landmark(town.city, "clock_tower")
        assert (details.description, details.description_language) == ("Alta.", "pt")
        client.speak("")
        assert client.landmark(town.city, "clock_tower").name == "Clock Tower"
    with pytest.raises(InputError, match="not a language"):
        Client(site.url, language="Dutch!")
    with Sightmark(site.installation.data) as guide:
        assert guide.search(view).match.name == "Clock Tower"
        assert guide.search(view, language="ja").match.name == "時計塔"
        cover = guide.photos(town.city, landmark="clock_tower")[-1].id
        site.installation.run("landmark", "edit", "clock_tower", "--city", town.city, "--cover", cover)
        assert guide.landmark("clock_tower", city=town.city).cover == cover
    assert "時計塔" in site.installation.run("query", view, "--server", site.url, "--language", "ja").stdout
