"""How well `sort` groups photos, and `misses` signatures: `python -m benchmarks.grouping [--sift-only] [PART...]`.

A heap is photos of known landmarks, under meaningless names in one folder. For `misses`, each city's tuning queries are
asked of a city with no landmark.
"""

import argparse
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.bench import leave_own_settings
from sightmark.photos import open_photo
from sightmark_server import Sightmark

PHOTOS = Path(__file__).resolve().parents[2] / "shared" / "photos"
HEAPS = {
    "references": ["cities/*/reference"],
    "hard": [f"hard/cities/{city}/[rl]*" for city in ("delft", "far_views", "museum", "night", "san_francisco")],
}
BUDGETS = (512, 8192)  # the app's signatures, and the web guide's


def sort(guide: Sightmark, heap: str, folder: Path) -> None:
    paths, shown = sorted(path for part in HEAPS[heap] for path in PHOTOS.glob(f"{part}/*/*.jpg")), {}
    (source := folder / heap).mkdir()
    for number, path in zip(np.random.default_rng(0).permutation(len(paths)), paths, strict=True):
        shutil.copyfile(path, source / (name := f"IMG_{number:05}.jpg"))
        shown[name] = f"{path.parents[2].name}/{path.parent.name}"
    report(heap, [group.photos for group in guide.sort_folder(source, folder / f"{heap} sorted").groups], shown)


def misses(guide: Sightmark, budget: int) -> None:
    groups, shown = [], {}
    for folder in sorted(PHOTOS.glob("cities/*/log")):
        city = guide.add_city(f"{folder.parent.name} {budget}").id
        for path in sorted(folder.glob("*/*.jpg")):
            query = guide._service.searches.by_photo(city, open_photo(path), budget=budget).query
            shown[query] = f"{city}/{path.parent.name}"
        groups += [group.queries for group in guide.miss_groups(city) if len(group.queries) > 1]
    report(f"misses of {budget:,} bytes", groups, shown)


def report(part: str, groups: Sequence[Sequence[str]], shown: Mapping[str, str]) -> None:
    """The largest groups are two for each landmark."""
    sizes, landmarks = sorted(map(len, groups), reverse=True), len(set(shown.values()))
    pure = sum(max(Counter(map(shown.get, group)).values()) for group in groups) / sum(sizes)
    held = sum(sizes[: 2 * landmarks]) / len(shown)
    print(f"| {part} | {len(shown)} | {landmarks} | {len(groups)} | {pure:.3f} | {held:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*HEAPS, "misses"])
    parser.add_argument("--sift-only", action="store_true")
    options = parser.parse_args()
    leave_own_settings()
    print("| part | photos | landmarks | groups | with their own landmark | in the largest groups |")
    with TemporaryDirectory() as scratch, Sightmark(Path(scratch, "data")) as guide:
        if not options.sift_only:
            guide.install_model()
        for part in options.parts:
            if part in HEAPS:
                sort(guide, part, Path(scratch))
            else:
                for budget in BUDGETS:
                    misses(guide, budget)


if __name__ == "__main__":
    main()
