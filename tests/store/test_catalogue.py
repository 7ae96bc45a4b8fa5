"""The schema, first starts, locks, settings and the token."""

import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import text

from sightmark.errors import InputError, MismatchError
from sightmark_server.service import Service
from sightmark_server.settings import Settings, load_settings
from sightmark_server.store.access import Access
from sightmark_server.store.catalogue.database import MIGRATIONS, REVISION
from sightmark_server.store.catalogue.locks import BusyError
from sightmark_server.store.catalogue.tables import metadata
from sightmark_server.store.stores import open_catalogue
from tests.store import first_schema

OPEN = """
import sys, time
from sightmark_server.store.catalogue.database import Catalogue
from pathlib import Path
print(flush=True); input()
catalogue = Catalogue(Path(sys.argv[1]), sys.argv[2] or None)
"""


def start(script, settings):
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    command = [sys.executable, "-c", script, settings.data, url]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("released", [False, True])
def test_a_new_and_a_migrated_catalogue_have_the_tables_that_the_code_uses(settings, released):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    if released:
        with closing(open_catalogue(settings)) as catalogue, catalogue.write() as sql:
            metadata.drop_all(sql)
            with Operations.context(MigrationContext.configure(sql)):
                first_schema.create()
            sql.execute(text("UPDATE alembic_version SET version_num = '0001'"))
    with closing(open_catalogue(settings)) as catalogue, catalogue.read() as sql:
        assert compare_metadata(MigrationContext.configure(sql), metadata) == []


@pytest.mark.slow
def test_first_starts_at_one_moment_all_succeed(settings):
    starters = [start(OPEN, settings) for _ in range(3)]
    for starter in starters:
        starter.stdout.readline()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda starter: starter.communicate("\n"), starters))
    assert [starter.returncode for starter in starters] == [0, 0, 0]


def test_a_kill_in_the_middle_of_the_first_start_leaves_no_half_schema(settings):
    trap = """
import os, sqlalchemy as sa
sa.event.listen(sa.Table, "after_create", lambda table, *_, **__: table.name == "landmarks" and os._exit(9))
"""
    with start(trap + OPEN, settings) as starter:
        starter.communicate("\n")
    assert starter.returncode == 9
    with Service(settings) as service:
        assert service.cities.add("a").id == "a"


def test_a_catalogue_from_a_newer_release_is_refused(settings):
    with closing(open_catalogue(settings)) as catalogue, catalogue.write() as sql:
        sql.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(MismatchError, match="upgrade"):
        Service(settings)


def test_a_lock_keeps_others_out_until_its_holder_is_killed(settings):
    hold = "\nwith catalogue.locks.exclusive('x', wait=9):\n print(flush=True); time.sleep(99)"
    with start(OPEN + hold, settings) as holder, closing(open_catalogue(settings)) as catalogue:
        try:
            print(file=holder.stdin, flush=True)
            holder.stdout.readline(), holder.stdout.readline()
            with pytest.raises(BusyError), catalogue.locks.exclusive("x", wait=0):
                pass
        finally:
            holder.kill()
        with catalogue.locks.exclusive("x", wait=30), pytest.raises(BusyError), catalogue.locks.exclusive("x", wait=0):
            pass


def test_readers_share_a_lock_and_keep_a_writer_out(settings):
    with closing(open_catalogue(settings)) as catalogue:
        lock = catalogue.locks.read_write
        with lock("x", write=False, wait=0):
            with lock("x", write=False, wait=0):
                pass
            with pytest.raises(BusyError), lock("x", write=True, wait=0):
                pass
        with lock("x", write=True, wait=0), pytest.raises(BusyError), lock("x", write=False, wait=0):
            pass


def test_storage_of_another_catalogue_is_refused_rather_than_swept(tmp_path):
    Service(Settings(data=tmp_path)).close()
    (tmp_path / "catalogue.db").unlink()
    with pytest.raises(MismatchError, match="another catalogue"):
        Service(Settings(data=tmp_path))


def test_the_catalogue_is_private_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    with Service(Settings(data=tmp_path)):
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("catalogue.db*")} == {0o600}


def test_the_token_is_made_once_and_for_its_owner_alone(tmp_path):
    settings = Settings(data=tmp_path / "data")
    with ThreadPoolExecutor(4) as pool:
        [token] = set(pool.map(lambda _: Access(settings).token, range(4)))
    access = Access(settings)
    assert stat.S_IMODE(access.token_path.stat().st_mode) == 0o600
    assert access.is_operator(token)
    assert not any(map(access.is_operator, [None, "", token[:-1], "é"]))
    assert access.may_search(None)


def test_search_keys_open_search_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGHTMARK_SEARCH_KEYS", "one, two,")
    access = Access(load_settings(data=tmp_path))
    assert [access.may_search(key) for key in ("one", "two", access.token, "", None)] == [True] * 3 + [False] * 2
    assert not access.is_operator("one")


@pytest.mark.parametrize(("name", "value"), [("TOKEN", "hunter2"), ("SEARCH_KEYS", ",,"), ("DATABASE_URL", "hunter2")])
def test_a_bad_setting_is_named_and_not_shown(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(f"SIGHTMARK_{name}", value)
    with pytest.raises(InputError, match=f"SIGHTMARK_{name}") as raised:
        Service(load_settings(data=tmp_path))
    assert value not in str(raised.value)
