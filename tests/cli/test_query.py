import socket
import subprocess
import sys

import httpx
import pytest
from PIL import Image

from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.store.workshop import write_small_model


@pytest.fixture
def query(sightmark, server):
    return lambda *words, status=0: sightmark("query", *words, "--server", server.url, status=status)


def named(answer):
    return answer["match"] and answer["match"]["landmark"]


def test_one_line_for_each_photo_in_order(query, town, tmp_path):
    Image.new("RGB", (640, 480)).save(tmp_path / "dark.jpg")
    unusable = [tmp_path / "missing.jpg", tmp_path / "dark.jpg", tmp_path, town.references / "landmarks.csv"]
    photos = [*unusable, *town.views.values(), town.unknown]
    answers = query(*photos, "--city", town.city, "--json", "--top", 1000, "--bytes", 400, status=1).json
    assert [answer["photo"] for answer in answers] == list(map(str, photos))
    assert [a["error"]["code"] for a in answers[:4]] == ["bad_photo", "too_little_detail", "bad_photo", "bad_photo"]
    assert [named(answer) for answer in answers[4:]] == [*town.views, None]
    for answer in answers[4:]:
        assert 300 < answer["bytes"] <= 400
        assert len({reference["photo"] for reference in answer["references"]}) == len(answer["references"])


def test_the_photos_own_position_finds_the_city_and_not_known_is_no_failure(query, town):
    first, second = query(town.views["cafe_lumiere"], town.unknown).out.splitlines()
    assert "Café Lumière" in first
    assert f"not known in {town.city}" in second


def test_a_position_is_used_within_a_given_city_unless_that_is_declined(query, town):
    def used(*options):
        [answer] = query(town.views["old_fort"], "--city", town.city, "--json", *options).json
        assert (named(answer), "candidates" in answer) == ("old_fort", False)
        return "threshold" in answer

    assert used() and used("--accuracy", 20)
    assert not used("--no-position")
    assert not used("--at", "-33.9,151.2")


def test_a_servers_only_city_is_searched_where_positions_cannot_tell(installation, town, tmp_path):
    (tmp_path / "photos/fort").mkdir(parents=True)
    Image.open(town.references / "old_fort/front.jpg").save(bare := tmp_path / "photos/fort/bare.png")
    installation.run("import", tmp_path / "photos", "--city", "Unplaced")
    with installation.serving() as server:
        answers = installation.json("query", bare, town.views["old_fort"], "--server", server.url)
        assert [answer["city"] for answer in answers] == ["Unplaced", "Unplaced"]
        installation.run("city", "add", "Second")
        refusal = installation.run("query", bare, "--server", server.url, status=1).stderr
    assert "--city NAME or --at LAT,LON (the server has 'Second', 'Unplaced')" in refusal


def test_cities_and_positions_that_lead_nowhere(query, town):
    assert "no city around" in query(town.unknown, "--at", "-33.9,151.2", status=1).err
    (refusal,) = query(*town.views.values(), "--city", "Atlantis", status=1).err.splitlines()
    assert town.city in refusal
    assert "not both" in query(town.unknown, "--no-position", "--at", "1,2", status=2).err
    assert "is not a position" in query(town.unknown, "--at", "north", status=2).err


def test_a_sideways_photo_is_found_with_rotate_within_the_same_bytes(query, town, tmp_path):
    Image.open(town.views["old_fort"]).rotate(90, expand=True).save(tmp_path / "sideways.png")
    (answer,) = query(tmp_path / "sideways.png", "--city", town.city, "--json", "--rotate", "--bytes", 2000).json
    assert named(answer) == "old_fort"
    assert answer["bytes"] <= 2000


def test_without_a_server_every_photo_still_gets_its_line(sightmark, town):
    with socket.socket() as closed:  # bound, so that it is ours, and not listening
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        answers = sightmark("query", *town.views.values(), "--server", url, "--json", status=1).json
    assert [answer["error"]["code"] for answer in answers] == ["unreachable"] * len(town.views)
    assert "sightmark serve" in answers[0]["error"]["message"]


def test_a_model_that_arrives_damaged_stops_a_batch_at_once(installation, town, tmp_path):
    with Service(Settings(data=installation.data)) as service:
        service.cities.add("a")
        stored = service.models.path(service.models.install(write_small_model(tmp_path / "model.onnx")).id)
    stored.write_bytes(stored.read_bytes()[::-1])
    with installation.serving() as server:
        ask = "query", *town.views.values(), "--city", "a", "--server", server.url
        (refusal,) = installation.run(*ask, status=1).stderr.splitlines()
    assert "--sift-only" in refusal


def test_a_signature_written_by_sign_gets_the_answer(sightmark, server, town, tmp_path):
    sightmark("sign", town.views["town_hall"], "--output", tmp_path / "s", "--server", server.url, "--bytes", 300)
    signature = (tmp_path / "s").read_bytes()
    assert len(signature) <= 300
    assert named(httpx.post(f"{server.url}/v1/cities/{town.city}/search", content=signature).json()) == "town_hall"


def test_sign_never_overwrites_the_photo(sightmark, server, town, tmp_path):
    photo = tmp_path / "photo.jpg"
    photo.write_bytes(town.unknown.read_bytes())
    assert "overwrite" in sightmark("sign", photo, "-o", photo, "--server", server.url, status=1).err
    assert photo.read_bytes() == town.unknown.read_bytes()


def test_keys_and_https_through_a_pairing_link(sightmark, own_town, town, tmp_path):
    trustme = pytest.importorskip("trustme")
    authority, certificate = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    key = own_town.settings["search_keys"] = sightmark("key").out.strip()
    ask = "query", town.views["old_fort"], "--server"
    with own_town.serving("--certificate", certificate, "--private-key", certificate) as server:
        assert "--ca-file" in sightmark(*ask, server.url, "--key", key, status=1).err
        assert "--key" in sightmark(*ask, server.url, "--ca-file", tmp_path / "ca.pem", status=1).err
        assert "Old Fort" in sightmark(*ask, server.url, "--ca-file", tmp_path / "ca.pem", "--key", key).out
        link = sightmark("pair", server.url, "--key", key, "--certificate", certificate).out.strip()
        assert "Old Fort" in sightmark(*ask, link).out


def imported_by(installation, *words):
    command = [sys.executable, "-X", "importtime", "-m", "sightmark_server.cli", *map(str, words)]
    done = subprocess.run(command, env=installation.environment, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_and_query_leave_the_slow_libraries_alone(installation, server, town):
    slow = {"numba", "faiss", "sqlalchemy", "fastapi", "matplotlib", "kivy", "rich"}
    assert not imported_by(installation, "--help") & (slow | {"numpy", "httpx", "pydantic"})
    asking = imported_by(installation, "query", town.unknown, "--server", server.url)
    assert "cv2" in asking
    assert not asking & slow
