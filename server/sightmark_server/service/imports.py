"""An import into one city. Every batch is a commit, so a repeat adds only what is missing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from sqlalchemy import select

from sightmark.errors import ConflictError
from sightmark.geo import Position
from sightmark_server.catalogue.tables import cities, state
from sightmark_server.index.entry import Entry
from sightmark_server.index.segment import BACKGROUND, MAX_PHOTOS, Row
from sightmark_server.service import cities as city_fields
from sightmark_server.service.adding import Offer, add_photos, clean_label, reuse, standing_of
from sightmark_server.service.boosting import Boosting
from sightmark_server.service.extraction import Extracted
from sightmark_server.service.files import model_key
from sightmark_server.service.landmarks import add_landmark, set_fields
from sightmark_server.service.merging import merge
from sightmark_server.service.names import clean_id
from sightmark_server.service.records import BoostReport, LandmarkFields, Outcome, Standing
from sightmark_server.service.repair import repairing
from sightmark_server.service.rows import landmark_or_none
from sightmark_server.service.stores import Stores
from sightmark_server.service.upkeep import tend

__all__ = ["ImportJob", "Imports", "Offer"]

KEYS_AT_ONCE = 256  # landmark keys that a stream of ready-made entries takes ahead of need


class Imports:
    def __init__(self, stores: Stores, boosting: Boosting) -> None:
        self._stores = stores
        self._boosting = boosting

    @contextmanager
    def begin(self, city: str, centre: Position | None = None) -> Iterator["ImportJob"]:
        """Make the city if it is new. Other long work on it waits for the block to end; live edits do not."""
        with suppress(ConflictError):
            city_fields.Cities(self._stores).add(city)
        with self._stores.tending(city):
            if centre is not None:
                with self._stores.change(city) as change:
                    last = change.sql.execute(select(cities.c.imported).where(cities.c.key == change.city.key))
                    if (given := _as_json({"centre": centre})) != last.scalar_one():
                        city_fields.set_fields(change, {"centre": centre})
                        change.set_city(imported=given)
            yield ImportJob(self._stores, self._boosting, city)


class ImportJob:
    def __init__(self, stores: Stores, boosting: Boosting, city: str) -> None:
        self._stores = stores
        self._boosting = boosting
        self._row = stores.city(city)
        self.city = self._row.id
        self.vocabulary = stores.vocabularies.get(self._row.vocabulary_id)

    @property
    def model_path(self) -> Path | None:
        return self._stores.storage.path(model_key(self._row.model_id)) if self._row.model_id else None

    def describe(self, described: Mapping[str, LandmarkFields]) -> None:
        """Set the fields that differ from the last import's, so that a repeat keeps the edits made since."""
        with self._stores.change(self.city) as change:
            for label, fields in described.items():
                landmark = clean_id(label, "landmark")
                row = landmark_or_none(change.sql, change.city, landmark)
                if row is None:
                    if standing_of(change.sql, change.city, "", landmark, importing=True).standing is not Standing.NEW:
                        continue
                    row = add_landmark(change, landmark)
                given = _as_json(fields)
                if news := {name: value for name, value in fields.items() if given[name] != row.imported.get(name)}:
                    set_fields(change, row, cast(LandmarkFields, news))
                    change.set_landmark(row.key, imported=row.imported | given)

    def standing(self, digest: str, landmark: str | None) -> Outcome:
        with self._stores.catalogue.read() as sql:
            return standing_of(sql, self._row, digest, clean_label(landmark), importing=True)

    def reuse(self, digest: str) -> Extracted | None:
        """What was extracted from the same bytes before, for any city with this vocabulary."""
        return reuse(self._stores, self._row, digest)

    def add(self, offers: Sequence[Offer]) -> list[Outcome]:
        """All of the batch, or none of it."""
        repairing(self._stores, self.city, lambda: merge(self._stores, self.city, bulk=True))
        return add_photos(self._stores, self.city, offers, importing=True)

    def add_rows(self, entries: Iterable[tuple[str | None, Entry]]) -> list[int]:
        """Stream ready-made entries, each with its landmark, and return their photo ids.

        This is for benchmarks: with no photos behind them, such rows cannot be rebuilt.
        """
        remaining, added = iter(entries), list[int]()
        for first in remaining:
            added += self._add_segment(chain([first], islice(remaining, MAX_PHOTOS - 1)))
        return added

    def finish(self, *, learn: bool = True) -> BoostReport | None:
        """Merge and link, and boost if labelled photos came in, now or in an import that was interrupted."""
        if learn:
            return self._boosting.catch_up(self.city)
        tend(self._stores, self.city, link=False)
        return None

    def _add_segment(self, entries: Iterable[tuple[str | None, Entry]]) -> list[int]:
        stores = self._stores
        keys: dict[str | None, int | None] = {None: None}
        new: dict[str, int] = {}
        spare: list[int] = []
        columns: list[dict[str, Any]] = []

        def key_of(landmark: str) -> int:
            with stores.catalogue.read() as sql:
                if row := landmark_or_none(sql, self._row, landmark):
                    return int(row.key)
            if not spare:
                spare.extend(reversed(stores.take_numbers(state.c.last_landmark, KEYS_AT_ONCE)))
            return new.setdefault(clean_id(landmark, "landmark"), spare.pop())

        def rows() -> Iterator[Row]:
            numbers = stores.take_numbers(state.c.last_photo, MAX_PHOTOS)
            for (landmark, entry), number in zip(entries, numbers, strict=False):
                if landmark is not None and landmark not in keys:
                    keys[landmark] = key_of(landmark)
                columns.append({"id": number, "landmark": keys[landmark], "keypoints": entry.keypoint_count})
                yield Row(number, keys[landmark] or BACKGROUND, entry)

        with stores.editing(self.city) as draft:
            segment = stores.write_segment(draft, rows())
            with stores.commit(draft) as change:
                change.add_landmarks(new)
                change.add_photos(segment, columns)
                change.set_city(boost_due=True)
        return segment.photo_ids


def _as_json(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: [value.lat, value.lon] if isinstance(value, Position) else value for name, value in fields.items()}
