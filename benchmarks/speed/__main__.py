"""Measure speed and memory beside the peers, and write the tables of docs/performance.md.

python -m benchmarks.speed                                       everything
python -m benchmarks.speed signing http                          these again; the others keep their figures
python -m benchmarks.speed scale --sizes 1000 10000 --dry-run    only prints
"""

import argparse
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from benchmarks import browser
from benchmarks.speed import (
    adding,
    app,
    growth,
    guide,
    importing,
    model,
    phone,
    report,
    scale,
    searching,
    signing,
    starting,
    wire,
)
from benchmarks.speed.bench import Bench, leave_own_settings
from benchmarks.speed.meters import on_core
from sightmark_server.cores import reuse_freed_memory

PARTS = {
    "signing": signing.measure,
    "search": searching.in_process,
    "http": searching.over_http,
    "import": importing.measure,
    "model": model.measure,
    "phone": phone.measure,
    "scale": scale.measure,
    "adding": adding.measure,
    "growth": growth.measure,
    "app": app.measure,
    "commands": starting.commands,
    "cities": starting.many_cities,
    "wire": wire.measure,
    "guide": guide.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"of: {', '.join(PARTS)}")
    parser.add_argument("--photos", type=Path, default=Path("../shared/photos"), help="holds cities/, world/, formats/")
    parser.add_argument("--cache", type=Path, default=user_cache_path("sightmark-benchmark"), help="keeps what is slow")
    parser.add_argument("--sizes", type=int, nargs="+", default=scale.SIZES, help="of the synthetic cities")
    parser.add_argument("--keep", action="store_true", help="leave their segments in the cache, for another run")
    parser.add_argument("--heap", type=int, default=Bench.heap, help="the photos in the smaller heap of `growth`")
    parser.add_argument("--dry-run", action="store_true", help="print the figures, and leave the docs as they are")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")
    if not (options.photos / "cities").is_dir():
        parser.error(f"{options.photos} holds no cities")
    if not find_spec("pycolmap"):
        parser.error("the peer is missing: run `uv sync --group benchmark`")
    if "http" in options.parts and not shutil.which("wrk"):
        parser.error("the part `http` needs wrk: install it, or name the other parts")
    if "model" in options.parts and not (find_spec("torch") and find_spec("transformers")):
        parser.error("the part `model` needs torch and transformers: install them, or name the other parts")
    if {"growth", "guide"} & set(options.parts) and not browser.PROGRAM:
        parser.error("the parts `growth` and `guide` need Chromium: install it, or name the other parts")

    leave_own_settings()
    reuse_freed_memory()  # for the peers as well
    options.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=options.cache) as scratch, on_core(-1):
        folders = options.photos.resolve(), options.cache, Path(scratch)
        bench = Bench(*folders, sorted(options.sizes), options.keep, options.heap)
        for part in options.parts:
            print(f"measuring {part}", file=sys.stderr)
            findings = PARTS[part](bench)
            figures = report.figure_table(findings.figures) if findings.figures else ""
            print(figures, findings.details, sep="\n\n", flush=True)
            if not options.dry_run:
                report.publish(part, findings, PARTS)


if __name__ == "__main__":
    main()
