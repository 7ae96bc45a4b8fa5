"""docs/signature.md is the specification. Its test vectors must hold, and it must be enough to sign and to decode."""

import json
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

from sightmark.features.sift import extract
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import SIDE, as_photo
from sightmark.signature.coding import Code, Signature, decode, encode
from sightmark.signature.hilbert import scan
from sightmark.signature.learned_code import decode_code, encode_code
from sightmark.signature.word_list import WordList
from sightmark.signing import compress, describe_query
from tests.core import by_the_page
from tests.core.signatures import keypoints, signatures

DOCS = Path(__file__).parents[2] / "docs"
VECTORS = json.loads((DOCS / "signature/vectors.json").read_bytes())
VOCABULARY = by_the_page.read_file(default_vocabulary().to_bytes(), b"SMvo")
WORD_LIST = bytes.fromhex(VECTORS["word_list"])
SINES = np.sin(np.arange(384) ** 2)
VECTOR, MODEL_TAG = SINES / np.linalg.norm(SINES), 0xABCD


class ByTheProduct:
    def __init__(self, rgb):
        photo = as_photo(rgb)
        features, self.query = extract(photo), describe_query(photo, default_vocabulary())
        columns = *features.points.T * SIDE, features.sizes * SIDE, features.scores, features.descriptors
        self.keypoints = [
            dict(zip(VECTORS["keypoints"][0], values, strict=True))
            for values in zip(*columns, self.query.words, self.query.residuals, self.query.distances, strict=True)
        ]

    def sign(self, budget, word_list, code):
        query = replace(self.query, vector=VECTOR, model_tag=MODEL_TAG) if code else self.query
        return compress(query, WordList.from_bytes(word_list), budget)


class ByThePage:
    def __init__(self, rgb, vocabulary=VOCABULARY):
        self.grey, self.vocabulary = by_the_page.grey_of(rgb), vocabulary
        self.keypoints = by_the_page.keypoints_of(self.grey, vocabulary)

    def sign(self, budget, word_list, code):
        levels, vector = by_the_page.read_file(word_list, b"SMwl")["levels"], VECTOR if code else None
        return by_the_page.sign(self.keypoints, self.grey.shape, self.vocabulary, levels, budget, vector, MODEL_TAG)


def pixels(path, size=None):
    with Image.open(path) as image:
        return np.asarray(image.resize(size or image.size))


def described(signature):
    return {
        "vocabulary_tag": signature.vocabulary_tag,
        "word_bits": signature.word_bits,
        "residual_bits": signature.residual_bits,
        "grid": list(signature.grid),
        "keypoints": keypoints(signature),
        "code": signature.code and [signature.code.model_tag, signature.code.data.hex()],
    }


@pytest.mark.parametrize("signer", [ByTheProduct, ByThePage])
def test_the_picture_gives_its_keypoints_and_signatures(signer):
    signed = signer(pixels(DOCS / "signature/picture.png"))
    assert VOCABULARY["id"] == VECTORS["vocabulary_id"]
    assert len(signed.keypoints) == pytest.approx(VECTORS["keypoint_count"], rel=0.01)
    for found, listed in zip(signed.keypoints, VECTORS["keypoints"], strict=False):
        start = found["descriptor"][: len(listed["descriptor"])]
        assert start.tolist() == pytest.approx(listed["descriptor"], abs=0.002)
        assert {**found, "descriptor": 0} == pytest.approx({**listed, "descriptor": 0}, abs=0.01)
    for vector in VECTORS["signatures"]:
        word_list = WORD_LIST if vector["word_list"] else WordList.neutral(default_vocabulary()).to_bytes()
        assert signed.sign(vector["budget"], word_list, vector["code"]).hex() == vector["bytes"]


def test_the_page_shows_the_start_of_the_vectors():
    page = "".join((DOCS / "signature.md").read_text(encoding="utf-8").split())
    assert VECTORS["signatures"][0]["bytes"] in page
    for keypoint in VECTORS["keypoints"][:2]:
        assert "|{x}|{y}|{size}|{score}|{},{},{}|{word}|".format(*keypoint["descriptor"], **keypoint) in page


def test_a_signer_that_follows_the_page_agrees_on_an_upright_picture(town):
    rgb = pixels(town.unknown, (427, 640))
    ours, theirs = ByTheProduct(rgb), ByThePage(rgb)
    for budget, code in (32, True), (66, True), (200, False), (400, True), (512, True), (1500, False), (16384, True):
        wanted, found = (described(decode(signer.sign(budget, WORD_LIST, code))) for signer in (ours, theirs))
        wanted_keypoints, found_keypoints = ({*map(tuple, fields.pop("keypoints"))} for fields in (wanted, found))
        assert found == wanted
        assert len(wanted_keypoints & found_keypoints) >= 0.95 * len(wanted_keypoints | found_keypoints)


def test_a_server_names_a_view_that_was_resized_and_signed_by_the_page(server, town):
    landmark, view = next(iter(town.views.items()))
    with httpx.Client(base_url=f"{server.url}/v1", trust_env=False) as http:
        word_list = http.get(f"/cities/{town.city.lower()}/word-list").content
        vocabulary = http.get(f"/vocabularies/{by_the_page.read_file(word_list, b'SMwl')['vocabulary_id']}").content
        signer = ByThePage(pixels(view, (1000, 750)), by_the_page.read_file(vocabulary, b"SMvo"))
        answer = http.post(f"/cities/{town.city.lower()}/search", content=signer.sign(512, word_list, code=False))
    assert answer.json()["match"]["landmark"] == landmark


@pytest.mark.parametrize(
    ("encoder", "decoder"), [(encode_code, decode_code), (by_the_page.encode_code, by_the_page.decode_code)]
)
def test_the_code_holds(encoder, decoder):
    code = encoder(VECTOR, 16)
    assert code.hex() == VECTORS["code"]["bytes"]
    assert decoder(code)[:8].tolist() == pytest.approx(VECTORS["code"]["decoded"], abs=1e-4)


@pytest.mark.parametrize("vector", VECTORS["containers"])
def test_the_containers_hold(vector):
    data, fields = bytes.fromhex(vector["bytes"]), vector["fields"]
    rows = np.array(fields["keypoints"], np.int64).reshape(-1, 5)
    signature = Signature(
        **{name: fields[name] for name in ("vocabulary_tag", "word_bits", "residual_bits")},
        grid=tuple(fields["grid"]),
        cells=rows[:, :2],
        scales=rows[:, 2],
        words=rows[:, 3],
        residuals=rows[:, 4],
        code=fields["code"] and Code(fields["code"][0], bytes.fromhex(fields["code"][1])),
    )
    assert described(decode(data)) == fields
    assert encode(signature) == data == by_the_page.encode(**fields)


@pytest.mark.parametrize("steps", VECTORS["scans"])
def test_the_scans_hold(steps):
    assert scan(len(steps[0]), len(steps)).tolist() == steps


@settings(derandomize=True, deadline=None, max_examples=40)
@given(signatures(most=40))
def test_a_coder_that_follows_the_page_agrees(signature):
    data = encode(signature)
    fields = described(decode(data))
    assert by_the_page.decode(data) == fields
    assert described(decode(by_the_page.encode(**fields))) == fields
