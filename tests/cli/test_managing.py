import io
import shutil
import stat

import pytest

from sightmark_server.demo.town import CITY
from sightmark_server.service.service import Service
from sightmark_server.settings import load_settings

IN_TOWN = ("--city", CITY)


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def cities(sightmark):
    return {city["id"]: city for city in sightmark("city", "list", "--json").json}


def test_a_city_from_nothing(sightmark, town):
    assert "No cities yet" in sightmark("city", "list").out
    sightmark("city", "add", "aix", "--name", "Aix [red]en Provence", "--at", "43.53,5.447")
    assert "Aix [red]en Provence" in sightmark("city", "list").out
    sightmark("city", "add", "aix", status=1)
    sightmark("landmark", "add", "fort", "--city", "aix", "--link", "https://example.org", "--at", "43.5,5.4")
    sightmark("landmark", "edit", "fort", "--city", "aix", "--description", "Old", "--link", "")
    added = sightmark(
        "photo", "add", town.folder, town.views["old_fort"], "--city", "aix", "--landmark", "fort", status=1
    )
    assert "added as photo" in added.out
    assert "a folder, not a photo" in added.err
    (fort,) = sightmark("landmark", "list", "--city", "aix", "--json").json
    assert (fort["description"], fort["link"], fort["photos"]) == ("Old", None, 1)
    sightmark("city", "edit", "aix", "--no-position")
    assert cities(sightmark)["aix"]["centre"] == pytest.approx({"lat": 43.5, "lon": 5.4})


def test_moving_and_deleting_photos(in_town):
    first, second, _ = (p["id"] for p in in_town("photo", "list", *IN_TOWN, "--landmark", "old_fort", "--json").json)
    in_town("photo", "delete", first, "9999", *IN_TOWN, status=1)
    assert cities(in_town)[CITY]["photos"] == 18
    in_town("photo", "delete", first, *IN_TOWN)
    in_town("photo", "edit", second, *IN_TOWN, "--background")
    assert len(in_town("photo", "list", *IN_TOWN, "--landmark", "old_fort", "--json").json) == 1
    assert len(in_town("photo", "list", *IN_TOWN, "--background", "--json").json) == 1


def test_listings_go_past_one_page(sightmark):
    with Service(load_settings()) as service:
        service.cities.add("big")
        with service.imports.begin("big") as job:
            job.describe({f"landmark {number}": {"description": "x"} for number in range(230)})
    assert len(sightmark("landmark", "list", "--city", "big", "--json").json) == 230


def test_deleting_a_city_needs_confirmation(in_town, typed):
    typed("")
    assert "--yes" in in_town("city", "delete", CITY, status=1).err
    typed("n\n")
    assert "6 landmarks and 18 photos" in in_town("city", "delete", CITY, status=1).err
    assert CITY in cities(in_town)
    in_town("city", "edit", CITY, "--name", "Old Town")
    assert "no city" in in_town("city", "delete", "Old Town", "--yes", status=1).err
    typed("y\n")
    in_town("city", "delete", "Old Town")
    assert not cities(in_town)


def test_backup_and_restore(in_town, typed, tmp_path):
    before = in_town("photo", "list", *IN_TOWN).out
    assert "1 city with 18 photos" in in_town("backup", tmp_path / "backup").out
    in_town("landmark", "delete", "old_fort", *IN_TOWN)
    typed("n\n")
    in_town("restore", tmp_path / "backup", status=1)
    assert cities(in_town)[CITY]["photos"] == 15
    in_town("restore", tmp_path / "backup", "--yes")
    assert in_town("photo", "list", *IN_TOWN).out == before


def test_check_repairs_what_is_derived_and_fails_on_the_rest(in_town, own_town, town):
    assert "all is well." in in_town("check").out
    stored = sorted((path for path in own_town.data.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    segment = [path for path in stored if "segment" in str(path.relative_to(own_town.data))][-1]
    segment.write_bytes(b"")
    assert "repaired: " in in_town("check").out
    original = (town.references / "old_fort/front.jpg").read_bytes()
    next(path for path in stored if path.exists() and path.read_bytes() == original).unlink()
    assert "DAMAGED: " in in_town("check", status=1).out


def test_boosting_with_a_log_skips_what_it_cannot_use(in_town, town, tmp_path):
    for landmark, photo in {**town.views, "bakery": town.unknown}.items():
        (tmp_path / "log" / landmark).mkdir(parents=True)
        shutil.copy(photo, tmp_path / "log" / landmark)
    (tmp_path / "log/old_fort/half.jpg").write_bytes(town.unknown.read_bytes()[:9000])
    printed = in_town("boost", *IN_TOWN, "--log", tmp_path / "log").out
    assert "6 examples" in printed
    assert "bakery: the city has no such landmark" in printed
    assert "old_fort/half.jpg: the photo is damaged" in printed
    assert "Atlantis" in in_town("boost", "--city", "Atlantis", status=1).err


@pytest.mark.slow
def test_other_schemes_and_vocabularies(sightmark, installation, town, tmp_path):
    own = tmp_path / "own.vocabulary"
    assert "256 words" in sightmark("vocabulary", "train", town.samples, "--output", own, "--words", 256).out
    sightmark("import", town.references, "--city", "own", "--vocabulary", own)
    sightmark("import", town.references, "--city", "printed", "--scheme", "multi-size", "--measure", "cosine")
    assert (cities(sightmark)["printed"]["scheme"], cities(sightmark)["printed"]["measure"]) == ("multi-size", "cosine")
    with installation.serving() as server:
        for city in ("own", "printed"):
            ask = "query", town.references / "old_fort/front.jpg", "--city", city, "--server", server.url, "--json"
            assert sightmark(*ask).json[0]["references"][0]["landmark"] == "old_fort"
    assert str(town.unknown) in sightmark("city", "edit", "own", "--vocabulary", town.unknown, status=1).err


def test_the_token_is_made_once_and_private(sightmark, installation):
    token = sightmark("token").out
    assert len(token) > 20
    assert sightmark("token").out == token
    assert stat.S_IMODE((installation.data / "token").stat().st_mode) == 0o600


def test_a_model_that_cannot_be_read_changes_nothing(sightmark, tmp_path):
    assert str(tmp_path) in sightmark("model", "install", "--from", tmp_path, status=1).err
    assert "No model is installed" in sightmark("model", "remove").out


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["improt"], 2, "import"),
        (["import", "."], 2, "--city"),
        (["query", "a.jpg", "--bytes", "5"], 2, "32"),
        (["query", "a.jpg", "--server", "ftp://x"], 1, "address"),
        (["landmark", "list", "--city", "\x1b[31mred"], 1, "city"),
        (["restore", "no such folder"], 1, "no such folder"),
    ],
)
def test_errors_are_one_clear_line(sightmark, words, status, cause):
    (line,) = sightmark(*words, status=status).err.splitlines()
    assert line.startswith("error: ")
    assert cause in line
    assert line.isprintable()


def test_a_bad_setting_is_named(sightmark, monkeypatch):
    monkeypatch.setenv("SIGHTMARK_LOG_DAYS", "soon")
    assert "SIGHTMARK_LOG_DAYS" in sightmark("city", "list", status=1).err


def test_a_centre_with_swapped_coordinates_gets_a_warning(in_town, town):
    slip = "latitude and longitude seem swapped. Is it 35.0, -40.0?"
    assert slip in in_town("city", "edit", town.city, "--at", "-40,35").err
    assert in_town("city", "edit", town.city, "--at", "35.1,-40").err == ""
    assert slip in in_town("import", town.references, "--city", "Swapped", "--at", "-40,35").err
