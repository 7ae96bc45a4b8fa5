"""The console in a real Chromium, on a server of its own."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.talking import connect

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        # No name resolves, so neither the page nor the browser itself can reach past loopback.
        yield playwright.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )


@pytest.fixture(scope="module")
def site(browser, imported_town, tmp_path_factory):
    with imported_town.copy(tmp_path_factory.mktemp("console")).serving() as running:
        yield running


@pytest.fixture
def operator(site):
    with connect(site, site.token) as client:
        yield client


@pytest.fixture
def page(browser, site):
    """A page that fails its test on a script error, a breach of its policy or a request to anywhere else."""
    faults = []
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: site.url in request.url or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def signed_in(page, site):
    page.goto("/")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Token").fill(site.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page
