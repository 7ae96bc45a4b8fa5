"""The real model, beside the reference implementation. benchmarks/model_reference.py records the latter's output."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
import safetensors.numpy

from sightmark.errors import FormatError, NotFoundError
from sightmark.features.float_network import FloatNetwork
from sightmark.features.integer_network import IntegerNetwork
from sightmark.features.model import DIMENSIONS, INPUT_SIDE, OUTPUT_NAME, Model, central_square
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import Photo, read_photo
from sightmark.signature.learned_code import code_fidelity, decode_code, encode_code
from sightmark.signing import describe_query
from sightmark_server.cores import limit_threads
from sightmark_server.model.graph import Graph
from sightmark_server.model.install import WORLD_MEAN
from sightmark_server.model.network import write_network

HERE = Path(__file__).resolve().parent
DRAWN = HERE / "reference.png"
CLASS_TOKEN = np.loadtxt(HERE / "reference.txt")
PHONE_PYTHON = os.environ.get("SIGHTMARK_TEST_PHONE_PYTHON")
RUNTIMES = pytest.mark.parametrize("runtime", [FloatNetwork, IntegerNetwork])


def unit(vector):
    return vector / np.linalg.norm(vector)


def photo_at(path):
    return read_photo(path.read_bytes())


@RUNTIMES
def test_with_float_weights_the_graph_is_the_reference_implementation(weights, runtime, monkeypatch):
    monkeypatch.setattr(Graph, "quantised", lambda _, matrix: matrix)
    exact = Model(write_network(safetensors.numpy.load(weights), np.zeros(DIMENSIONS, np.float32)), runtime)
    assert exact.describe(photo_at(DRAWN)) == pytest.approx(unit(CLASS_TOKEN), abs=2e-5)


@pytest.fixture(scope="module")
def in_floats(model_file):
    return Model(model_file.read_bytes(), FloatNetwork)


def test_with_8_bit_weights_it_stays_close(in_floats):
    assert in_floats.describe(photo_at(DRAWN)) @ unit(CLASS_TOKEN - np.loadtxt(WORLD_MEAN)) > 0.997


def test_a_servers_codes_match_a_phones(model, in_floats, shared_photos):
    photos = [photo_at(path) for path in sorted(shared_photos.glob("cities/*/log/*/*.jpg"))[::25]]
    cosines = [model.describe(photo) @ in_floats.describe(photo) for photo in photos]
    assert min(cosines) > 0.97
    assert 0.985 < np.mean(cosines) < 0.9999  # floats would be nearer still


def test_the_runtime_keeps_no_id_to_report_with(model_file, tmp_path):
    script = "import sys, sightmark.features.model as m; m.Model.load(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, model_file], env={"HOME": str(tmp_path)}, cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not PHONE_PYTHON, reason="run .ci/android")
def test_the_phones_opencv_gives_the_same_vector(in_floats, model_file):
    script = (
        "import sys, pathlib, sightmark.model as m, sightmark.photos as p;"
        "model, photo = map(pathlib.Path, sys.argv[1:]);"
        "print(m.Model.load(model).describe(p.read_photo(photo.read_bytes())).tolist())"
    )
    printed = subprocess.check_output([PHONE_PYTHON, "-c", script, model_file, DRAWN], cwd=HERE.parents[1] / "shared")
    assert json.loads(printed) == pytest.approx(in_floats.describe(photo_at(DRAWN)), abs=1e-4)


@RUNTIMES
def test_threads_get_the_vectors_that_one_caller_gets(model_file, runtime, town):
    model = Model(model_file.read_bytes(), runtime)
    photos = [photo_at(path) for path in town.views.values()]
    with ThreadPoolExecutor(len(photos)) as pool:
        together = list(pool.map(model.describe, photos))
    assert np.array(together) == pytest.approx(np.array([model.describe(photo) for photo in photos]), abs=1e-5)


def test_53_bytes_find_the_landmark_among_real_photos(model, shared_photos):
    city = shared_photos / "cities" / "toulon"
    names = sorted(folder.name for folder in (city / "log").iterdir())
    references = [path for name in names for path in sorted((city / "reference" / name).iterdir())[:4]]
    vectors = np.array([model.describe(photo_at(path)) for path in references])

    def scores(path):
        return vectors @ decode_code(encode_code(model.describe(photo_at(path)), 53)) / code_fidelity(53)

    known = [scores(min((city / "log" / name).iterdir())) for name in names]
    strangers = [scores(path) for path in sorted((shared_photos / "world" / "distractors").iterdir())[:4]]
    assert [references[each.argmax()].parent.name for each in known] == names
    assert np.max(strangers) < np.max(known, axis=1).min()


@pytest.mark.parametrize("size", [(1, 1), (640, 2), (3, 640)])
def test_a_blank_photo_of_any_shape_gets_a_unit_vector(model, size):
    vector = model.describe(Photo(np.zeros((*size[::-1], 3), np.uint8), None, size))
    assert np.linalg.norm(vector) == pytest.approx(1)


def test_the_network_sees_the_middle_of_the_photo_undistorted():
    rgb = np.zeros((400, 640, 3), np.uint8)
    rgb[110:290, 230:410] = 255  # half as wide as the crop
    expected = np.zeros((INPUT_SIDE, INPUT_SIDE), bool)
    expected[49:147, 49:147] = True
    assert np.array_equal(central_square(rgb)[..., 0] > 127, expected)


@RUNTIMES
def test_a_file_that_is_not_this_model_is_refused(model_file, runtime, tmp_path):
    data = model_file.read_bytes()
    newer = data.replace(OUTPUT_NAME.encode(), OUTPUT_NAME[:-1].encode() + b"9")
    for broken in (b"", DRAWN.read_bytes(), data[: len(data) // 2], data[:-1], newer):
        with pytest.raises(FormatError, match="nstall the model again"):
            Model(broken, runtime)
    with pytest.raises(NotFoundError):
        Model.load(str(tmp_path / "absent"))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_photo_gets_the_same_code_on_one_core_and_on_two(model, threads):
    with limit_threads():
        cv2.setNumThreads(threads)
        photo = photo_at(DRAWN)
        np.testing.assert_array_equal(describe_query(photo, default_vocabulary(), model).vector, model.describe(photo))
