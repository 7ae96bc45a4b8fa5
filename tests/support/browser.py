"""Chromium for tests, with pages that may do nothing wrong."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PROGRAM, chromium

expect.set_options(timeout=30_000)

# Each window would load its address bar's pop-ups as web pages, which doubles what a page costs. The flag replaces
# Playwright's own, so the features that Playwright turns off follow.
_UNWANTED = """WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
    AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
    HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints
    PaintHolding PreconnectToSearch ThirdPartyStoragePartitioning"""
LEAN = ["--disable-gpu", f"--disable-features={','.join(_UNWANTED.split())}"]


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="module")
def browser():
    require(PROGRAM, "needs Chromium on the PATH")
    with chromium(*LEAN) as started:
        yield started


@contextmanager
def faultless(browser, url, **options):
    """A page that fails its test on a script error, a breach of its policy or a request to anywhere but `url`."""
    faults, own = [], (url, "blob:", "data:")
    with browser.new_context(base_url=f"{url}/", **options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("filechooser", lambda _: None)  # listening starts late, and a key press would outrun it
        yield page
    assert faults == []


def tab_to(page, name):
    """Reach a control with the Tab key alone."""
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("(document.activeElement.labels?.[0] ?? document.activeElement).innerText").startswith(name):
            return
    raise AssertionError(f"the keyboard does not reach {name!r}")
