"""The engine indexes and searches with the phone's packages alone. .ci/android runs this with the APK's own files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import sightmark

PYTHON = os.environ.get("SIGHTMARK_TEST_PHONE_PYTHON", sys.executable)
APK = os.environ.get("SIGHTMARK_TEST_APK")
CORE = Path(APK, "shared") if APK else Path(sightmark.__file__).parents[1]

SCRIPT = """
import json, sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])
sys.modules.update(dict.fromkeys(["numba", "faiss", "scipy", "pydantic", "sightmark_server"]))

from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import open_photo
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import IndexedPhoto, describe_reference
from sightmark.search.index.segment import Segment
from sightmark.search.search import search
from sightmark.signature.coding import decode
from sightmark.signature.word_list import WordList
from sightmark.signing import sign

vocabulary, (references, queries) = default_vocabulary(), json.loads(sys.argv[2])
photos = (
    IndexedPhoto(number, landmark, describe_reference(open_photo(path), vocabulary))
    for number, (landmark, path) in enumerate(references)
)
index = CityIndex(vocabulary, [(Segment.of(photos, vocabulary), ())])
signatures = (decode(sign(open_photo(path), vocabulary, WordList.neutral(vocabulary))) for path in queries)
print(json.dumps([match and match.landmark_id for match in (search(index, each).match for each in signatures)]))
"""


def test_the_town_is_named_and_its_unknown_building_is_not(town, town_ids):
    references = [(town_ids[path.parent.name], str(path)) for path in town.references.glob("*/*.jpg")]
    queries = [*(str(town.views[landmark]) for landmark in town_ids), str(town.unknown)]
    printed = subprocess.check_output([PYTHON, "-I", "-c", SCRIPT, CORE, json.dumps([references, queries])])
    assert json.loads(printed) == [*town_ids.values(), None]
