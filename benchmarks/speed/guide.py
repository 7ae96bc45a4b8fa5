"""The web guide on the slow link, in a real Chromium at a phone's size."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import Page

from benchmarks.browser import PHONE, block_pictures, chromium, photograph
from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.link import Link, throttled
from benchmarks.speed.meters import spaced
from benchmarks.speed.report import Findings
from benchmarks.speed.signing import at_twelve_megapixels
from benchmarks.speed.wire import BITS_A_SECOND, ROUND_TRIP, Cost, cost_of, cost_table

_PHOTOS = 4
_LARGE = "formats/berlin_2.jpg"


def measure(bench: Bench) -> Findings:
    with (
        bench.home.serving() as server,
        throttled(httpx.URL(server.url).port or 80, bits_a_second=BITS_A_SECOND, round_trip=ROUND_TRIP) as link,
        chromium() as browser,
        browser.new_context(**PHONE) as context,
    ):
        page, files = context.new_page(), spaced(bench.query_files, _PHOTOS)
        block_pictures(page)
        costs = {"a first visit": _visit(link, page), "a later visit": _visit(link, page)}
        costs["a photo"] = _photos(link, page, files)
        costs["a photo of 12 MP"] = _photos(link, page, [at_twelve_megapixels(bench.root / _LARGE, bench.scratch)])
        with browser.new_context(**PHONE) as other:
            _open(hurried := other.new_page(), link.url)
            costs["a photo while pictures load"] = cost_of(link, partial(_ask, hurried), files[:1])
    return Findings([], cost_table("guide", costs))


def _open(page: Page, url: str) -> None:
    page.goto(f"{url}/guide/{CITY}")
    page.wait_for_function("() => document.querySelector('.tiles')")


def _visit(link: Link, page: Page) -> Cost:
    """The time is until the landmarks are listed. The bytes include what the service worker fetches afterwards."""
    page.goto("about:blank")
    up, down = link.up.carried, link.down.carried
    shown = cost_of(link, partial(_open, page), [link.url])
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    return Cost(link.up.carried - up, link.down.carried - down, shown.ms)


def _photos(link: Link, page: Page, files: Sequence[Path]) -> Cost:
    """The worst of them, each on a quiet link."""
    costs = []
    for file in files:
        costs.append(cost_of(link, partial(_ask, page), [file]))
        page.wait_for_function("() => !document.querySelector('.spinner')")
    return max(costs, key=lambda cost: cost.ms)


def _ask(page: Page, file: Path) -> None:
    """From choosing the file until the name, or "not known", is on the screen."""
    photograph(page, file)
    page.wait_for_function("() => document.querySelector('.cover, .question')")
