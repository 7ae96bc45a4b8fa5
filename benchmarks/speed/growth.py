"""The operator's commands and pages, on a real city and on one ten times its size, by processor time."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias
from unittest.mock import patch

import httpx
import numpy as np

from benchmarks.browser import chromium
from benchmarks.speed.bench import CITY, Bench, Home
from benchmarks.speed.meters import processor_seconds
from benchmarks.speed.report import Findings, table
from benchmarks.speed.stocking import enlarge, stock_log
from benchmarks.speed.synthetic import draw_photos
from sightmark.features.model import DIMENSIONS, Model
from sightmark.photos import open_photo
from sightmark_server import Sightmark

REAL = "cities/oxford"
TIMES = 10
QUERIES, MANY_QUERIES = 10_000, 100_000  # in the real city's log: at first, and then for the rows that read it
EVALUATED = 30  # drawn photos
GUIDE_BYTES = 8192  # of a logged signature
PAGES = ("", "/photos", "/misses", "/queries")  # of a city, in the console
# Routes that another row times, and those that send one stored file or need a position.
_LEFT_OUT = ("/pack", "/misses", "/groups", "/statistics", "{id}", "/picture", "/model", "/v1/word-list")

Timing: TypeAlias = tuple[str, float]


def measure(bench: Bench) -> Findings:
    real, large = (dict(_timings(bench, times)) for times in (1, TIMES))
    rows = [(work, f"{real[work]:.2f}", f"{large[work]:.2f}", f"{large[work] / real[work]:.1f}") for work in real]
    return Findings([], table(("work", "real, s", f"{TIMES} times, s", "growth"), rows))


def _timed(work: str, job: Callable[..., object], *arguments: object, process: int = 0) -> Timing:
    print(work, file=sys.stderr)
    started = processor_seconds(process)
    job(*arguments)
    return work, processor_seconds(process) - started


def _timings(bench: Bench, times: int) -> Iterator[Timing]:
    home, queries = Home(bench.scratch / "growth"), bench.files(f"{REAL}/log/*")
    with Sightmark(home.folder / "data") as guide:
        real, service = guide.import_folder(bench.root / REAL / "reference", CITY).added, guide._service
        entries = bench.synthesiser.entries((times - 1) * real, seed=0)
        enlarge(service, CITY, bench.files(f"{REAL}/reference/*"), entries)
        signatures = [service.searches.sign(CITY, open_photo(each), GUIDE_BYTES)[0].signature for each in queries]
        stock_log(service, CITY, times * QUERIES, signatures)
        yield from _on_folders(guide, home.folder, bench.heap, times)
        yield from _on_the_city(guide, home.folder, queries[0], bench.model_file)
        stock_log(service, CITY, times * (MANY_QUERIES - QUERIES), signatures)
        yield _timed(f"`misses`, {MANY_QUERIES:,} queries", lambda: (guide.misses(CITY), guide.miss_groups(CITY)))
        yield from _served(home, guide)
        yield _timed("`city delete`, with that log", guide.delete_city, CITY)
    shutil.rmtree(home.folder)


def _on_folders(guide: Sightmark, folder: Path, size: int, times: int) -> Iterator[Timing]:
    heap, known = draw_photos(folder / "heap", times * size), draw_photos(folder / "known", times * EVALUATED)
    yield _timed(f"`sort`, {size:,} drawn photos", guide.sort_folder, heap, folder / "sorted")
    yield _timed(f"`evaluate`, {EVALUATED} drawn photos", partial(guide.evaluate, known, budgets=[512], folds=2))


def _on_the_city(guide: Sightmark, folder: Path, photo: Path, model: Path) -> Iterator[Timing]:
    service, landmark = guide._service, photo.parent.name
    yield _timed("making a pack", service.packs.get, CITY)
    yield _timed("`photo add`", partial(guide.add_photo, photo, city=CITY, landmark=landmark))
    service.catch_up(CITY)
    yield _timed("updating the pack", service.packs.get, CITY)
    yield _timed("`photo list`", guide.photos, CITY)
    yield _timed("`boost`", guide.boost, CITY)
    yield _timed("`check`", guide.check)
    yield _timed("`backup`", guide.backup, folder / "backup")
    with Sightmark(folder / "restored") as other:
        yield _timed("`restore`", other.restore, folder / "backup")
    with patch.object(Model, "describe", return_value=np.full(DIMENSIONS, DIMENSIONS**-0.5, np.float32)):
        yield _timed("`model install`, without running the network", service.models.install, model)
    yield _timed("`model remove`", guide.remove_model)


def _served(home: Home, guide: Sightmark) -> Iterator[Timing]:
    """The server's share."""
    photo, token = guide.photos(CITY)[0], guide._service.access.token
    headers = {"Authorization": f"Bearer {token}"}
    with (
        home.serving() as server,
        chromium() as browser,
        httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=None) as http,
    ):
        timed = partial(_timed, process=server.process.pid)

        def visit(ending: str) -> None:
            with browser.new_page() as page:
                page.add_init_script(f"sessionStorage.setItem('sightmark-token', '{token}')")
                page.goto(f"{server.url}/#/cities/{CITY}{ending}", wait_until="networkidle", timeout=0)
                page.wait_for_selector("main nav")  # which an error's page lacks

        def get(route: str) -> None:
            http.get(route.format(city=CITY, landmark=photo.landmark, photo=photo.id)).raise_for_status()

        for ending in PAGES:
            yield timed(f"the console's {ending[1:].title() or 'Landmarks'} page", visit, ending)
        routes = [route for route, methods in http.get("/openapi.json").json()["paths"].items() if "get" in methods]
        seconds = [timed(route, get, route)[1] for route in routes if not route.endswith(_LEFT_OUT)]
        yield f"the {len(seconds)} other GET routes together", sum(seconds)
