"""What a search sees of a city: one immutable snapshot, renewed when the catalogue has moved on."""

import threading
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, select

from sightmark.answering import Label, SearchableCity
from sightmark.errors import NotFoundError
from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.city import CityIndex
from sightmark.search.index.links import Links
from sightmark.search.index.positions import Positions
from sightmark.signature.word_list import WordList
from sightmark_server.index.segment import StoredSegment
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import Catalogue
from sightmark_server.store.catalogue.names import folded_city
from sightmark_server.store.catalogue.rows import find_city
from sightmark_server.store.catalogue.tables import CityRow, SegmentRow, landmarks, position_of
from sightmark_server.store.files.storage import MissingFileError, Storage
from sightmark_server.store.folder_names import is_bin, is_collection
from sightmark_server.store.segments import deleted_in, open_segment, segments_of
from sightmark_server.store.viewpoints import Viewpoints, positions_in
from sightmark_server.store.vocabularies import Vocabularies, current_list

FRESH_SECONDS = 0.25  # how long another process's change may go unseen


class Part(NamedTuple):
    segment: StoredSegment
    deleted: frozenset[int]
    generation: int
    stamp: tuple[int, ...] | None
    viewpoints: Viewpoints

    @property
    def untouched(self) -> bool:
        """A file that changes under its mapping must be opened, and so checked, again."""
        return _stamp(self.segment.path) == self.stamp


@dataclass(frozen=True)
class Snapshot:
    city: CityRow
    vocabulary: Vocabulary
    word_list: WordList
    labels: dict[int, Label]  # by landmark key; deleted landmarks linger, but no photo leads to them
    collections: frozenset[int]  # landmarks that the first release made of a recycle bin or a selection
    parts: dict[str, Part]  # by file
    links: Links | None
    index: CityIndex

    @property
    def searchable(self) -> SearchableCity:
        city = self.city
        return SearchableCity(city.id, city.language, city.position, city.radius_km, self.labels, self.index)


@dataclass
class _Slot:
    snapshot: Snapshot | None = None
    checked: float = -float("inf")  # when the last check began
    expired: float = -float("inf")
    lock: threading.Lock = field(default_factory=threading.Lock)

    def fresh(self, now: float) -> Snapshot | None:
        return self.snapshot if self.checked > max(self.expired, now - FRESH_SECONDS) else None


class Snapshots:
    """The cities in use. Renewing one costs what has changed, not what it holds."""

    def __init__(self, settings: Settings, catalogue: Catalogue, storage: Storage, vocabularies: Vocabularies) -> None:
        self._settings = settings
        self._catalogue = catalogue
        self._storage = storage
        self._vocabularies = vocabularies
        self._slots: dict[str, _Slot] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def get(self, city: str) -> Snapshot:
        folded, now = folded_city(city), time.perf_counter()
        slot = self._slots.get(folded) or self._slots.setdefault(folded, _Slot())
        if snapshot := slot.fresh(now):
            return snapshot
        with slot.lock:
            if snapshot := slot.fresh(now):
                return snapshot
            began, opening = time.perf_counter(), slot.snapshot is None
            try:
                snapshot = self._renew(city, slot.snapshot)
            except Exception as error:
                if opening or isinstance(error, NotFoundError):
                    self.forget(city)
                raise
            slot.snapshot, slot.checked = snapshot, began
        if opening:
            self.evict()
        return snapshot

    def latest(self, city: str) -> Snapshot:
        """With every change that any process has committed. It is not kept: only searches hold a city in memory."""
        slot = self._slots.get(folded_city(city))
        return self._renew(city, slot.snapshot if slot else None)

    def expire(self, city: str | None = None) -> None:
        """Make the next search of this city, or of any, look at the catalogue."""
        slots = list(self._slots.values()) if city is None else [self._slots.get(folded_city(city))]
        for slot in filter(None, slots):
            slot.expired = time.perf_counter()

    def forget(self, city: str) -> None:
        self._slots.pop(folded_city(city), None)

    def evict(self) -> None:
        """Let go of idle cities, and of the least recently used beyond the limit."""
        oldest = time.perf_counter() - self._settings.idle_seconds
        newest_first = sorted(self._slots.copy().items(), key=lambda item: -item[1].checked)
        for rank, (city, slot) in enumerate(newest_first):
            if slot.snapshot and (slot.checked < oldest or rank >= self._settings.open_cities):
                self._slots.pop(city, None)

    def _renew(self, city: str, old: Snapshot | None) -> Snapshot:
        failed = None
        while True:
            with self._catalogue.read() as sql:
                row = find_city(sql, city)
                old = old if old and old.city.key == row.key else None
                if old and old.city.generation == row.generation and all(p.untouched for p in old.parts.values()):
                    return old
                try:
                    return self._load(sql, row, old)
                except MissingFileError:
                    # A merge may have replaced the file since this view was taken. Then a newer view does not need it.
                    if failed == row.generation:
                        raise
                    failed = row.generation

    def _load(self, sql: Connection, city: CityRow, old: Snapshot | None) -> Snapshot:
        vocabulary = self._vocabularies.get(city.vocabulary_id)
        changed = select(*landmarks.c["key", "id", "name", "lat", "lon", "names"]).where(
            landmarks.c.city == city.key, landmarks.c.generation > (old.city.generation if old else 0)
        )
        labels, collections = (old.labels, old.collections) if old else ({}, frozenset[int]())
        if news := {
            key: Label(id_, name, position_of(lat, lon), names)
            for key, id_, name, lat, lon, names in sql.execute(changed)
        }:
            labels = labels | news
            collections |= {key for key, label in news.items() if is_bin(label.id) or is_collection(label.id)}
        known = old.parts if old else {}
        parts = {row.file: self._part(sql, row, known.get(row.file)) for row in segments_of(sql, city)}
        if old and old.city.links_file == city.links_file:
            links = old.links
        else:
            links = Links.from_bytes(self._storage.read(city.links_file)) if city.links_file else None
        moved = (
            any(key not in old.labels or old.labels[key].position != news[key].position for key in news)
            if old
            else False
        )
        if old and not moved and old.parts == parts and _index_options(old.city) == _index_options(city):
            index = old.index  # with all that it has worked out since
        else:
            pairs = [(part.segment, part.deleted) for part in parts.values()]
            index = CityIndex(
                vocabulary,
                pairs,
                links=links,
                model_id=city.served_model_id,
                measure=city.measure,
                collections=collections,
                positions=partial(_positions, city, parts, labels),
            )
        return Snapshot(city, vocabulary, current_list(sql, city, vocabulary), labels, collections, parts, links, index)

    def _part(self, sql: Connection, row: SegmentRow, old: Part | None) -> Part:
        viewpoints = Viewpoints(self._catalogue, row.key)
        if old is None or not old.untouched:
            segment = open_segment(self._storage, row.file)
            return Part(segment, deleted_in(sql, row), row.generation, _stamp(segment.path), viewpoints)
        if old.generation == row.generation:
            return old
        return old._replace(deleted=deleted_in(sql, row), generation=row.generation, viewpoints=viewpoints)


def _positions(city: CityRow, parts: dict[str, Part], labels: dict[int, Label]) -> Positions:
    sites = {key: label.position for key, label in labels.items()}
    return positions_in(city, (part.viewpoints for part in parts.values()), sites)


def _index_options(city: CityRow) -> tuple[object, ...]:
    return city.vocabulary_id, city.links_file, city.served_model_id, city.measure, city.position, city.radius_km


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
