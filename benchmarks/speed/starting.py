"""Starts: of the command, and of a server with a thousand cities."""

import time
from itertools import pairwise
from statistics import median

import httpx

from benchmarks.speed.bench import CITY, Bench, Home
from benchmarks.speed.meters import milliseconds, resident_bytes, spaced
from benchmarks.speed.report import Figure, Findings, ms, table
from benchmarks.speed.stocking import stock

CITIES = 1000
CITY_PHOTOS = 20
_IN_USE = 10
_RUNS = 9


def commands(bench: Bench) -> Findings:
    home = bench.home
    helping = median(milliseconds(home.run, "--help") for _ in range(_RUNS))
    with home.serving() as server:
        asking = "--server", server.url, "--city", CITY
        first, *later = (milliseconds(home.run, "query", file, *asking) for file in spaced(bench.query_files, _RUNS))
    return Findings(
        [
            Figure("`sightmark --help`", ms(helping)),
            Figure("`sightmark query`, a new process", ms(median(later))),
            Figure("the same with an empty cache", ms(first)),
        ]
    )


def many_cities(bench: Bench) -> Findings:
    home, rows = Home(bench.scratch / "cities"), []
    entries = bench.synthesiser.entries(CITIES * CITY_PHOTOS, seed=0)
    for present, count in pairwise((0, _IN_USE, CITIES)):
        with home.service() as service:
            for number in range(present, count):
                city = service.cities.add(f"city-{number}").id
                stock(service, city, [f"landmark {photo % 4}" for photo in range(CITY_PHOTOS)], entries)
        rows.append([f"{count:,}", *_served(home, count, bench.signatures[0])])
    header = (
        "cities",
        "start",
        "memory at start",
        f"with {_IN_USE} searched",
        "with all searched",
        "a city's first search",
    )
    return Findings([], table(header, rows))


def _served(home: Home, cities: int, signature: bytes) -> list[str]:
    started = time.perf_counter()
    with home.serving() as server, httpx.Client(base_url=server.url, trust_env=False) as http:
        start, memory, times = time.perf_counter() - started, [resident_bytes(server.process.pid)], []

        def search(number: int) -> None:
            http.post(f"/v1/cities/city-{number}/search", content=signature).raise_for_status()

        for numbers in (range(_IN_USE), range(_IN_USE, cities)):
            times += [milliseconds(search, number) for number in numbers]
            memory.append(resident_bytes(server.process.pid))
    return [f"{start:.1f} s", *(f"{each / 1e6:.0f} MB" for each in memory), ms(median(times))]
