"""`sightmark model install` and `remove` with the real model, as an operator and their clients meet them."""

import subprocess
import time

import httpx
import pytest

from sightmark.signature.coding import decode
from sightmark_server.demo.server_process import COMMAND


def ask(installation, server, town, *options):
    """The landmarks named for two new views."""
    photos = [*town.views.values()][:2]
    answers = installation.json("query", *photos, "--server", server.url, "--city", town.city, *options)
    return [(answer["match"] or {}).get("landmark") for answer in answers]


def signature(installation, server, town, *options):
    path = installation.home / "signature"
    installation.run("sign", town.unknown, "--output", path, "--server", server.url, "--city", town.city, *options)
    return decode(path.read_bytes())


def kill_install_midway(installation):
    """Kill it once the model is stored, while it describes the photos."""
    with subprocess.Popen([*COMMAND, "model", "install"], env=installation.environment) as install:
        while not any(path.is_file() for path in installation.data.glob("**/models/*")):
            assert install.poll() is None
            time.sleep(0.01)
        time.sleep(0.3)
        install.kill()
    assert install.returncode != 0


def test_install_under_a_running_server_and_remove(own_town, town, hub, model):
    expected = [*town.views][:2]
    with own_town.serving() as server:
        good, hub.body = hub.body, hub.body[::-1]
        assert "does not match the checksum" in own_town.run("model", "install", status=1).stderr
        assert httpx.get(f"{server.url}/v1/model").status_code == 404

        hub.body = good
        kill_install_midway(own_town)
        assert ask(own_town, server, town) == expected

        own_town.run("model", "install")
        assert len(hub.asked) == 2
        assert httpx.get(f"{server.url}/v1/model").json()["id"] == model.id
        assert signature(own_town, server, town).code.model_tag == model.tag
        assert signature(own_town, server, town, "--sift-only").code is None
        assert ask(own_town, server, town) == ask(own_town, server, town, "--sift-only") == expected

        own_town.run("model", "remove")
        assert ask(own_town, server, town) == expected
        assert signature(own_town, server, town).code is None
    own_town.run("check")


@pytest.mark.usefixtures("weights")
def test_photos_imported_after_the_install_are_found_from_64_bytes(installation, town):
    installation.run("model", "install")
    installation.run("import", town.references, "--city", town.city)
    with installation.serving() as server:
        assert signature(installation, server, town, "--bytes", 64).code is not None
        photos = [town.references / landmark / "left.jpg" for landmark in town.views]
        answers = installation.json("query", *photos, "--server", server.url, "--city", town.city, "--bytes", 64)
    assert [answer["references"][0]["landmark"] for answer in answers] == [*town.views]
    assert max(answer["bytes"] for answer in answers) <= 64
