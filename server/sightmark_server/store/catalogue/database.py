"""Opening the catalogue, and its two kinds of transaction."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from sqlalchemy import URL, Column, Connection, Engine, Executable, Table, create_engine, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError

from sightmark.errors import DamageError, InputError, MismatchError
from sightmark_server.records import T
from sightmark_server.store.catalogue.faults import RESTORE_IT, database_errors
from sightmark_server.store.catalogue.locks import AdvisoryLocks, BusyError, FileLocks, Locks
from sightmark_server.store.catalogue.reserve import Reserve
from sightmark_server.store.catalogue.tables import StateRow, create_tables, state
from sightmark_server.store.files.storage import StorageError, disk_errors, make_folder

P = ParamSpec("P")
SQLITE_FILE = "catalogue.db"
REVISION = "0006"  # the newest migration; knowing it saves importing Alembic at every start
MIGRATIONS = Path(__file__).with_name("migrations")
WAIT_SECONDS = 60
COPY_TRIES = 20
# Each end gives up on a silent peer after a minute, not the system's two hours, so a dead machine's locks are freed.
KEEPALIVES = [  # libpq's name, the server's, and the value
    ("keepalives_idle", "tcp_keepalives_idle", 30),
    ("keepalives_interval", "tcp_keepalives_interval", 10),
    ("keepalives_count", "tcp_keepalives_count", 3),
    ("tcp_user_timeout", "tcp_user_timeout", 60_000),
]


class Catalogue:
    """The database at `url`, or else SQLite in `folder`, brought up to the newest schema."""

    def __init__(self, folder: Path, url: str | None = None, *, reserve: bool = False) -> None:
        self.engine = _postgres(url) if url else _sqlite(folder / SQLITE_FILE)
        self.locks: Locks = AdvisoryLocks(self.engine) if url else FileLocks(folder / "locks")
        self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ") if url else self.engine
        self._writer = self.engine.execution_options(writes=True)
        self.reserve = Reserve(folder, self.locks) if reserve and not url else None
        try:
            with self.spare_room():
                self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which never waits for a writer."""
        with database_errors(), self._reader.begin() as sql:
            yield sql

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing, and on the disk when the block ends."""
        with database_errors(), self._writer.begin() as sql:
            if self.reserve:
                self.reserve.keep(
                    sql.scalar(text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
                )
            yield sql
            self.locks.confirm(sql)

    def ask(self, reader: Callable[Concatenate[Connection, P], T], /, *arguments: P.args, **options: P.kwargs) -> T:
        """One call of a function that reads, in a transaction of its own."""
        with self.read() as sql:
            return reader(sql, *arguments, **options)

    def values(self, query: Executable) -> Sequence[Any]:
        """The one column that a query selects."""
        return self.ask(lambda sql: sql.scalars(query).all())

    def state(self) -> StateRow:
        return self.ask(StateRow.where)[0]

    def require_room(self) -> None:
        if self.reserve:
            self.reserve.require_room()

    @contextmanager
    def spare_room(self) -> Iterator[None]:
        """On a full disk, this thread has the reserve's space during the block."""
        if not (self.reserve and self.reserve.needed()):
            yield
            return
        with self.reserve.lent(wait=WAIT_SECONDS):
            yield
            with suppress(StorageError):
                self.checkpoint()

    def checkpoint(self) -> None:
        """Move SQLite's log into the database and give back its space, as far as readers allow just now."""
        with database_errors(), closing(self.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute("PRAGMA busy_timeout = 0")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")

    def verify(self) -> None:
        """PostgreSQL has tools of its own for this."""
        if self.engine.dialect.name == "sqlite":
            with self.read() as sql:
                if (verdict := sql.scalar(text("PRAGMA integrity_check(1)"))) != "ok":
                    raise DamageError(f"the catalogue is damaged ({verdict}){RESTORE_IT}")
                if table := sql.scalar(text("PRAGMA foreign_key_check")):
                    raise DamageError(f"the catalogue is damaged (a link from {table} is broken){RESTORE_IT}")

    def close(self) -> None:
        self.engine.dispose()
        if self.reserve:  # takes back what SQLite's own files had of it
            with suppress(StorageError):
                self.reserve.keep(0)

    def _migrate(self) -> None:
        # Under the lock, so that first starts take turns; in one transaction, so that a kill leaves no half schema.
        with self.locks.exclusive("the catalogue's schema", wait=10 * WAIT_SECONDS):
            with self.read() as sql:
                versioned = inspect(sql).has_table("alembic_version")
                revision = sql.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
            if revision == REVISION:
                return
            if revision is None:
                with self.write() as sql:
                    create_tables(sql, REVISION)
                return
            if revision > REVISION:
                raise MismatchError(f"the catalogue has schema {revision}, from a newer Sightmark: upgrade this one")

            from alembic import command, config

            with self.write() as sql:
                alembic = config.Config(attributes={"connection": sql})
                alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(alembic, "head")


def copy_sqlite(folder: Path, target: Path) -> None:
    """Copy a catalogue and its log without opening it, which would write. No connection of this process may be open."""

    def stamps() -> dict[Path, tuple[int, int]]:
        paths = folder / SQLITE_FILE, *folder.glob(f"{SQLITE_FILE}-wal")
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in paths}

    with disk_errors():
        for _ in range(COPY_TRIES):
            (target / f"{SQLITE_FILE}-wal").unlink(missing_ok=True)
            for path in (before := stamps()):
                shutil.copyfile(path, target / path.name)
            if stamps() == before:
                return
    raise BusyError("the catalogue")


def take_numbers(sql: Connection, counter: Column[int], count: int = 1) -> range:
    """Numbers that nothing else has. This locks the one row of `state`, so changes commit one after another."""
    last = sql.execute(state.update().values({counter: counter + count}).returning(counter)).scalar_one()
    return range(last - count + 1, last + 1)


def insert_into(sql: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can be told what to do on a conflict."""
    return sqlite.insert(table) if sql.dialect.name == "sqlite" else postgresql.insert(table)


def _sqlite(path: Path) -> Engine:
    with disk_errors():
        make_folder(path.parent)
        if not path.exists():
            path.touch(mode=0o600)  # it holds the query log, and the folder may be one that others can enter
    url = URL.create("sqlite", database=str(path))
    arguments = {"timeout": WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(sql: Connection) -> None:
        # A transaction that starts by reading cannot wait for the write lock later: it would fail at once.
        sql.exec_driver_sql("BEGIN IMMEDIATE" if sql.get_execution_options().get("writes") else "BEGIN")

    return engine


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("SIGHTMARK_DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST/DATABASE")
    timeouts = {"connect_timeout": 10} | {name: value for name, _, value in KEEPALIVES}
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={name: value for name, value in timeouts.items() if name not in url.query},
            max_overflow=-1,  # a writer holds several connections at once, so a limit could deadlock
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError as error:
        raise InputError("PostgreSQL needs Sightmark's extra `postgres`, which is not installed") from error

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Not as options at startup, which PgBouncer refuses.
        connection.execute("; ".join(f"SET {name} = {value}" for _, name, value in KEEPALIVES))
        connection.commit()

    return engine
