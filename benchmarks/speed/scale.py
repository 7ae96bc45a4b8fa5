"""Time, memory and accuracy as a city grows, without the learned code, with it, and with a position too."""

import multiprocessing
import os
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.photo_sets import Describer
from benchmarks.speed.bench import Bench
from benchmarks.speed.large_cities import LargeCities, near, positions_of
from benchmarks.speed.meters import resident_bytes
from benchmarks.speed.report import Findings, slower, table
from sightmark.features.vocabulary import default_vocabulary
from sightmark.geo import Position
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import IndexedPhoto
from sightmark.search.index.links import Links
from sightmark.search.search import search
from sightmark.signature.coding import decode
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark.signing import compress
from sightmark_server.cores import reuse_freed_memory
from sightmark_server.index.compiler import compile_kernels, warm_up
from sightmark_server.index.segment import StoredSegment
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.linking import link_photos

SIZES = [1000, 10_000, 100_000, 1_000_000]


@dataclass(frozen=True)
class Trial:
    """What is asked of every size. Links and word list are learned from the real references alone."""

    model_id: str
    links: Links
    queries: list[tuple[bytes, int]]  # each with its landmark
    strangers: list[bytes]
    placed: bool = False  # each query says where it was taken, rounded; a stranger stands at some landmark


class Point(NamedTuple):
    photos: int
    mean_ms: float
    median_ms: float
    resident: float  # bytes a photo
    disk: float
    top1: float
    named: float
    misnamed: float
    strangers: float


def measure(bench: Bench) -> Findings:
    compile_kernels()
    cities, landmarks = large_cities(bench)
    try:
        files = list(cities.segments([len(cities.references), *bench.sizes]))
        os.sync()
        trials = trials_of(bench, files[0], landmarks)
        points = list(zip(*([in_new_process(paths, trial) for paths in files] for trial in trials), strict=True))
    finally:
        if not bench.keep:
            shutil.rmtree(cities.folder, ignore_errors=True)
    header = "photos", "search", "memory a photo", "disk a photo", "top-1", "named", "misnamed", "strangers"
    small, large = points[0][2], points[-1][2]
    work, other = f"search of {large.photos:,} photos, with model and position", f"of {small.photos}"
    mean = slower(work, large.mean_ms, other, small.mean_ms)
    return Findings(
        [mean, slower("its median", large.median_ms, other, small.median_ms)],
        table(header, (_cells(*each) for each in points)),
    )


def large_cities(bench: Bench) -> tuple[LargeCities, dict[str | None, int]]:
    """And the landmarks' numbers."""
    as_code = Describer("model", bench.model.describe)
    samples, codes = bench.in_cities("reference", bench.as_reference), bench.in_cities("reference", as_code)
    landmarks = {name: number for number, name in enumerate(dict.fromkeys(each.landmark for each in samples), 1)}
    references = [
        IndexedPhoto(number, landmarks[sample.landmark], sample.description.with_code(code.description))
        for number, (sample, code) in enumerate(zip(samples, codes, strict=True), 1)
    ]
    real_codes = np.array(bench.elsewhere(as_code))
    return LargeCities(references, bench.synthesiser, real_codes, bench.model.id, bench.cache / "segments"), landmarks


def trials_of(bench: Bench, real: list[Path], landmarks: dict[str | None, int]) -> Iterator[Trial]:
    """From a phone without the model, from one with it, and from one that also knows its position."""
    model, as_code = bench.model, Describer("model", bench.model.describe)
    links = link_photos(index_of(real, model.id, None))
    word_list = boost(index_of(real, model.id, links), None).word_list
    known = bench.in_cities("log", bench.as_query)
    plain = [each.description for each in known + bench.photos.strangers(bench.as_query)]
    codes = [each.description for each in bench.in_cities("log", as_code) + bench.photos.strangers(as_code)]
    coded = [replace(query, vector=code, model_tag=model.tag) for query, code in zip(plain, codes, strict=True)]
    for queries in (plain, coded):
        signatures = [compress(query, word_list, DEFAULT_BYTES) for query in queries]
        labelled = [(signature, landmarks[each.landmark]) for signature, each in zip(signatures, known, strict=False)]
        yield (trial := Trial(model.id, links, labelled, signatures[len(known) :]))
    yield replace(trial, placed=True)


def in_new_process(paths: list[Path], trial: Trial) -> Point:
    """So that all the memory that it gains is the city's. Another process goes first, and warms the file cache."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        return [pool.submit(_tried, paths, trial).result() for _ in range(2)][-1]


def _tried(paths: list[Path], trial: Trial) -> Point:
    """The strangers come first and bring the postings into memory. Each timed query is then asked once only."""
    reuse_freed_memory()
    warm_up()
    before = resident_bytes()
    index = index_of(paths, trial.model_id, trial.links)
    rng = np.random.default_rng(0)

    def standing_at(landmark: int) -> Position | None:
        return (
            Position(*near(index.positions.sites_of(np.array([landmark])), rng)[0]).rounded() if trial.placed else None
        )

    found = (search(index, decode(each), near=standing_at(rng.choice(index.landmark_ids))) for each in trial.strangers)
    strangers = fmean(result.match is not None for result in found)
    times, outcomes = [], []
    for signature, truth in trial.queries:
        position, started = standing_at(truth), time.perf_counter()
        result = search(index, decode(signature), near=position)
        times.append(1000 * (time.perf_counter() - started))
        named = result.match.landmark_id if result.match else None
        outcomes.append((result.references[0].landmark_id == truth, named == truth, named not in (None, truth)))
    photos = index.photo_count
    space = (resident_bytes() - before) / photos, sum(path.stat().st_size for path in paths) / photos
    top1, right, wrong = np.mean(outcomes, axis=0).tolist()
    return Point(photos, fmean(times), median(times), *space, top1, right, wrong, strangers)


def index_of(paths: list[Path], model_id: str, links: Links | None) -> CityIndex:
    parts = [(StoredSegment(path), ()) for path in paths]
    index: CityIndex = CityIndex(
        default_vocabulary(), parts, links=links, model_id=model_id, positions=lambda: positions_of(index)
    )
    return index


def _cells(*points: Point) -> list[str]:
    """Each figure for all three trials; the space is that with the code."""
    space = f"{points[1].resident / 1000:.1f} KB", f"{points[1].disk / 1000:.0f} KB"
    times = "/".join(f"{point.mean_ms:.1f}" for point in points)
    shares = (
        "/".join(f"{share:.2f}" for share in each) for each in zip(*(point[-4:] for point in points), strict=True)
    )
    return [f"{points[0].photos:,}", f"{times} ms", *space, *shares]
