"""Filling a city with ready-made entries. No photos stand behind them, so it cannot be checked or backed up."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sightmark.search.index.entry import Entry, IndexedPhoto
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.service import Service
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.tables import cities, state


def stock(service: Service, city: str, landmarks: Sequence[str], entries: Iterator[Entry]) -> None:
    """Take one entry for each item of `landmarks`, which are new. A server will find nothing to link or boost."""
    stores, names = service._stores, dict.fromkeys(landmarks)
    with stores.edit(city) as edit:
        with edit.commit() as change:
            keys = dict(zip(names, take_numbers(change.sql, state.c.last_landmark, len(names)), strict=True))
            numbers = take_numbers(change.sql, state.c.last_photo, len(landmarks))
            change.add_landmarks(keys)
        for batch in batched(zip(numbers, map(keys.get, landmarks), strict=True), MAX_PHOTOS):
            drawn = zip(batch, islice(entries, len(batch)), strict=True)
            segment = edit.write_segment(IndexedPhoto(*photo, entry) for photo, entry in drawn)
            rows = [{"id": n, "landmark": key, "digest": f"{n:064x}", "keypoints": 0, "lat": None} for n, key in batch]
            with edit.commit() as change:
                change.add_photos(segment, rows)
                change.set_city(tended=cities.c.edited)
