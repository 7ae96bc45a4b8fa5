import uuid

import pytest

from sightmark_server.settings import Settings
from tests.cluster import stack
from tests.store.fixtures import empty, service, town_backup, views  # noqa: F401


@pytest.fixture(scope="session")
def postgres():
    with stack.postgres() as url:
        yield url


@pytest.fixture(scope="session")
def object_store():
    with stack.seaweedfs(synced=False) as store:
        yield store


@pytest.fixture(scope="session")
def s3(object_store):
    return object_store.settings


@pytest.fixture
def backends(postgres, s3):
    """The settings of an emptied database and a new place in the bucket."""
    with pytest.importorskip("psycopg").connect(postgres) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return {"database_url": postgres, "storage_url": f"s3://sightmark/{uuid.uuid4().hex}", **s3}


@pytest.fixture
def settings(backends, tmp_path):
    return Settings(data=tmp_path / "data", **backends)
