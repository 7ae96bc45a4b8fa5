"""Giving stored photos their learned codes. Each batch is a commit, so interrupted work resumes where it stopped."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from sightmark.arrays import Floats
from sightmark.errors import DamageError, InputError
from sightmark.features.model import Model
from sightmark.photos import read_photo
from sightmark_server.maintenance.merging import merge
from sightmark_server.store.catalogue.tables import cities, photos, segments
from sightmark_server.store.segments import current_rows, deleted_in, open_segment, segments_of
from sightmark_server.store.stores import Stores

log = logging.getLogger(__name__)

BATCH = 64  # a few seconds of work
_TWINS = (
    select(*photos.c["id", "lat", "lon", "keypoints"], *segments.c["file", "model_id"], cities.c.vocabulary_id)
    .select_from(photos.join(segments).join(cities, cities.c.key == photos.c.city))
    .where(photos.c.digest == bindparam("digest"))
)


def twins_of(stores: Stores, digest: str) -> Sequence[Any]:
    """Where these bytes are indexed, in any city."""
    with stores.catalogue.read() as sql:
        return sql.execute(_TWINS, {"digest": digest}).all()


def uncoded_photos(stores: Stores, city: str) -> list[int]:
    found: list[int] = []
    with stores.drafting(city) as draft, stores.catalogue.read() as sql:
        if (model_id := draft.city.model_id) is None:
            return found
        for row in segments_of(sql, draft.city):
            if row.uncoded or row.model_id != model_id:
                segment = open_segment(stores.storage, row.file)
                ids = segment.photo_ids[~segment.has_code] if row.model_id == model_id else segment.photo_ids
                found += set(ids.tolist()) - deleted_in(sql, row)
    return sorted(found)


def add_codes(stores: Stores, city: str, *, advance: Callable[[int], None] = lambda _: None) -> None:
    """The caller is tending the city."""
    pending = uncoded_photos(stores, city)
    if not pending or (model := stores.model(stores.city(city).model_id)) is None:
        return
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(pending), BATCH):
            batch = pending[start : start + BATCH]
            with stores.catalogue.read() as sql:
                stored = select(*photos.c["id", "digest"]).where(photos.c.id.in_(batch), photos.c.digest.is_not(None))
                digests = {row.id: row.digest for row in sql.execute(stored)}
            distinct = list(set(digests.values()))
            codes = dict(zip(distinct, pool.map(partial(_code_of, stores, model), distinct), strict=True))
            found = {photo: code for photo, digest in digests.items() if (code := codes[digest]) is not None}
            if found and not _commit(stores, city, model, found):
                return
            advance(len(batch))
            merge(stores, city, bulk=True)


def _code_of(stores: Stores, model: Model, digest: str) -> Floats | None:
    try:
        for twin in twins_of(stores, digest):
            if twin.model_id == model.id:
                code = open_segment(stores.storage, twin.file).photo(twin.id).entry.code
                if code is not None:
                    return code
    except DamageError:  # or merged away just now
        pass
    try:
        return model.describe(read_photo(stores.files.photo(digest)))
    except (DamageError, InputError) as error:
        log.warning("a photo gets no code: %s", error)
        return None


def _commit(stores: Stores, city: str, model: Model, codes: dict[int, Floats]) -> bool:
    """Returns False if the model has been removed or replaced meanwhile."""
    with stores.editing(city) as draft:
        if draft.city.model_id != model.id:
            return False
        with stores.catalogue.read() as sql:
            rows = current_rows(sql, stores.storage, draft.city, codes)
        if rows:
            coded = [row._replace(entry=row.entry.with_code(codes[row.photo_id])) for row in rows]
            segment = stores.write_segment(draft, coded)
            with stores.commit(draft) as change:
                change.refile(segment)
    return True
