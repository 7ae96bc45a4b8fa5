"""From a photo's file to its signature, against OpenCV's stock read, resize and SIFT."""

from pathlib import Path
from statistics import fmean

import cv2

from benchmarks.speed.bench import Bench
from benchmarks.speed.meters import milliseconds, spaced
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
    vocabulary, sift = default_vocabulary(), cv2.SIFT.create()
    word_list = WordList.neutral(vocabulary)

    def ours(file: Path) -> None:
        sign(read_photo(file.read_bytes()), vocabulary, word_list)

    def stock(file: Path) -> None:
        image = cv2.imread(str(file))
        assert image is not None
        zoom = SIDE / max(image.shape)
        sift.detectAndCompute(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), None)

    _, *times = ((milliseconds(ours, file), milliseconds(stock, file)) for file in (files[0], *files))
    ours_ms, stock_ms = map(fmean, zip(*times, strict=True))
    return faster(f"photo file to signature, {size}", ours_ms, "stock OpenCV", stock_ms)


def at_twelve_megapixels(source: Path, folder: Path) -> Path:
    """Filled out with its own mirror image. Enlarging would smooth the sensor's noise, which is costly to decode."""
    width, height = TWELVE_MEGAPIXELS
    image = cv2.imread(str(source))
    assert image is not None
    filled = cv2.copyMakeBorder(image, 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
    cv2.imwrite(str(folder / source.name), filled, [cv2.IMWRITE_JPEG_QUALITY, 92])
    return folder / source.name
