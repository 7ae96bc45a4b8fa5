"""The query log: signatures, answers and feedback. It holds no photo or address, and only rounded positions."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Insert, Row, func, select, tuple_

from sightmark.answer import Match
from sightmark.errors import ConflictError, InputError, NotFoundError
from sightmark.geo import Position
from sightmark_server.records import Failed, LoggedQuery, Page, Statistics
from sightmark_server.settings import Settings
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.database import Catalogue, insert_into
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.rows import find_city, find_landmark, page_of
from sightmark_server.store.catalogue.tables import (
    HAS_SIGNATURE,
    CityRow,
    cities,
    feedback,
    position_columns,
    position_of,
    queries,
)
from sightmark_server.store.log_reading import (
    LogOptions,
    Span,
    fates,
    lessons,
    moment,
    names_of,
    newest,
    spare_signatures,
)
from sightmark_server.store.query_ids import ROW_ID, QueryIds, time_of

MAX_WAITING = 10_000  # queries held in memory while the catalogue cannot be written; older ones are dropped
DAY = 86_400
TRIES_SECONDS = 3600  # the tries of one photo follow within this, also on a slow link and between servers' clocks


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
        likeliest: Sequence[Match] = (),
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
            answer |= _guesses(() if match else likeliest)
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
        """Apply the limits of age and number, and drop the signatures that nothing will read: each may have 16 KB."""
        with self._flushing:
            grown, self._grown = self._grown, set()
        with self._catalogue.write() as sql:
            for table in (queries, feedback):
                sql.execute(table.delete().where(table.c.time < self._oldest()))
            for city in grown:
                times = select(queries.c.time).where(queries.c.city == city).order_by(queries.c.time.desc())
                if cut := sql.scalar(times.offset(self._most).limit(1)):
                    sql.execute(queries.delete().where(queries.c.city == city, queries.c.time <= cut))
        emptied = queries.update().values(signature=b"", dropped=func.length(queries.c.signature)).where(HAS_SIGNATURE)
        for city in grown:
            for batch in batched(sorted(self._catalogue.ask(spare_signatures, Span(city, self._oldest())))):
                with self._catalogue.write() as sql:
                    sql.execute(emptied.where(queries.c.id.in_(batch)))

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

    def page(
        self, city: str, *, only: Failed | None = None, limit: int = 100, after: str | None = None
    ) -> Page[LoggedQuery]:
        """Newest first."""
        with self.reading(city) as (sql, span):

            def first(count: int) -> Iterator[LoggedQuery]:
                rows = newest(sql, span, only, count, after=after and storable(after)[ROW_ID])
                names = names_of(
                    sql, span.city, (each for row in rows for each in (row.landmark_id, row.told, row.guess))
                )
                return (self._record(span.city, row, names) for row in rows)

            return page_of(limit, first)

    def statistics(self, city: str) -> Statistics:
        with self.reading(city) as (sql, span):
            counts = fates(sql, span)
        named = sum(count for fate, count in counts.items() if fate.answer)
        right, wrong = (sum(count for fate, count in counts.items() if fate.right is it) for it in (True, False))
        return Statistics(counts.total(), named, right, wrong)

    def lessons(self, city: str) -> list[tuple[bytes, str]]:
        """Signatures to learn from, each with the landmark that it shows."""
        with self.reading(city) as (sql, span):
            return [(signature, landmark) for signature, landmark in sql.execute(lessons(span, queries.c.signature))]

    @contextmanager
    def reading(self, city: str, days: float | None = None) -> Iterator[tuple[Connection, Span]]:
        """One view of all that has been recorded, or of the last `days`."""
        if days is not None and not days > 0:
            raise InputError(f"a period is a number of days above 0, not {days}")
        self.flush()
        with self._catalogue.read() as sql:
            yield sql, Span(find_city(sql, city).key, max(self._oldest(), time.time() - days * DAY if days else 0))

    def _record(self, city: int, row: Row[*tuple[Any, ...]], names: Mapping[str | None, str]) -> LoggedQuery:
        return LoggedQuery(
            self.ids.signed_for(city, row.id),
            moment(row.time),
            row.size,
            row.landmark_id,
            row.confidence,
            row.correct,
            row.told,
            row.guess,
            row.guess_confidence,
            position_of(row.lat, row.lon),
            landmark_name=names.get(row.landmark_id),
            true_landmark_name=names.get(row.told),
            guess_name=names.get(row.guess),
        )

    def _oldest(self) -> float:
        return time.time() - self._seconds


def _guesses(likeliest: Sequence[Match]) -> dict[str, Any]:
    guess, rival, *_ = *likeliest, None, None
    return {
        "guess": guess and guess.landmark,
        "guess_confidence": guess and round(guess.confidence, 3),
        "rival": rival.landmark if rival and rival.confidence >= LogOptions.fair_guess else None,
    }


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
