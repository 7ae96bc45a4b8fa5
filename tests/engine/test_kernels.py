"""One text, two ways to run it: over arrays in plain numpy, as on a phone, and compiled, as on a server."""

import os
import shutil
import subprocess
import sys
from binascii import crc_hqx
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sightmark
from sightmark.errors import FormatError
from sightmark.kernels import KERNELS
from sightmark.search.correspondences import _bit_worth
from sightmark.search.index.city import CityIndex
from sightmark.search.index.segment import Segment
from sightmark.search.search import search
from sightmark.search.verification import verify
from sightmark.signature.coding import decode, encode
from sightmark_server.learning.linking import link_photos
from tests.engine.cities import VOCABULARY, asked, photo_at, random_entry, rows_of, view_of


def in_numpy(work):
    with pytest.MonkeyPatch.context() as patch:
        for kernel in KERNELS:
            patch.setitem(KERNELS, kernel, kernel.__wrapped__)
        return work()


@pytest.fixture(scope="module")
def index(town_rows):
    parts = [(Segment.of(rows, VOCABULARY), ()) for rows in (town_rows[:7], town_rows[7:])]
    return CityIndex(VOCABULARY, parts, links=link_photos(CityIndex(VOCABULARY, parts)))


@pytest.mark.parametrize("budget", [32, 512, 4096])
def test_numpy_gives_the_compiled_answers(index, town, budget):
    assert all(run is not kernel.__wrapped__ for kernel, run in KERNELS.items())
    for path in (*town.views.values(), town.unknown):
        signature = asked(photo_at(path), budget=budget)
        compiled, plain = search(index, signature), in_numpy(lambda s=signature: search(index, s))
        assert [hit.score for hit in plain.references] == pytest.approx([h.score for h in compiled.references], 0.02)
        assert (plain.match and plain.match.photo_id) == (compiled.match and compiled.match.photo_id)
        assert plain.candidates[0].confidence == pytest.approx(compiled.candidates[0].confidence, abs=0.01)


@pytest.mark.parametrize("words", [[5], [0], [0, 1, 2, 3]], ids=["no pair", "one word", "more pairs than are kept"])
def test_both_ways_find_the_same_pairs_at_the_extremes(words):
    entry = random_entry(0, 1500)
    entry = replace(entry, words=entry.words % 4)
    index = CityIndex(VOCABULARY, [(Segment.of(rows_of([entry, entry.first(9)], [1, 2]), VOCABULARY), ())])
    signature = replace(view_of(entry, np.arange(0), outliers=600), words=np.resize(words, 600))
    compiled, plain = verify(index, signature, np.arange(2)), in_numpy(lambda: verify(index, signature, np.arange(2)))
    assert compiled.evidence.any() == plain.evidence.any() == (words != [5])
    assert plain.offered == pytest.approx(compiled.offered, rel=1e-3)  # which of equal pairs propose is left open


def test_both_ways_write_the_same_bytes_and_read_or_refuse_damaged_ones_alike(town):
    def read(data):
        try:
            signature = decode(data)
        except FormatError as error:
            return str(error)
        return signature.cells.tolist(), signature.scales.tolist()

    rng, signature = np.random.default_rng(0), asked(photo_at(town.unknown), budget=128)
    data = encode(signature)
    assert data == in_numpy(lambda: encode(signature))
    bodies = [data[2:end] + tail for end in range(2, len(data), 3) for tail in (b"", bytes(9), b"\xff" * 9)]
    bodies += [data[2:8] + rng.bytes(len(data) - 8) for _ in range(300)]
    damaged = [data, *(crc_hqx(body, 0xFFFF).to_bytes(2) + body for body in bodies)]
    outcomes = list(map(read, damaged))
    assert outcomes == in_numpy(lambda: list(map(read, damaged)))
    assert "The coded data is cut short or damaged." in outcomes


def test_a_residual_bits_worth_is_near_its_log_ratio():
    side = np.linspace(-20, 20, 4001, dtype=np.float32)
    assert _bit_worth(side) == pytest.approx(np.log(2 / (1 + np.exp(-side))), abs=0.02)


@pytest.mark.slow
def test_the_compiled_cache_notices_an_edit_to_a_callee_in_another_file(tmp_path):
    core = shutil.copytree(Path(sightmark.__file__).parent, tmp_path / "sightmark", ignore=lambda *_: ["__pycache__"])
    kernel = "from sightmark.kernels import kernel\n"
    (core / "caller.py").write_text(f"{kernel}from sightmark.callee import value\n@kernel\ndef ask(): return value()\n")
    script = "from sightmark.caller import ask; from sightmark_server.index.compiler import *; "
    script += "compile_kernels(); print(ask())"
    for value in ("1", "22"):
        (core / "callee.py").write_text(f"{kernel}@kernel\ndef value(): return {value}\n")
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == value
    assert list(core.glob("__pycache__/caller.ask*.nbi"))
