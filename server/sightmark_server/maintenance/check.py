"""Reading everything that is stored, rebuilding what is derived, and naming what cannot be rebuilt."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import func, select

from sightmark.errors import DamageError, InputError, NotFoundError
from sightmark.photos import read_photo
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.maintenance.boosting import Boosting
from sightmark_server.maintenance.rebuilding import rebuild_segment
from sightmark_server.maintenance.repair import Finding, repair
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.store.catalogue.rows import PHOTOS
from sightmark_server.store.catalogue.tables import cities, photos, state
from sightmark_server.store.extraction import THUMBNAIL_SIDE, jpeg_of
from sightmark_server.store.files.files import TRANSFERS, Swept, thumbnail_key, vocabulary_key, with_checksum
from sightmark_server.store.files.set_aside import SET_ASIDE
from sightmark_server.store.stores import Stores

BATCH = 256


@dataclass(frozen=True)
class CheckReport:
    cities: int
    photos: int
    findings: list[Finding]
    swept: Swept
    all_set_aside: int  # by this check, and by earlier checks and restores


def check(stores: Stores, boosting: Boosting, progress: Progress | None) -> CheckReport:
    stores.catalogue.verify()
    with stores.catalogue.read() as sql:
        names = sql.scalars(select(cities.c.id).order_by(cities.c.key)).all()
        total = sql.execute(select(func.count()).select_from(photos)).scalar_one()
    advance = counter(progress, total)
    findings = list(_check_model(stores))
    for city in names:
        with stores.tending(city), suppress(NotFoundError):  # deleted meanwhile
            try:
                for finding in _check_city(stores, city, advance):
                    findings.append(finding)  # one by one, to keep those that come before an error
                boosting.catch_up(city)
            except DamageError as error:
                findings.append(Finding(f"{city}: {error}", repaired=False))
    stores.files.collect()
    swept = stores.files.sweep()
    return CheckReport(len(names), total, findings, swept, sum(1 for _ in stores.storage.keys(SET_ASIDE)))


def _check_model(stores: Stores) -> Iterator[Finding]:
    with stores.files.kept():
        with stores.catalogue.read() as sql:
            model_id = sql.scalar(select(state.c.model_id))
        if model_id is None or stores.files.model_is_sound(model_id):
            return
    yield Finding("the stored model is damaged: run `sightmark model install` again", repaired=False)


def _check_city(stores: Stores, city: str, advance: Callable[[int], None]) -> Iterator[Finding]:
    with stores.drafting(city) as draft:
        stores.vocabularies.get.cache_clear()
        if stores.vocabularies.store(stores.vocabularies.get(draft.city.vocabulary_id)):
            yield Finding(f"{city}: {vocabulary_key(draft.city.vocabulary_id)} was damaged", repaired=True)
    yield from repair(stores, city)
    yield from _index_strays(stores, city)
    last = 0
    with ThreadPoolExecutor(TRANSFERS) as pool:
        while True:
            with stores.drafting(city) as draft:
                following = PHOTOS.where(photos.c.city == draft.city.key, photos.c.id > last)
                with stores.catalogue.read() as sql:
                    batch = sql.execute(following.order_by(photos.c.id).limit(BATCH)).all()
                if not batch:
                    return
                yield from filter(None, pool.map(partial(_check_photo, stores, city), batch))
            last = batch[-1].id
            advance(len(batch))


def _index_strays(stores: Stores, city: str) -> Iterator[Finding]:
    """Index the photos that a rebuild had to leave out, if their stored copies are back."""
    with stores.editing(city) as draft:
        strays = select(photos.c.id).where(photos.c.segment.is_(None), photos.c.city == draft.city.key)
        with stores.catalogue.read() as sql:
            if not (ids := sql.scalars(strays.limit(MAX_PHOTOS // 4)).all()):
                return
        vocabulary = stores.vocabularies.get(draft.city.vocabulary_id)
        segment = rebuild_segment(stores, draft, photos.c.id.in_(ids), vocabulary)
        with stores.commit(draft) as change:
            change.refile(segment)
    if segment.photo_ids:
        yield Finding(f"{city}: {len(segment.photo_ids)} photos were missing from the index", repaired=True)


def _check_photo(stores: Stores, city: str, photo: Any) -> Finding | None:
    name = f"{city}: photo {photo.id} ({photo.name or 'unnamed'}, of {photo.landmark_id or 'the background'})"
    try:
        data = stores.files.photo(photo.digest) if photo.digest else None
        if photo.segment is None:
            return Finding(f"{name} cannot be indexed: delete it", repaired=False)
        if data is None:
            return None
        try:
            stores.files.thumbnail(photo.digest)
        except DamageError as error:
            thumbnail = jpeg_of(read_photo(data), THUMBNAIL_SIDE)
            stores.storage.write(thumbnail_key(photo.digest), with_checksum(thumbnail))
            return Finding(f"{name}: {error}", repaired=True)
    except (DamageError, InputError) as error:
        return Finding(f"{name}: {error}; `photo add` the original again, or restore a backup", repaired=False)
    return None
