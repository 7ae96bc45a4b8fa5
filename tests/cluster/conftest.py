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
def s3():
    with stack.seaweedfs() as access:
        yield access


@pytest.fixture
def backends(postgres, s3):
    """The settings of a new database and a new place in the bucket."""
    psycopg, name = pytest.importorskip("psycopg"), f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres + "postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return {"database_url": postgres + name, "storage_url": f"s3://sightmark/{name}", **s3}


@pytest.fixture
def settings(backends, tmp_path):
    return Settings(data=tmp_path / "data", **backends)
