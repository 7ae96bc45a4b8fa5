"""Verified search of the real references, in process and under sustained load."""

import json
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.meters import mean_milliseconds, on_core
from benchmarks.speed.report import Findings, Target, at_most, faster, ms

CONNECTIONS = 32
SECONDS = 30
_WARM_UP_SECONDS = 2


def in_process(bench: Bench) -> Findings:
    with bench.home.service() as service:
        search = partial(service.searches.by_signature, CITY)
        search(bench.signatures[0])
        ours = mean_milliseconds(search, bench.signatures * 3)
    work = f"verified search, {len(bench.reference_files)} photos"
    return Findings([faster(work, ours, "COLMAP, top 100 verified", bench.colmap_ms[1], 100)])


def over_http(bench: Bench) -> Findings:
    bodies = bench.scratch / "signatures"
    bodies.write_bytes(b"".join(b"%d:%b" % (len(signature), signature) for signature in bench.signatures))
    with bench.home.serving() as server, on_core(0):
        url = f"{server.url}/v1/cities/{CITY}/search"
        _load(url, bodies, _WARM_UP_SECONDS)
        load = _load(url, bodies, SECONDS)
    ours, theirs = load["requests"] / load["seconds"], 1000 / bench.colmap_ms[0]
    rates = f"{ours:.0f} a second", f"COLMAP, unverified: {theirs:.1f}"
    tail, latencies = load["p99"] / load["median"], (f"p99: {ms(load['p99'])}", f"median: {ms(load['median'])}")
    return Findings(
        [
            Target(
                f"over HTTP, {CONNECTIONS} connections, a core",
                *rates,
                "12x",
                f"{ours / theirs:.1f}x",
                ours >= 12 * theirs,
            ),
            Target("its latency", *latencies, "within 3x", f"{tail:.1f}x", tail <= 3),
            at_most(f"its errors, in {load['requests']:,} requests", load["errors"], 0, "{}"),
        ]
    )


def _load(url: str, bodies: Path, seconds: int) -> dict[str, float]:
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(script), url, "--", str(bodies)]
    figures: dict[str, float] = json.loads(subprocess.check_output(command).splitlines()[-1])
    return figures
