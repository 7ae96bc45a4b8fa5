"""The misses: `python -m benchmarks.misses speed` and `python -m benchmarks.misses groups [MODEL_FILE]`.

For speed, the log is made up, in the demo town: a fifth of it misses, and a twentieth has feedback. Its newest
signatures are real ones of 8 KB, as the web guide's are. For groups, real queries are asked of cities with no landmark.
"""

import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.sorting import PHOTOS
from sightmark.photos import open_photo
from sightmark_server import Sightmark
from sightmark_server.demo.town import draw_town
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.tables import feedback, queries
from sightmark_server.store.log_reading import LogOptions
from sightmark_server.store.query_log import DAY

LANDMARKS = 200
SIGNED = 10_000  # the newest; older ones have had their signatures dropped


def fill(service: Service, city: str, count: int, signatures: list[bytes]) -> None:
    rng, key, now = np.random.default_rng(0), service._stores.city(city).key, time.time()
    for number in range(LANDMARKS):
        service.landmarks.add(city, str(number))
    for batch in batched(range(count, 0, -1), 10_000):
        rows, verdicts = [], []
        for age, (chance, judged, sure), (one, other) in zip(
            batch,
            rng.random((len(batch), 3)).tolist(),
            rng.integers(0, LANDMARKS, (len(batch), 2)).astype(str).tolist(),
            strict=True,
        ):
            at, missed = now - 29 * DAY * age / count, chance < 0.2
            row = {"id": service.log.ids.make(key, at), "city": key, "time": at, "lat": 35.0, "lon": -40.0}
            row |= {"landmark_id": None if missed else one, "confidence": None if missed else 0.99}
            row |= {"guess": one if missed else None, "guess_confidence": sure / 2 if missed else None}
            signature = signatures[age % len(signatures)] if age <= SIGNED else b""
            rows.append(row | {"signature": signature, "dropped": 0 if signature else 8192})
            if judged < 0.05:
                verdict = {"correct": judged > 0.01 and not missed, "landmark_id": other if judged <= 0.01 else None}
                verdicts.append({"query": row["id"], "city": key, "time": at, **verdict})
        with service._stores.catalogue.write() as sql:
            sql.execute(queries.insert(), rows)
            sql.execute(feedback.insert(), verdicts)


def speed(count: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        town, settings = draw_town(Path(scratch, "town")), Settings(data=Path(scratch, "data"), log_queries=2 * count)
        with Sightmark(settings.data) as guide:
            guide.import_folder(town.references, town.city)
        with Service(settings) as service:
            paths = sorted(town.folder.rglob("*.jpg"))
            signatures = [service.searches.sign(town.city, open_photo(path), 8192)[0].signature for path in paths]
            fill(service, town.city, count, signatures)

            def prune() -> None:
                service.searches.by_signature(town.city, signatures[0])
                service.log.flush()
                service.log.prune()

            prune()
            readings = {
                "the summary": partial(service.misses.summary, town.city),
                "the summary of a week": partial(service.misses.summary, town.city, days=7),
                f"the groups among {LogOptions.misses} misses": partial(service.misses.groups, town.city),
                "a page of the log": partial(service.log.page, town.city),
                "a page of misses": partial(service.log.page, town.city, only="missed"),
                "a page of wrong answers": partial(service.log.page, town.city, only="wrong"),
                "boosting's lessons": partial(service.log.lessons, town.city),
                "pruning": prune,
            }
            for name, read in readings.items():
                started = time.process_time()
                read()
                print(f"| {name} | {time.process_time() - started:.2f} |")
        print(f"The catalogue has {(settings.data / 'catalogue.db').stat().st_size / 1e6:.0f} MB.")


def groups(model: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, Service(Settings(data=Path(scratch))) as service:
        if model:
            service.models.install(Path(model))
        for budget in (512, 8192):
            asked = grouped = pure = 0
            for folder in sorted(PHOTOS.glob("cities/*/log")):
                city = service.cities.add(f"{folder.parent.name} {budget}").id
                shown = {
                    service.searches.by_photo(city, open_photo(path), budget=budget).query: path.parent.name
                    for path in sorted(folder.glob("*/*.jpg"))
                }
                found = [
                    Counter(map(shown.get, each.queries)) for each in service.misses.groups(city) if each.queries[1:]
                ]
                asked += len(shown)
                grouped += sum(each.total() for each in found)
                pure += sum(max(each.values()) for each in found)
            print(f"| {budget} | {'yes' if model else 'no'} | {grouped / asked:.2f} | {pure / grouped:.2f} |")


if __name__ == "__main__":
    speed() if sys.argv[1] == "speed" else groups(*sys.argv[2:])
