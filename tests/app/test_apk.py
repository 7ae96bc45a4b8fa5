"""Run by .ci/android, which assembles the APK's files and an environment with the phone's packages."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from sightmark.signature.coding import decode
from tests.client.relay import Relay

APK, PHONE_PYTHON = os.environ.get("SIGHTMARK_TEST_APK"), os.environ.get("SIGHTMARK_TEST_PHONE_PYTHON")
ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.skipif(not APK, reason="run .ci/android")


def test_the_apk_holds_the_core_and_the_client_and_nothing_else():
    held = {path.relative_to(APK) for path in Path(APK).rglob("*") if path.is_file()}
    needed = {
        path.relative_to(ROOT).with_suffix(".pyc" if path.suffix == ".py" else path.suffix)
        for package in ("shared/sightmark", "mobile_client/sightmark_client")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and path.suffix != ".typed" and "__pycache__" not in path.parts
    }
    assert held == needed | {Path("main.pyc"), Path("sitecustomize.pyc")}


def test_the_app_answers_from_those_files_without_and_with_the_model_and_from_a_pack(
    server_with_model, town, building, tmp_path
):
    environment = os.environ | {"SIGHTMARK_APP_HOME": str(tmp_path), "SDL_VIDEODRIVER": "offscreen"}
    with Relay(server_with_model.url) as relay:
        command = [PHONE_PYTHON, "-I", Path(__file__).with_name("in_apk.py"), APK, relay.url, town.views[building.id]]
        done = subprocess.run(command, env=environment, cwd=APK, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout.splitlines()[-1])
    assert report["opencv"] == "4.12.0"
    assert report["answers"] == [building.id] * 3
    assert building.name in report["screen"]
    assert [decode(body).code is not None for body in relay.bodies] == [False, True]
