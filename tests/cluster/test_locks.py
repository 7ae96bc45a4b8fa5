"""PostgreSQL's locks end soon after their holder's connection, and the holder then does no harm."""

from contextlib import closing

import pytest
from sqlalchemy import text

from sightmark_server.store.catalogue.database import KEEPALIVES, Catalogue
from sightmark_server.store.catalogue.tables import garbage
from sightmark_server.store.files.storage import StorageError

pytestmark = pytest.mark.cluster

CUT_OFF = "SELECT pg_terminate_backend(pid, 9000) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'"


@pytest.fixture
def catalogue(postgres, tmp_path):
    with pytest.importorskip("psycopg").connect(postgres) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with closing(Catalogue(tmp_path, f"{postgres}?keepalives_count=7")) as opened:
        yield opened


def test_both_ends_of_a_session_watch_for_a_dead_peer(catalogue):
    with catalogue.read() as sql:
        ours = sql.connection.driver_connection.info.get_parameters()
        theirs = dict(sql.execute(text("SELECT name, setting FROM pg_settings")).all())
    assert "options" not in ours
    for our_name, their_name, value in KEEPALIVES:
        assert int(theirs[their_name]) == value
        assert int(ours[our_name]) == (7 if our_name == "keepalives_count" else value)


def test_a_holder_that_has_lost_its_lock_cannot_commit(catalogue):
    with catalogue.locks.exclusive("the city", wait=0):
        with catalogue.read() as sql:
            sql.execute(text(CUT_OFF))
        for _ in range(2):
            with pytest.raises(StorageError, match="held the city was lost"), catalogue.write() as sql:
                sql.execute(garbage.insert().values(file="late"))
    with catalogue.locks.exclusive("the city", wait=0), catalogue.write() as sql:
        assert sql.execute(garbage.select()).all() == []
