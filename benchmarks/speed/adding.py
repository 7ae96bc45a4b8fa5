"""One photo added to a small and to a large city."""

import os
import shutil
from pathlib import Path
from statistics import median

from benchmarks.speed.bench import CITY, Bench, Home
from benchmarks.speed.large_cities import landmark_of
from benchmarks.speed.meters import milliseconds, spaced
from benchmarks.speed.report import Figure, Findings, ms
from benchmarks.speed.stocking import stock
from sightmark_server.index.segment import LeanOptions
from sightmark_server.service.service import Service

LARGE = 100_000
_PHOTOS = 25


def measure(bench: Bench) -> Findings:
    homes = [Home(shutil.copytree(bench.home.folder, bench.scratch / name)) for name in ("small", "large")]
    with homes[0].service() as small, homes[1].service() as large:
        count = LARGE - len(bench.reference_files)
        entries = bench.synthesiser.entries(count, seed=0, keypoints=LeanOptions.keypoints)
        stock(large, CITY, [f"synthetic {landmark_of(number)}" for number in range(count)], entries)
        os.sync()
        files = spaced(bench.query_files, _PHOTOS)
        times = [[_added_ms(service, file, bench.signatures[0]) for service in (small, large)] for file in files]
    shutil.rmtree(homes[1].folder)
    few, many = map(median, zip(*times, strict=True))
    return Findings([Figure(f"one photo added to {LARGE:,}", ms(many), f"to {len(bench.reference_files)}: {ms(few)}")])


def _added_ms(service: Service, file: Path, signature: bytes) -> float:
    """Until the photo is durable and a search has been answered from the index that holds it."""

    def add_and_search() -> None:
        service.photos.add(CITY, file.parent.name, file.read_bytes())
        service.searches.by_signature(CITY, signature)

    return milliseconds(add_and_search)
