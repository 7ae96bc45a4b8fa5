"""From a photo's file to its signature, against OpenCV's stock read, resize and SIFT."""

from functools import partial
from pathlib import Path

import cv2

from benchmarks.speed.bench import Bench
from benchmarks.speed.meters import in_turns, milliseconds, spaced
from benchmarks.speed.report import Figure, Findings, faster
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import SIDE, read_photo
from sightmark.signature.word_list import WordList
from sightmark.signing import sign

TWELVE_MEGAPIXELS = 4032, 3024
_CAMERA_PHOTOS = "berlin_1.jpg", "berlin_2.jpg", "HMD_Nokia_8.3_5G.jpg"


def measure(bench: Bench) -> Findings:
    large = [at_twelve_megapixels(bench.root / "formats" / name, bench.scratch) for name in _CAMERA_PHOTOS]
    return Findings([_race("640 px", spaced(bench.query_files, 60)), _race("12 MP", large * 6)])


def _race(size: str, files: list[Path]) -> Figure:
    vocabulary = default_vocabulary()
    word_list = WordList.neutral(vocabulary)

    def ours(file: Path) -> None:
        sign(read_photo(file.read_bytes()), vocabulary, word_list)

    ours_ms, stock_ms = in_turns(files, partial(milliseconds, ours), partial(milliseconds, stock_sift))
    return faster(f"photo file to signature, {size}", ours_ms, "stock OpenCV", stock_ms)


def stock_sift(file: Path) -> None:
    image = cv2.imread(str(file))
    assert image is not None
    zoom = SIDE / max(image.shape)
    cv2.SIFT.create().detectAndCompute(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), None)


def at_twelve_megapixels(source: Path, folder: Path) -> Path:
    """Filled out with its own mirror image. Enlarging would smooth the sensor's noise, which is costly to decode."""
    width, height = TWELVE_MEGAPIXELS
    image = cv2.imread(str(source))
    assert image is not None
    filled = cv2.copyMakeBorder(image, 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
    cv2.imwrite(str(folder / source.name), filled, [cv2.IMWRITE_JPEG_QUALITY, 92])
    return folder / source.name
