"""Readings of the query log. Each takes only an index, the feedback or a few rows, however long the log is."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, case, func, select, tuple_

from sightmark_server.records import Failed
from sightmark_server.store.catalogue.tables import HAS_SIGNATURE, feedback, landmarks, queries

LOGGED = queries.outerjoin(feedback, (feedback.c.query == queries.c.id) & (feedback.c.city == queries.c.city))
NEWEST_FIRST = queries.c.time.desc(), queries.c.id.desc()


class LogOptions:
    sure = 0.9  # an answer without feedback is taken as true from this confidence up, where few are wrong
    fair_guess = 0.2  # the confidence from which a landmark counts as nearly named; below, it is mostly another
    lessons = 2000  # queries that boosting learns from, each of which costs a search
    misses = 400  # the newest, that are grouped: each is compared with all others
    fresh = 1000  # the newest queries, which may yet get feedback that makes them lessons


FAIR_GUESS = case((queries.c.guess_confidence >= LogOptions.fair_guess, queries.c.guess))


class Span(NamedTuple):
    """The part of a city's log from some time on."""

    city: int
    since: float

    def holds(self, only: Failed | None = None) -> list[ColumnElement[bool]]:
        """For a statement on LOGGED."""
        if only == "wrong":  # `+ 0` makes SQLite start from the feedback, and not walk the whole city's index
            judged = select(feedback.c.query).where(feedback.c.city == self.city, ~feedback.c.correct).correlate(None)
            ours = queries.c.city + 0 == self.city, queries.c.time + 0 >= self.since
            return [queries.c.id.in_(judged), *ours, queries.c.landmark_id.is_not(None)]
        missed = [queries.c.landmark_id.is_(None), feedback.c.correct.is_not(True)] if only else []
        return [queries.c.city == self.city, queries.c.time >= self.since, *missed]


class Fate(NamedTuple):
    """What came of a query. All but `right` are landmarks' ids."""

    answer: str | None
    guess: str | None  # a fair one
    rival: str | None
    right: bool | None = None
    told: str | None = None  # by the feedback


def fates(sql: Connection, span: Span) -> Counter[Fate]:
    """How many queries had each."""
    answer, guess = queries.c.landmark_id, FAIR_GUESS
    city, recent = queries.c.city == span.city, queries.c.time + 0 >= span.since  # or SQLite takes the index of times

    def counted(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
        return select(func.count(), *columns).group_by(*columns).where(recent)

    named = sql.execute(counted(answer).where(city, answer.is_not(None)))
    counts = Counter({Fate(landmark, None, None): count for count, landmark in named})
    for count, *guesses in sql.execute(counted(guess, queries.c.rival).where(city, answer.is_(None))):
        counts[Fate(None, *guesses)] = count
    judged = counted(answer, guess, queries.c.rival, *feedback.c["correct", "landmark_id"])
    ours = feedback.c.city == span.city, feedback.c.query == queries.c.id, queries.c.city + 0 == span.city
    for count, *fate in sql.execute(judged.where(*ours)):
        counts[Fate(*fate)] += count
        counts[Fate(*fate[:3])] -= count
    return +counts


def newest(
    sql: Connection, span: Span, only: Failed | None, limit: int, *, after: str | None = None, signed: bool = False
) -> list[Row[*tuple[Any, ...]]]:
    """`after` is a row's id. With `signed`, the rows have their signatures, which may be empty."""
    facts = queries.c["id", "time", "landmark_id", "confidence", "guess", "guess_confidence", "rival", "lat", "lon"]
    size = (func.length(queries.c.signature) + queries.c.dropped).label("size")
    rows = select(*facts, size, feedback.c.correct, feedback.c.landmark_id.label("told")).select_from(LOGGED)
    if signed:
        rows = rows.add_columns(queries.c.signature)
    if after is not None:
        when = sql.scalar(select(queries.c.time).where(queries.c.id == after)) or 0
        rows = rows.where(queries.c.time <= when, tuple_(queries.c.time, queries.c.id) < tuple_(when, after))
    return list(sql.execute(rows.where(*span.holds(only)).order_by(*NEWEST_FIRST).limit(limit)))


def lessons(span: Span, column: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """`column`, and the landmark that a query shows by feedback or by a sure answer. Feedback first, then newest."""
    sure = func.coalesce(feedback.c.correct, queries.c.confidence >= LogOptions.sure)
    trusted = (sure & queries.c.landmark_id.is_not(None)) | feedback.c.landmark_id.is_not(None)
    shown = func.coalesce(feedback.c.landmark_id, queries.c.landmark_id)
    rows = select(column, shown).select_from(LOGGED).where(*span.holds(), HAS_SIGNATURE, trusted)
    return rows.order_by(feedback.c.correct.is_(None), *NEWEST_FIRST).limit(LogOptions.lessons)


def spare_signatures(sql: Connection, span: Span) -> list[str]:
    """The queries whose signatures neither boosting nor the grouping of misses will read."""
    held = select(queries.c.id).where(*span.holds(), HAS_SIGNATURE).order_by(*NEWEST_FIRST)
    if not (older := sql.scalars(held.offset(LogOptions.fresh)).all()):
        return []
    taught = lessons(span, queries.c.id)
    # Sure answers are kept even while feedback outranks them, as that may expire first.
    wanted = {*sql.scalars(taught), *sql.scalars(taught.where(feedback.c.correct.is_(None)))}
    for only in ("missed", "wrong"):
        wanted.update(row.id for row in newest(sql, span, only, LogOptions.misses))
    return [query for query in older if query not in wanted]


def names_of(sql: Connection, city: int, ids: Iterable[str | None]) -> dict[str | None, str]:
    """Today's names of those among a few landmarks that still exist."""
    named = select(*landmarks.c["id", "name"]).where(
        landmarks.c.city == city, landmarks.c.id.in_(set(filter(None, ids)))
    )
    return {landmark: name for landmark, name in sql.execute(named)}  # noqa: C416 (a result has `keys`)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
