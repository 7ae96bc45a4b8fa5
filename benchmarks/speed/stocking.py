"""Filling a city with ready-made entries, and its log with made-up queries."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from sightmark.photos import open_photo
from sightmark.photos.writing import jpeg_of
from sightmark.search.index.entry import Entry, IndexedPhoto
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.service import Service
from sightmark_server.service.imports import Offer
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.tables import cities, feedback, queries, state
from sightmark_server.store.extraction import THUMBNAIL_SIDE, Extracted, digest_of
from sightmark_server.store.query_log import DAY

_PER_LANDMARK = 18  # as in Oxford
_SIGNED = 5000  # the newest queries: about as many as keep their signatures


def stock(service: Service, city: str, landmarks: Sequence[str], entries: Iterator[Entry]) -> None:
    """Take one entry for each item of `landmarks`, which are new. A server will find nothing to link or boost.

    No photos stand behind them, so the city cannot be checked or backed up.
    """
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


def enlarge(service: Service, city: str, files: Sequence[Path], entries: Iterator[Entry]) -> None:
    """As an import would, with links and a boost. The files stand in for the entries' photos, again and again."""
    pictures = cycle((file.read_bytes(), jpeg_of(open_photo(file), THUMBNAIL_SIDE)) for file in files)
    with service.imports.begin(city) as job:

        def offer(number: int, entry: Entry) -> Offer:
            data, thumbnail = next(pictures)
            data += b"%d" % number
            extracted = Extracted(digest_of(data), None, entry, thumbnail, job.vocabulary.id, None)
            return Offer(f"synthetic {number // _PER_LANDMARK}", f"{number}.jpg", data, extracted)

        for batch in batched((offer(*each) for each in enumerate(entries)), 256):
            job.add(batch)
        job.finish()


def stock_log(service: Service, city: str, count: int, signatures: Sequence[bytes]) -> None:
    """Over 29 days. A fifth are misses, a twentieth have feedback, and a hundredth are corrected."""
    rng, key, now = np.random.default_rng(0), service._stores.city(city).key, time.time()
    landmarks = np.array([each.id for each in service.landmarks.page(city, limit=1000).items])
    for batch in batched(range(count, 0, -1), 10_000):
        rows, verdicts = [], []
        draws = rng.random((len(batch), 3)).tolist(), rng.choice(landmarks, (len(batch), 2)).tolist()
        for age, (chance, judged, sure), (one, other) in zip(batch, *draws, strict=True):
            at, missed = now - 29 * DAY * age / count, chance < 0.2
            row = {"id": service.log.ids.make(key, at), "city": key, "time": at, "lat": 51.75, "lon": -1.26}
            row |= {"landmark_id": None if missed else one, "confidence": None if missed else 0.99}
            row |= {"guess": one if missed else None, "guess_confidence": sure / 2 if missed else None}
            signature = signatures[age % len(signatures)]
            rows.append(row | {"signature": signature * (age <= _SIGNED), "dropped": len(signature) * (age > _SIGNED)})
            if judged < 0.05:
                verdict = {"correct": judged > 0.01 and not missed, "landmark_id": other if judged <= 0.01 else None}
                verdicts.append({"query": row["id"], "city": key, "time": at, **verdict})
        with service._stores.catalogue.write() as sql:
            sql.execute(queries.insert(), rows)
            sql.execute(feedback.insert(), verdicts)
