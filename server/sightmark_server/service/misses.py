"""What the query log says an operator should do next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from sqlalchemy import Row, select

from sightmark.errors import FormatError, MismatchError
from sightmark.signature.coding import decode
from sightmark_server.learning.grouping import groups_of
from sightmark_server.learning.resemblance import resemblances
from sightmark_server.records import Confusion, Demand, Misses, MissGroup, Named, T
from sightmark_server.service.searches import Query, Searches
from sightmark_server.store.catalogue.tables import landmarks, offers, position_of
from sightmark_server.store.log_reading import Fate, LogOptions, fates, moment, names_of, newest
from sightmark_server.store.query_log import QueryLog

_Logged: TypeAlias = Row[*tuple[Any, ...]]


class MissOptions:
    listed = 20  # in each list
    few_photos = 3  # a landmark with fewer is missed from most sides, whether or not anyone has tried yet
    failing = 0.1  # the share of its queries from which any other needs photos: the busiest always have some misses
    least_failed = 2  # and their number: a stranger's one miss has some best guess too


class MissReports:
    def __init__(self, log: QueryLog, searches: Searches) -> None:
        self._log = log
        self._searches = searches

    def summary(self, city: str, *, days: float | None = None) -> Misses:
        with self._log.reading(city, days) as (sql, span):
            counts = fates(sql, span)
            held = sql.execute(
                select(*landmarks.c["id", "name", "photos"]).filter_by(city=span.city).order_by("name")
            ).all()
        demands, most = _demands(counts, held), MissOptions.listed
        asked = sorted((each for each in demands if each.asked), key=lambda each: -each.asked)
        needy = sorted(filter(_needs_photos, demands), key=lambda each: (-each.reported - each.nearly, each.photos))
        return Misses(
            counts.total(),
            missed=sum(count for fate, count in counts.items() if not (fate.answer or fate.right)),
            wrong=sum(count for fate, count in counts.items() if fate.answer and fate.right is False),
            most_asked=asked[:most],
            need_photos=needy[:most],
            confused=_confusions(counts, {each.id: each.name for each in held})[:most],
        )

    def groups(self, city: str, *, days: float | None = None) -> list[MissGroup]:
        """Of the newest misses, the largest group first. One that resembles no other is a group by itself."""
        with self._log.reading(city, days) as (sql, span):
            missed, wrong = (newest(sql, span, only, LogOptions.misses, signed=True) for only in ("missed", "wrong"))
            rows = sorted(missed + wrong, key=lambda row: -row.time)[: LogOptions.misses]
            names = names_of(sql, span.city, (each for row in rows for each in (row.landmark_id, row.guess, row.told)))
            waiting = sql.execute(select(*offers.c["query", "id"]).filter_by(city=span.city))
            offered = {query: str(offer) for query, offer in waiting}
        groups = _alike(rows)[: MissOptions.listed]
        return [self._group(city, span.city, group, names, offered) for group in groups]

    def _group(
        self, city: str, key: int, rows: list[_Logged], names: Mapping[str | None, str], offered: Mapping[str, str]
    ) -> MissGroup:
        refused = {row.landmark_id for row in rows}
        confidences: dict[str, float] = defaultdict(float)
        for row in rows:
            if row.guess in names and row.guess not in refused:
                confidences[row.guess] += row.guess_confidence / len(rows)
        guess = max(confidences, key=confidences.__getitem__, default=None)
        said = _commonest(row.told for row in rows if row.told in names)
        mistaken = _commonest(row.landmark_id for row in rows if row.landmark_id in names)
        now = None
        with suppress(MismatchError, FormatError):  # the city has another vocabulary by now
            now = self._searches.run([Query([city], rows[0].signature)], top=0, log=False).answer.match
        wrong = sum(row.landmark_id is not None for row in rows)
        return MissGroup(
            missed=len(rows) - wrong,
            wrong=wrong,
            last=moment(max(row.time for row in rows)),
            position=_commonest(position_of(row.lat, row.lon) for row in rows),
            guess=Named(guess, names[guess]) if guess else None,
            guess_confidence=confidences[guess] if guess else None,
            mistaken_for=Named(mistaken, names[mistaken]) if mistaken else None,
            said=Named(said, names[said]) if said else None,
            said_by=sum(row.told == said for row in rows) if said else 0,
            now_named=Named(now.landmark, now.name) if now and now.landmark not in refused else None,
            offers=[offered[row.id] for row in rows if row.id in offered],
            queries=[self._log.ids.signed_for(key, row.id) for row in rows],
        )


def _demands(counts: Counter[Fate], held: Iterable[_Logged]) -> list[Demand]:
    asked, reported, nearly = Counter[str | None](), Counter[str | None](), Counter[str | None]()
    for fate, count in counts.items():
        if fate.right is False:
            asked[fate.told] += count
            reported[fate.told] += count
        else:
            asked[fate.told or fate.answer] += count
        if not (fate.told or fate.rival):
            nearly[fate.guess] += count
    return [
        Demand(each.id, each.name, each.photos, asked[each.id], reported[each.id], nearly[each.id]) for each in held
    ]


def _needs_photos(demand: Demand) -> bool:
    options, failed, tried = MissOptions, demand.reported + demand.nearly, demand.asked + demand.nearly
    return demand.photos < options.few_photos or failed >= max(options.least_failed, options.failing * tried)


def _confusions(counts: Counter[Fate], names: Mapping[str, str]) -> list[Confusion]:
    corrected, undecided = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for fate, count in counts.items():
        one, other = (
            (fate.answer, fate.told if fate.right is False else None) if fate.answer else (fate.guess, fate.rival)
        )
        if one and other and one != other and {one, other} <= names.keys():
            (corrected if fate.answer else undecided)[min(one, other), max(one, other)] += count
    return [
        Confusion((Named(one, names[one]), Named(other, names[other])), corrected[one, other], undecided[one, other])
        for (one, other), _ in (corrected + undecided).most_common()
    ]


def _alike(rows: Iterable[_Logged]) -> list[list[_Logged]]:
    readable, signatures = [], []
    for row in rows:
        with suppress(FormatError):  # dropped, or of an older release
            signatures.append(decode(row.signature))
            readable.append(row)
    if not readable:
        return []
    pairs = resemblances(signatures, [position_of(row.lat, row.lon) for row in readable])
    return [[readable[at] for at in group] for group in groups_of(len(readable), pairs)]


def _commonest(values: Iterable[T | None]) -> T | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
