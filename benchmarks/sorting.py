"""How well `sort` groups, and how its time grows: `python -m benchmarks.sorting [--sift-only] [HEAP... | COUNT...]`.

A heap is photos of known landmarks under meaningless names in one folder. A count is so many drawn photos.
"""

import argparse
import resource
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from sightmark_server import Sightmark

PHOTOS = Path(__file__).resolve().parents[2] / "shared" / "photos"
HEAPS = {
    "references": ["cities/*/reference"],
    "queries": ["cities/*/log"],
    "hard": [f"hard/cities/{city}/[rl]*" for city in ("delft", "far_views", "museum", "night", "san_francisco")],
    "london": ["hard/cities/london/[rl]*"],
}
VIEWS = 10  # of each drawn landmark


def mix(heap: str, folder: Path) -> dict[str, str]:
    """Returns each file's landmark."""
    paths = sorted(path for part in HEAPS[heap] for path in PHOTOS.glob(f"{part}/*/*.jpg"))
    landmarks = {}
    for number, path in zip(np.random.default_rng(0).permutation(len(paths)), paths, strict=True):
        shutil.copyfile(path, folder / (name := f"IMG_{number:05}.jpg"))
        landmarks[name] = f"{path.parents[2].name}/{path.parent.name}"
    return landmarks


def draw(count: int, folder: Path) -> dict[str, str]:
    """Small views of random patterns. They are easy to tell apart, and serve only for timing."""
    rng, landmarks = np.random.default_rng(0), {}
    for at, number in enumerate(rng.permutation(count)):
        if at % VIEWS == 0:
            pattern = cv2.resize(rng.integers(0, 256, (48, 64), np.uint8), (480, 360), interpolation=cv2.INTER_CUBIC)
        left, top = rng.integers(0, 160), rng.integers(0, 200)
        cv2.imwrite(str(folder / (name := f"IMG_{number:05}.jpg")), pattern[top : top + 160, left : left + 320])
        landmarks[name] = str(at // VIEWS)
    return landmarks


def measure(heap: str, *, sift_only: bool) -> str:
    with tempfile.TemporaryDirectory() as scratch, Sightmark() as guide:
        (source := Path(scratch, "heap")).mkdir()
        landmarks = draw(int(heap), source) if heap.isdigit() else mix(heap, source)
        started = _cpu_seconds()
        report = guide.sort_folder(source, Path(scratch, "sorted"), sift_only=sift_only)
        seconds = _cpu_seconds() - started
    groups, known = [group.photos for group in report.groups], len(set(landmarks.values()))
    pure = sum(max(Counter(map(landmarks.get, group)).values()) for group in groups) / sum(map(len, groups))
    held = sum(map(len, groups[: 2 * known])) / len(landmarks)
    cells = heap, len(landmarks), known, "yes" if report.used_model else "no", len(groups)
    return f"| {' | '.join(map(str, cells))} | {pure:.3f} | {held:.3f} | {seconds:.0f} |"


def _cpu_seconds() -> float:
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + workers.ru_utime + workers.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heaps", nargs="*", default=list(HEAPS))
    parser.add_argument("--sift-only", action="store_true")
    options = parser.parse_args()
    print("| heap | photos | landmarks | model | groups | with their own landmark | in the largest groups | CPU, s |")
    for name in options.heaps:
        print(measure(name, sift_only=options.sift_only), flush=True)
