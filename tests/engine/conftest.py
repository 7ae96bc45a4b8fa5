import pytest

from sightmark.search.index.entry import IndexedPhoto, describe_reference
from sightmark_server.index.compiler import compile_kernels
from tests.engine.cities import VOCABULARY, photo_at


@pytest.fixture(scope="session")
def town_ids(town):
    return {building.id: number for number, building in enumerate(town.landmarks, 1)}


@pytest.fixture(scope="session")
def town_rows(town, town_ids):
    paths = enumerate(sorted(town.references.glob("*/*.jpg")), 1)
    return [
        IndexedPhoto(n, town_ids[path.parent.name], describe_reference(photo_at(path), VOCABULARY)) for n, path in paths
    ]


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    """As on a server. test_kernels.py runs them in plain numpy."""
    compile_kernels()
