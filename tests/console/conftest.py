"""The console in a real Chromium, on a server of its own."""

from urllib.parse import quote

import pytest

from tests.support.browser import browser, faultless  # noqa: F401


@pytest.fixture(scope="session")
def site(imported_town, tmp_path_factory):
    """Tests leave its Demoville as it is, and make their own cities."""
    with imported_town.copy(tmp_path_factory.mktemp("console")).serving() as running:
        yield running


@pytest.fixture
def page(browser, site):  # noqa: F811
    with faultless(browser, site.url) as page:
        yield page


@pytest.fixture
def signed_in(page, site):
    """It is blank yet, and gets the token again with each load."""
    page.add_init_script(f"sessionStorage.setItem('sightmark-token', '{site.token}')")
    return page


@pytest.fixture
def city(operator, town):
    """The path of `own`, whose landmarks `hall` and `fort` have a photo each. It goes, with any city a test adds."""
    operator.post("/v1/cities", json={"id": "own", "name": "Owntown", "centre": "10, 20"}).raise_for_status()
    for landmark, folder in (("hall", "town_hall"), ("fort", "old_fort")):
        photo = (f"{landmark}.jpg", (town.references / folder / "front.jpg").read_bytes())
        operator.post(f"/v1/cities/own/photos?landmark={landmark}", files={"photo": photo}).raise_for_status()
    yield "/v1/cities/own"
    for each in operator.get("/v1/cities").json()["cities"]:
        if each["id"] != town.city:
            operator.delete(f"/v1/cities/{quote(each['id'], safe='')}", params={"confirm": each["id"]})
