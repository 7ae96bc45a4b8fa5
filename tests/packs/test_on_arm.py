"""A phone's processor rounds differently. .ci/android runs this with the APK's files on an emulated one."""

import json
import os
import shlex
import subprocess

import numpy as np
import pytest

from sightmark.signature.coding import decode
from sightmark_client import Client
from tests.engine.test_on_a_phone import CORE

ARM_PYTHON = shlex.split(os.environ.get("SIGHTMARK_TEST_ARM_PYTHON", ""))

SCRIPT = """
import json, platform, sys
from pathlib import Path

core, pack, *photos = sys.argv[1:]
sys.path.insert(0, core)

from sightmark.features.vocabulary import default_vocabulary
from sightmark.packs.pack import Contents
from sightmark.photos import open_photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.index.packed import WholeQuery
from sightmark.signature.word_list import WordList
from sightmark.signing import sign

vocabulary, photos = default_vocabulary(), list(map(open_photo, photos))
city = Contents(Path(pack).read_bytes()).searchable(vocabulary)
queries = (WholeQuery.of(describe_reference(photo, vocabulary), vocabulary, None) for photo in photos)
answers = [city.answer(query, None, 1, 1, ()) for query in queries]
print(json.dumps({
    "machine": platform.machine(),
    "names": [each.answer.match and each.answer.match.landmark for each in answers],
    "confidences": [each.ranked[0].confidence for each in answers],
    "signature": sign(photos[0], vocabulary, WordList.neutral(vocabulary)).hex(),
}))
"""


@pytest.mark.skipif(not ARM_PYTHON, reason="run .ci/android")
def test_arm_signs_and_searches_offline_as_this_machine_does(town, town_pack, server, tmp_path):
    (pack := tmp_path / "pack").write_bytes(town_pack)
    landmarks = sorted(town.views)[:2]
    arguments = ["-I", "-c", SCRIPT, CORE, pack, *map(town.views.get, landmarks), town.unknown]
    arm = json.loads(subprocess.check_output([*ARM_PYTHON, *arguments]))
    here = json.loads(subprocess.check_output([os.environ["SIGHTMARK_TEST_PHONE_PYTHON"], *arguments]))

    assert arm["machine"] == "aarch64"
    assert arm["names"] == here["names"] == [*landmarks, None]
    assert arm["confidences"] == pytest.approx(here["confidences"], abs=0.05)
    theirs, ours = (bytes.fromhex(each["signature"]) for each in (arm, here))
    assert np.isin(decode(theirs).words, decode(ours).words).mean() > 0.9
    with Client(server.url, cache=tmp_path / "cache") as client:
        assert client.send(theirs, city=town.city).match.landmark == landmarks[0]
