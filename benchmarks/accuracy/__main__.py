"""Measure accuracy against bytes, write the tables of docs/accuracy.md and draw docs/images/accuracy.png.

python -m benchmarks.accuracy                        everything
python -m benchmarks.accuracy default 'scenes-*'     these again; the others keep their figures
python -m benchmarks.accuracy default --tuning       only prints, as does --cities
"""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.accuracy import report
from benchmarks.accuracy.cache import Cache
from benchmarks.accuracy.methods import METHODS
from benchmarks.accuracy.photo_sets import PhotoSets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", default=["*"], help=f"names or patterns, of: {', '.join(METHODS)}")
    parser.add_argument("--photos", type=Path, default=Path("../shared/photos"), help="holds cities/, world/, scenes/")
    parser.add_argument("--cache", type=Path, default=Path("build/accuracy"), help="keeps described photos")
    parser.add_argument("--cities", nargs="+", default=[], help="only these")
    parser.add_argument("--tuning", action="store_true", help="ask with log/, and leave test/ and unknown/ unseen")
    options = parser.parse_args()

    photos = PhotoSets(options.photos, Cache(options.cache), options.cities, options.tuning)
    if missing := set(options.cities) - {*photos.cities, *photos.hard.cities}:
        parser.error(f"{options.photos} has no photos to ask about for {', '.join(sorted(missing))}")
    if not photos.cities and not photos.hard.cities:
        parser.error(f"{options.photos} holds no cities")
    if unknown := [pattern for pattern in options.methods if not any(fnmatch(name, pattern) for name in METHODS)]:
        parser.error(f"there is no method {unknown[0]}")

    partial_run = options.tuning or options.cities
    for name, method in METHODS.items():
        at_hand = {"scenes": not partial_run, "hard": photos.hard.cities}.get(method.table, photos.cities)
        if at_hand and any(fnmatch(name, pattern) for pattern in options.methods):
            results = {name: [report.point_of(outcomes, method) for outcomes in method.measure(photos)]}
            print(report.table(results, every_point=True), end="\n\n", flush=True)
            if not partial_run:
                report.publish(results)


if __name__ == "__main__":
    main()
