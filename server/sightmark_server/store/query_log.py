"""The query log: signatures, answers and feedback. It holds no photo or address, and only rounded positions."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Insert, func, select, tuple_

from sightmark.answer import Match
from sightmark.errors import ConflictError, NotFoundError
from sightmark.geo import Position
from sightmark_server.records import LoggedQuery, Page, Statistics
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import Catalogue, insert_into
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.rows import find_city, find_landmark, page_of
from sightmark_server.store.catalogue.tables import CityRow, cities, feedback, position_columns, position_of, queries
from sightmark_server.store.query_ids import ROW_ID, QueryIds, time_of

MAX_WAITING = 10_000  # queries held in memory while the catalogue cannot be written; older ones are dropped
DAY = 86_400
TRIES_SECONDS = 3600  # the tries of one photo follow within this, also on a slow link and between servers' clocks
LOGGED = queries.outerjoin(feedback, (feedback.c.query == queries.c.id) & (feedback.c.city == queries.c.city))


class QueryLog:
    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._seconds, self._most = settings.log_days * DAY, settings.log_queries
        self._waiting: deque[dict[str, Any]] = deque(maxlen=MAX_WAITING)
        self._flushing = threading.Lock()
        self._grown: set[int] = set()  # cities logged to since the last pruning
        self.ids = QueryIds(catalogue.state().secret)

    def record(
        self,
        city: CityRow,
        signature: bytes,
        match: Match | None,
        *,
        guess: Match | None = None,
        near: Position | None = None,
        keep: bool = True,
        follows: str | None = None,
    ) -> str:
        """Returns the query's id at once. The row is written by the next `flush`.

        A try that `follows` a query shares its row, which holds the most confident name, or else the first try.
        """
        now = time.time()
        if follows and abs(now - time_of(follows)) < TRIES_SECONDS:
            query, keep = self.ids.signed_for(city.key, follows), keep and match is not None
        else:
            query = self.ids.make(city.key, now)
        if keep and self._seconds:
            # Rounded as in the answer, so that the log and the client choose the same try.
            answer = {"landmark_id": match and match.landmark, "confidence": match and round(match.confidence, 3)}
            guess = None if match else guess
            answer |= {"guess": guess and guess.landmark, "guess_confidence": guess and round(guess.confidence, 3)}
            answer |= position_columns(near and near.rounded())
            self._waiting.append({"id": query[ROW_ID], "city": city.key, "time": now, "signature": signature, **answer})
        return query

    def flush(self) -> None:
        with self._flushing:
            rows = [self._waiting.popleft() for _ in range(len(self._waiting))]
            if not rows:
                return
            try:
                with self._catalogue.write() as sql:
                    asked = select(cities.c.key).where(cities.c.key.in_({row["city"] for row in rows}))
                    alive = set(sql.scalars(asked.with_for_update(read=True, key_share=True)))
                    if kept := [row for row in rows if row["city"] in alive]:
                        sql.execute(_upsert(sql), sorted(kept, key=lambda row: row["id"]))  # one order: no deadlock
            except Exception:
                self._waiting.extendleft(reversed(rows))
                raise
            self._grown |= alive

    def prune(self) -> None:
        """Apply the limits of age and number."""
        with self._flushing:
            grown, self._grown = self._grown, set()
        with self._catalogue.write() as sql:
            for table in (queries, feedback):
                sql.execute(table.delete().where(table.c.time < self._oldest()))
            for city in grown:
                times = select(queries.c.time).where(queries.c.city == city).order_by(queries.c.time.desc())
                if cut := sql.scalar(times.offset(self._most).limit(1)):
                    sql.execute(queries.delete().where(queries.c.city == city, queries.c.time <= cut))

    def feedback(self, city: str, query: str, *, right: bool, landmark: str | None = None) -> None:
        """Take a traveller's word on an answer, once. The true landmark may come with a "wrong", or after it."""
        with self._catalogue.read() as sql:
            row = find_city(sql, city)
            truth = None if landmark is None else find_landmark(sql, row, landmark).id
        if not self.ids.gave_out(row.key, query) or (asked := time_of(query)) < self._oldest() or not self._seconds:
            raise NotFoundError(f"the log of {row.id} has no query {query!r}")
        verdict = {"query": query[ROW_ID], "city": row.key, "time": asked, "correct": right, "landmark_id": truth}
        with self._catalogue.write() as sql:
            if not sql.scalar(_insert_or_complete(sql).returning(feedback.c.query), verdict):
                raise ConflictError("this query has had its feedback already")

    def page(self, city: str, *, limit: int = 100, after: str | None = None) -> Page[LoggedQuery]:
        """Newest first."""
        self.flush()
        answer = *queries.c["landmark_id", "confidence"], *feedback.c["correct", "landmark_id"]
        size, miss = (
            func.length(queries.c.signature) + queries.c.dropped,
            queries.c["guess", "guess_confidence", "lat", "lon"],
        )
        query = select(*queries.c["id", "time"], size, *answer, *miss).select_from(LOGGED)
        if after is not None:
            last, after = queries.alias(), storable(after)[ROW_ID]
            when = select(last.c.time).where(last.c.id == after).scalar_subquery()
            query = query.where(tuple_(queries.c.time, queries.c.id) < tuple_(when, after))

        def first(count: int) -> Iterator[LoggedQuery]:
            with self._catalogue.read() as sql:
                row = find_city(sql, city)
                newest = query.where(*self._of(row)).order_by(queries.c.time.desc(), queries.c.id.desc())
                for asked, at, *rest, lat, lon in sql.execute(newest.limit(count)):
                    fields: list[Any] = [self.ids.signed_for(row.key, asked), moment(at), *rest, position_of(lat, lon)]
                    yield LoggedQuery(*fields)

        return page_of(limit, first)

    def statistics(self, city: str) -> Statistics:
        self.flush()
        right, wrong = (func.count().filter(feedback.c.correct == verdict) for verdict in (True, False))
        counts = select(func.count(), func.count(queries.c.landmark_id), right, wrong).select_from(LOGGED)
        with self._catalogue.read() as sql:
            return Statistics(*sql.execute(counts.where(*self._of(find_city(sql, city)))).one())

    def lessons(self, city: CityRow, *, sure: float, limit: int) -> list[tuple[bytes, str]]:
        """Signatures with the landmark that they show, by feedback or by a sure answer. Feedback first, then newest."""
        self.flush()
        trusted = func.coalesce(feedback.c.correct, queries.c.confidence >= sure) & queries.c.landmark_id.is_not(None)
        query = (
            select(queries.c.signature, func.coalesce(feedback.c.landmark_id, queries.c.landmark_id))
            .select_from(LOGGED)
            .where(*self._of(city), trusted | feedback.c.landmark_id.is_not(None))
            .order_by(feedback.c.correct.is_(None), queries.c.time.desc())
        )
        with self._catalogue.read() as sql:
            return [(signature, landmark) for signature, landmark in sql.execute(query.limit(limit))]

    def _of(self, city: CityRow) -> tuple[ColumnElement[bool], ...]:
        return queries.c.city == city.key, queries.c.time >= self._oldest()

    def _oldest(self) -> float:
        return time.time() - self._seconds


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def _insert_or_complete(sql: Connection) -> Insert:
    """All that a second verdict can do is add the true landmark to a "wrong" that lacks it."""
    insert = insert_into(sql, feedback)
    new, old = insert.excluded, feedback.c
    completes = ~old.correct & ~new.correct & old.landmark_id.is_(None) & new.landmark_id.is_not(None)
    return insert.on_conflict_do_update(
        index_elements=["query"], set_={"landmark_id": new.landmark_id}, where=completes
    )


def _upsert(sql: Connection) -> Insert:
    """Of two tries, the more confident stays, or else the earlier, whichever server writes first."""
    insert = insert_into(sql, queries)
    new, old = (tuple_(func.coalesce(row.confidence, 0), -row.time) for row in (insert.excluded, queries.c))
    return insert.on_conflict_do_update(index_elements=["id"], set_=dict(insert.excluded), where=new > old)
