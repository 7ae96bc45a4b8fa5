"""The operator's commands and pages, on a real city and on one ten times its size, by processor time."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias
from unittest.mock import patch

import httpx
import numpy as np

from benchmarks.browser import chromium
from benchmarks.speed import editing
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
_CITY_PAGES = ("", "/photos", "/background", "/offers", "/queries", "/poster", "/landmarks/{landmark}")
_PAGES = ("/", "/cities", "/connect", *("/cities/{city}" + ending for ending in _CITY_PAGES))  # of the console
# Routes that another row times, and those that send one stored file or need a position.
_LEFT_OUT = ("/pack", "/misses", "/groups", "/statistics", "{id}", "/picture", "/model", "/v1/word-list")


class Work(NamedTuple):
    name: str
    group: str  # quick ones share a row


Timing: TypeAlias = tuple[Work, float]


def measure(bench: Bench) -> Findings:
    real, large = (dict(_timings(bench, times)) for times in (1, TIMES))
    members: dict[str, list[Work]] = {}
    for work in real:
        members.setdefault(work.group or work.name, []).append(work)
    rows = []
    for row, works in members.items():
        work = max(works, key=large.__getitem__)
        name = f"the slowest of {len(works)} other {row}: {work.name}" if work.group else row
        rows.append((name, f"{real[work]:.2f}", f"{large[work]:.2f}", f"{large[work] / real[work]:.1f}"))
    return Findings([], table(("work", "real, s", f"{TIMES} times, s", "growth"), rows))


def grow_city(bench: Bench, guide: Sightmark, times: int) -> None:
    real = guide.import_folder(bench.root / REAL / "reference", CITY).added
    entries = bench.synthesiser.entries((times - 1) * real, seed=0)
    enlarge(guide._service, CITY, bench.files(f"{REAL}/reference/*"), entries)


def _timed(work: str, job: Callable[..., object], *arguments: object, group: str = "", process: int = 0) -> Timing:
    started = processor_seconds(process)
    job(*arguments)
    seconds = processor_seconds(process) - started
    print(f"{seconds:7.2f} s  {work}", file=sys.stderr)
    return Work(work, group), seconds


def _timings(bench: Bench, times: int) -> Iterator[Timing]:
    home, queries = Home(bench.scratch / "growth"), bench.files(f"{REAL}/log/*")
    with Sightmark(home.folder / "data") as guide:
        grow_city(bench, guide, times)
        service = guide._service
        signatures = [service.searches.sign(CITY, open_photo(each), GUIDE_BYTES)[0].signature for each in queries]
        stock_log(service, CITY, times * QUERIES, signatures)
        yield from _on_folders(guide, home.folder, bench.heap, times)
        yield from _on_the_city(guide, home.folder, queries[0], bench.model_file)
        stock_log(service, CITY, times * (MANY_QUERIES - QUERIES), signatures)
        yield _timed(f"`misses`, {MANY_QUERIES:,} queries", lambda: (guide.misses(CITY), guide.miss_groups(CITY)))
        yield from _served(home, guide, queries[1:], times)
        yield _timed("`city delete`, with that log", guide.delete_city, CITY)
    shutil.rmtree(home.folder)


def _on_folders(guide: Sightmark, folder: Path, size: int, times: int) -> Iterator[Timing]:
    heap, known = draw_photos(folder / "heap", times * size), draw_photos(folder / "known", times * EVALUATED)
    yield _timed(f"`sort`, {size:,} drawn photos", guide.sort_folder, heap, folder / "sorted")
    yield _timed(f"`evaluate`, {EVALUATED} drawn photos", partial(guide.evaluate, known, budgets=[512], folds=2))
    train = "vocabulary", "train", known, "--output", folder / "vocabulary"
    yield _timed("`vocabulary train`, on those, with its start", Home(folder).run, *train)
    yield _timed("`import` of those", guide.import_folder, known, "drawn")
    yield _timed("`import` again", guide.import_folder, known, "drawn")
    yield _timed("`city edit --scheme` of those", partial(guide.index_city, "drawn", scheme="multi-size"))
    guide.delete_city("drawn")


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


def _served(home: Home, guide: Sightmark, files: list[Path], times: int) -> Iterator[Timing]:
    """The server's share of pages and routes, and the commands that run beside it."""
    photo, token = guide.photos(CITY)[0], guide._service.access.token
    ids = {"city": CITY, "landmark": photo.landmark, "photo": photo.id}
    headers = {"Authorization": f"Bearer {token}"}
    with (
        patch.dict(os.environ, SIGHTMARK_LOG_QUERIES=str(2 * times * MANY_QUERIES)),  # or a search would cut the log
        chromium() as browser,
        home.serving() as server,
        httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=None) as http,
    ):
        timed = partial(_timed, process=server.process.pid)
        yield Work("`serve`, until it answers", ""), processor_seconds(server.process.pid)

        def visit(address: str) -> None:
            with browser.new_page() as page:
                page.add_init_script(f"sessionStorage.setItem('sightmark-token', '{token}')")
                page.goto(f"{server.url}/#{address.format(**ids)}", wait_until="networkidle", timeout=0)
                page.wait_for_selector("main h1")
                assert not page.locator("main [role=alert]:visible").count(), f"{address} shows an error"

        def get(route: str) -> None:
            http.get(route.format(**ids)).raise_for_status()

        yield timed("the console's Misses page", visit, "/cities/{city}/misses")
        for address in _PAGES:
            yield timed(f"`#{address}`", visit, address, group="pages")
        routes = [route for route, methods in http.get("/openapi.json").json()["paths"].items() if "get" in methods]
        for route in (route for route in routes if not route.endswith(_LEFT_OUT)):
            yield timed(editing.route_name("GET", route), get, route, group="GET routes")

        def in_turn(steps: Iterator[editing.Step], timer: Callable[..., Timing]) -> Iterator[Timing]:
            for work, job, group in steps:
                yield timer(work, job, group=group)
                while guide._service.cities_due():  # what the server does after an edit is not the next one's
                    time.sleep(0.1)

        yield from in_turn(editing.routes(http, guide, files, times), timed)
        yield from in_turn(editing.commands(home, server.url, guide, files[len(files) // 2 :], times), _timed)
