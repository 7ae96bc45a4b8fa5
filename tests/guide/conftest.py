"""The guide in Chromium at a phone's size. A relay in front of the server sees all that is sent, and can fail."""

import numpy as np
import pytest
from sqlalchemy import select

from benchmarks.browser import PHONE
from sightmark.geo import Position
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.tables import landmarks
from tests.client.relay import Relay
from tests.guide.visiting import KEY
from tests.support.browser import browser, faultless  # noqa: F401


@pytest.fixture(scope="session")
def crowd():
    """The positions of 3,000 landmarks within 4 km, by their names, which do not compress."""
    rng = np.random.default_rng(0)
    return {rng.bytes(12).hex(): Position(*rng.uniform((48, 2), (48.036, 2.054)).round(6)) for _ in range(3000)}


@pytest.fixture(scope="session")
def site(imported_town, crowd, tmp_path_factory):
    """With a search key, Demoville, and the city Crowded."""
    installation = imported_town.copy(tmp_path_factory.mktemp("guide"), search_keys=KEY)
    with Service(Settings(data=installation.data)) as service:
        service.cities.add("Crowded")
        service.landmarks.add("Crowded", "unplaced", description="Long. " * 1000)
        with service._stores.catalogue.write() as sql:
            model = sql.execute(select(landmarks).filter_by(id="unplaced")).mappings().one()
            rows = [{**model, "id": id, "name": id, "search_text": id, **vars(at)} for id, at in crowd.items()]
            sql.execute(landmarks.insert(), [row | {"key": 10**6 + n} for n, row in enumerate(rows)])
            sql.exec_driver_sql(f"UPDATE cities SET landmarks = {len(rows) + 1} WHERE id = 'Crowded'")
    with installation.serving() as running:
        yield running


@pytest.fixture
def relay(site):
    with Relay(site.url) as between:
        yield between
    assert [
        request for request in between.requests if "sesame" in request.path + request.headers.get("referer", "")
    ] == []


@pytest.fixture
def page(browser, relay):  # noqa: F811
    with faultless(browser, relay.url, **PHONE) as page:
        yield page
