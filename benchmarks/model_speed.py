"""Time photo file to signature, with both sections, beside PyTorch running the model alone at 224 px.

    python -m benchmarks.model_speed PHOTOS [--threads 1] [--photos 20]

Needs torch and transformers, which are not among the project's dependencies. The contenders take turns on each
photo, so that other work on the machine slows them alike. With several threads, use an idle machine: PyTorch's
threads spin while they wait for one another.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
import transformers
from threadpoolctl import threadpool_limits

from sightmark.arrays import Floats
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import read_photo
from sightmark.signature.word_list import WordList
from sightmark.signing import sign
from sightmark_server.model.install import prepared_model
from sightmark_server.model.weights import REPOSITORY, REVISION


def contenders() -> dict[str, Callable[[bytes], object]]:
    with prepared_model() as path:
        model = Model.load(path)
    vocabulary = default_vocabulary()
    word_list = WordList.neutral(vocabulary)
    peer = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    pixels = torch.randn(1, 3, 224, 224)  # the peer is spared reading and resizing
    return {
        "PyTorch, the model alone": torch.inference_mode()(lambda _: peer(pixels)),
        "Sightmark, file to vector": lambda data: model.describe(read_photo(data)),
        "Sightmark, file to 512-byte signature": lambda data: sign(
            read_photo(data), vocabulary, word_list, model=model
        ),
    }


def time_in_turns(works: dict[str, Callable[[bytes], object]], photos: list[bytes]) -> dict[str, Floats]:
    """Each contender's median elapsed and processor milliseconds, after a round that warms them up."""
    taken: dict[str, list[Floats]] = {name: [] for name in works}
    for data in photos[:1] + photos:
        for name, work in works.items():
            start = clocks()
            work(data)
            taken[name].append(clocks() - start)
    return {name: np.median(each[1:], axis=0) for name, each in taken.items()}


def clocks() -> Floats:
    return 1000 * np.array([time.perf_counter(), time.process_time()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="PHOTOS")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--photos", type=int, default=20, help="how many, spread over the folder")
    options = parser.parse_args()
    if not (paths := sorted(options.folder.rglob("*.jpg"))):
        parser.error("that folder holds no .jpg photos")
    paths = paths[:: max(1, len(paths) // options.photos)][: options.photos]

    torch.set_num_threads(options.threads)
    cv2.setNumThreads(options.threads)
    with threadpool_limits(options.threads):
        medians = time_in_turns(contenders(), [path.read_bytes() for path in paths])

    print(f"{len(paths)} photos, {options.threads} thread(s), OpenCV {cv2.__version__}, PyTorch {torch.__version__}")
    print("| work | elapsed | processor time |\n| --- | --- | --- |")
    for name, (elapsed, processor) in medians.items():
        print(f"| {name} | {elapsed:.0f} ms | {processor:.0f} ms |")


if __name__ == "__main__":
    main()
