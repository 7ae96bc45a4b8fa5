"""The console in a real Chromium, on a server of its own."""

import pytest
from playwright.sync_api import expect

from tests.api.talking import connect
from tests.support.browser import browser, faultless  # noqa: F401


@pytest.fixture(scope="module")
def site(browser, imported_town, tmp_path_factory):  # noqa: F811
    with imported_town.copy(tmp_path_factory.mktemp("console")).serving() as running:
        yield running


@pytest.fixture
def operator(site):
    with connect(site, site.token) as client:
        yield client


@pytest.fixture
def page(browser, site):  # noqa: F811
    with faultless(browser, site.url) as page:
        yield page


@pytest.fixture
def signed_in(page, site):
    page.goto("/")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Token").fill(site.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page
