"""Verified search of the real references, in process and under sustained load."""

import inspect
import json
import subprocess
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.meters import mean_milliseconds, on_core
from benchmarks.speed.report import Figure, Findings, faster, ms
from sightmark.kernels import KERNELS
from sightmark_server import Sightmark

CONNECTIONS = 32
SECONDS = 30
_WARM_UP_SECONDS = 2


def in_process(bench: Bench) -> Findings:
    with bench.home.service() as service:
        search = partial(service.searches.by_signature, CITY)
        search(bench.signatures[0])
        ours = mean_milliseconds(search, bench.signatures * 3)
        with patch.dict(KERNELS, {kernel: inspect.unwrap(kernel) for kernel in KERNELS}):
            in_numpy = mean_milliseconds(search, bench.signatures)
    with Sightmark(bench.home.folder / "data") as guide:
        guide.search(bench.query_files[0], CITY)
        from_file = mean_milliseconds(partial(guide.search, city=CITY), bench.query_files)
    peer = "COLMAP", bench.colmap_ms[1]
    return Findings(
        [
            faster(f"verified search, {len(bench.reference_files)} photos", ours, *peer),
            faster("the same in plain numpy", in_numpy, *peer),
            Figure("`Sightmark.search`, from a photo file", ms(from_file)),
        ]
    )


def over_http(bench: Bench) -> Findings:
    bodies = bench.scratch / "signatures"
    bodies.write_bytes(b"".join(b"%d:%b" % (len(signature), signature) for signature in bench.signatures))
    with bench.home.serving() as server, on_core(0):
        url = f"{server.url}/v1/cities/{CITY}/search"
        _load(url, bodies, _WARM_UP_SECONDS)
        load = _load(url, bodies, SECONDS)
    ours, theirs = load["requests"] / load["seconds"], 1000 / bench.colmap_ms[0]
    rates = f"{ours:.0f} a second", f"COLMAP, unverified: {theirs:.1f}"
    latencies = f"median {ms(load['median'])}, p99 {ms(load['p99'])}, {load['errors']} errors"
    work = f"over HTTP, {CONNECTIONS} connections"
    return Findings([Figure(work, *rates, f"{ours / theirs:.1f}x faster"), Figure("its latency", latencies)])


def _load(url: str, bodies: Path, seconds: int) -> dict[str, float]:
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(script), url, "--", str(bodies)]
    figures: dict[str, float] = json.loads(subprocess.check_output(command).splitlines()[-1])
    return figures
