"""The installed command, a real server and nothing in between."""

import re
import shutil

import pytest

from tests.support.installation import Installation


def named(answer):
    return answer["match"] and answer["match"]["landmark"]


def test_the_demo_answers_and_stays_out_of_the_users_data(tmp_path, town):
    users = Installation(tmp_path, forked=False, database_url=f"sqlite:///{tmp_path}/real.db", search_keys="secret")
    printed = users.run("demo").stdout
    assert all(f"{building.name} (" in printed for building in town.landmarks)
    assert printed.count("not known") == 1
    assert re.search(r"guide is at http://127\.0\.0\.1:\d+/guide/Demoville", printed)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_city_of_one_photo_recognises_another_view_and_sees_changes_live(installation, town, tmp_path):
    installation.forked = False
    (tmp_path / "one/clock_tower").mkdir(parents=True)
    shutil.copy(town.references / "clock_tower/left.jpg", tmp_path / "one/clock_tower")
    installation.run("import", tmp_path / "one", "--city", "Hamlet")
    with installation.serving() as server:
        ask = "query", town.views["clock_tower"], town.unknown, "--server", server.url
        assert list(map(named, installation.json(*ask))) == ["clock_tower", None]
        ask = *ask, town.views["old_fort"]
        installation.run(
            "photo", "add", town.references / "old_fort/front.jpg", "--city", "Hamlet", "--landmark", "fort"
        )
        assert list(map(named, installation.json(*ask))) == ["clock_tower", None, "fort"]


def test_real_photos(installation, shared_photos, tmp_path):
    oxford = shared_photos / "cities/oxford"
    landmarks = ["all_souls", "bodleian", "christ_church", "hertford", "radcliffe_camera"]
    for landmark in landmarks:
        (tmp_path / "oxford" / landmark).mkdir(parents=True)
        for photo in sorted((oxford / "reference" / landmark).iterdir())[:20]:
            shutil.copyfile(photo, tmp_path / "oxford" / landmark / photo.name)
    (tmp_path / "berlin/cathedral").mkdir(parents=True)
    shutil.copyfile(shared_photos / "formats/berlin_1.jpg", tmp_path / "berlin/cathedral/1.jpg")
    installation.run("import", tmp_path / "oxford", "--city", "oxford", "--at", "51.752,-1.258")
    installation.run("import", tmp_path / "berlin", "--city", "berlin")
    installation.run("boost", "--city", "oxford")
    known = [photo for landmark in landmarks for photo in sorted((oxford / "log" / landmark).iterdir())[:6]]
    strangers = sorted((shared_photos / "world/distractors").iterdir())[:30]

    with installation.serving() as server:
        answers = installation.json("query", *known, *strangers, "--at", "51.76,-1.26", "--server", server.url)
        (berlin,) = installation.json("query", shared_photos / "formats/berlin_2.jpg", "--server", server.url)

    assert all(answer["city"] == "oxford" and answer["bytes"] <= 512 for answer in answers)
    names = list(map(named, answers))
    pairs = list(zip(names, (photo.parent.name for photo in known), strict=False))
    assert sum(name == truth for name, truth in pairs) >= 0.65 * len(known)
    assert sum(name not in (truth, None) for name, truth in pairs) <= 1
    assert sum(name is not None for name in names[len(known) :]) <= 1
    assert (berlin["city"], named(berlin)) == ("berlin", "cathedral")
