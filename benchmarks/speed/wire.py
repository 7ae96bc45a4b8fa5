"""Bytes on the wire and the time from photo to answer on a slow link, against uploading a JPEG."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx

from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.link import Link, throttled
from benchmarks.speed.meters import mean_milliseconds
from benchmarks.speed.report import Figure, Findings, faster, ms, table
from sightmark.photos import SIDE, read_photo
from sightmark.photos.writing import jpeg_of
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_client import Client

T = TypeVar("T")

BITS_A_SECOND = 50_000
ROUND_TRIP = 0.4
_PHOTOS = 4


class Cost(NamedTuple):
    up: float
    down: float
    ms: float


def measure(bench: Bench) -> Findings:
    by_size = sorted(bench.query_files, key=lambda file: len(_jpeg(file)))
    files = [by_size[(2 * share + 1) * len(by_size) // (2 * _PHOTOS)] for share in range(_PHOTOS)]
    with bench.home.serving() as server:
        with httpx.Client(base_url=server.url, trust_env=False) as http:
            replies = (http.post(f"/v1/cities/{CITY}/search", content=each) for each in bench.signatures)
            longest = max(len(reply.raise_for_status().content) for reply in replies)
        with throttled(httpx.URL(server.url).port or 80, bits_a_second=BITS_A_SECOND, round_trip=ROUND_TRIP) as link:
            arriving, signed = _signing(link, files, bench.scratch / "traveller")
            uploaded = _uploading(link, files)
    costs = {"arriving in a city, once": arriving}
    costs |= {f"a signature of {budget} bytes": cost for budget, cost in signed.items()}
    costs[f"a {SIDE} px JPEG"] = uploaded
    return Findings(
        [
            faster("photo to answer on a slow link", signed[DEFAULT_BYTES].ms, "a JPEG", uploaded.ms),
            Figure("the longest default answer, before gzip", f"{longest} bytes"),
        ],
        cost_table("sent", costs),
    )


def cost_table(heading: str, costs: dict[str, Cost]) -> str:
    rows = ([name, f"{cost.up:,.0f}", f"{cost.down:,.0f}", ms(cost.ms)] for name, cost in costs.items())
    return table((heading, "bytes up", "bytes down", "time"), rows)


def _signing(link: Link, files: list[Path], cache: Path) -> tuple[Cost, dict[int, Cost]]:
    with Client(link.url, cache=cache) as client:
        arriving, arrival = cost_of(link, client.arrive, [CITY]), client.arrive(CITY)
        searches = {budget: partial(client.search, arrival=arrival, budget=budget) for budget in (128, DEFAULT_BYTES)}
        return arriving, {budget: cost_of(link, search, files) for budget, search in searches.items()}


def _uploading(link: Link, files: list[Path]) -> Cost:
    with httpx.Client(base_url=link.url, trust_env=False, timeout=60) as http:
        http.get("/health")  # opens the connection
        upload = partial(http.post, "/v1/search", params={"city": CITY})
        return cost_of(link, lambda file: upload(content=_jpeg(file)).raise_for_status(), files)


def cost_of(link: Link, ask: Callable[[T], object], items: Sequence[T]) -> Cost:
    up, down = link.up.carried, link.down.carried
    time = mean_milliseconds(ask, items)
    return Cost((link.up.carried - up) / len(items), (link.down.carried - down) / len(items), time)


def _jpeg(file: Path) -> bytes:
    return jpeg_of(read_photo(file.read_bytes()), SIDE)
