import pytest

from sightmark_server.index.entry import describe_reference
from sightmark_server.index.segment import Row
from tests.engine.cities import VOCABULARY, photo_at


@pytest.fixture(scope="session")
def town_ids(town):
    return {building.id: number for number, building in enumerate(town.landmarks, 1)}


@pytest.fixture(scope="session")
def town_rows(town, town_ids):
    paths = enumerate(sorted(town.references.glob("*/*.jpg")), 1)
    return [Row(n, town_ids[path.parent.name], describe_reference(photo_at(path), VOCABULARY)) for n, path in paths]
