"""Work with the learned model, beside PyTorch running that model alone at 224 px.

The contenders take turns on each photo, so that other work on the machine slows them alike.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import httpx
import numpy as np

from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.meters import CORES, in_turns, milliseconds, on_cores, processor_milliseconds, spaced
from benchmarks.speed.report import Figure, Findings, faster, slower
from benchmarks.speed.signing import stock_sift
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import open_photo, read_photo
from sightmark.signature.word_list import WordList
from sightmark.signing import sign
from sightmark_server.model.weights import REPOSITORY, REVISION

_PHOTOS = 40
_GUIDE_SIDE, _GUIDE_BYTES = 448, 15_000  # as web/guide/shrink.js sends a picture,
_GUIDE_SEARCH = {"city": CITY, "bytes": 8192, "top": 0, "candidates": 3}  # and web/guide/photos.js asks


def measure(bench: Bench) -> Findings:
    """The server runs the model only where keypoints leave doubt, as they always do of an unlisted place."""
    files, strangers = spaced(bench.query_files, _PHOTOS), spaced(bench.files("world/distractors"), _PHOTOS)
    rows = zip(_on_the_server(bench, files), _on_the_server(bench, strangers), strict=True)
    both = (row for listed, other in rows for row in (listed, other._replace(work="the same of an unlisted place")))
    return Findings([*both, _on_two_threads(bench, files)])


def _on_the_server(bench: Bench, files: list[Path]) -> list[Figure]:
    pictures, peer = {file: _as_the_guide_sends(file) for file in files}, _pytorch(threads=1)
    with bench.imported_with_model[0].serving() as server, httpx.Client(base_url=server.url, timeout=60) as http:

        def search(picture: bytes, **options: object) -> None:
            http.post("/v1/search", params=options, content=picture).raise_for_status()

        def processor_time(file: Path) -> float:
            return processor_milliseconds(server.process.pid, partial(search, file.read_bytes(), city=CITY))

        guide, pytorch, whole, stock = in_turns(
            files,
            lambda file: milliseconds(partial(search, pictures[file], **_GUIDE_SEARCH)),
            lambda _: milliseconds(peer),
            processor_time,
            partial(milliseconds, stock_sift),
        )
    return [
        faster("a guide's picture to its answer, with the model", guide, "PyTorch", pytorch),
        slower("the server's processor time for a 640 px photo, with it", whole, "stock OpenCV", stock),
    ]


def _on_two_threads(bench: Bench, files: list[Path]) -> Figure:
    vocabulary = default_vocabulary()
    with on_cores(CORES[:2]):
        signed = partial(sign, vocabulary=vocabulary, word_list=WordList.neutral(vocabulary))
        model, peer = Model.load(bench.model_file), _pytorch(threads=2)
        ours, theirs = in_turns(
            files,
            _rested(lambda file: signed(open_photo(file), model=model)),
            _rested(lambda _: peer()),
        )
    return faster("photo file to signature with it, on two threads", ours, "PyTorch", theirs)


def _rested(work: Callable[[Path], object]) -> Callable[[Path], float]:
    """Timed once the other contender's threads have stopped spinning."""

    def timed(file: Path) -> float:
        time.sleep(0.25)
        return milliseconds(work, file)

    return timed


def _pytorch(*, threads: int) -> Callable[[], object]:
    """It is spared reading and resizing."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import torch
    import transformers

    torch.set_num_threads(threads)
    network = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    return torch.inference_mode()(partial(network, torch.randn(1, 3, 224, 224)))


def _as_the_guide_sends(file: Path) -> bytes:
    pixels = np.flip(read_photo(file.read_bytes(), side=_GUIDE_SIDE).rgb, axis=2)
    encoded = (cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1] for quality in range(90, 0, -5))
    return next(each for each in encoded if len(each) <= _GUIDE_BYTES).tobytes()
