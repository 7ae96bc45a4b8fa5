"""Giving stored photos their learned codes. Each batch is a commit, so interrupted work resumes where it stopped."""

import logging
import os
from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from sightmark.arrays import Floats
from sightmark.errors import DamageError, InputError
from sightmark.features.model import Model
from sightmark.photos import read_photo
from sightmark_server.maintenance.merging import merge
from sightmark_server.store.batches import batched, in_threads
from sightmark_server.store.catalogue.tables import PhotoRow, photos, segments
from sightmark_server.store.copies import twins_of
from sightmark_server.store.segments import deleted_in, indexed_photos, open_segment, segments_of
from sightmark_server.store.stores import Maintenance, Stores

log = logging.getLogger(__name__)

BATCH = 64  # a few seconds of work


def uncoded_photos(maintenance: Maintenance) -> list[int]:
    found: list[int] = []
    with maintenance.edit() as edit, edit.stores.catalogue.read() as sql:
        for row in segments_of(sql, edit.city) if (model_id := edit.city.model_id) else ():
            if row.uncoded or row.model_id != model_id:
                segment = open_segment(edit.stores.storage, row.file)
                ids = segment.photo_ids[~segment.has_code] if row.model_id == model_id else segment.photo_ids
                found += set(ids.tolist()) - deleted_in(sql, row)
    return sorted(found)


def add_codes(maintenance: Maintenance, *, advance: Callable[[int], None] = lambda _: None) -> None:
    stores, pending = maintenance.stores, uncoded_photos(maintenance)
    if not pending or (model := stores.model(stores.catalogue.state().model_id)) is None:
        return
    for batch in batched(pending, BATCH):
        digests = stores.catalogue.values(select(photos.c.digest).where(photos.c.id.in_(batch)).distinct())
        made = in_threads(partial(_code_of, stores, model), digests, threads=os.cpu_count())
        codes = {digest: code for digest, code in zip(digests, made, strict=True) if code is not None}
        with stores.edit(maintenance.city) as edit:
            if edit.city.model_id != model.id:  # removed or replaced meanwhile
                return
            rows = stores.catalogue.ask(PhotoRow.where, photos.c.id.in_(batch), photos.c.digest.in_(codes))
            by_id = {row.id: codes[row.digest] for row in rows}
            old = indexed_photos(stores.storage, rows, model.id)
            if coded := [each._replace(entry=each.entry.with_code(by_id[each.photo_id])) for each in old]:
                segment = edit.write_segment(coded)
                with edit.commit() as change:
                    change.refile(segment)
        advance(len(batch))
        merge(maintenance, bulk=True)


def _code_of(stores: Stores, model: Model, digest: str) -> Floats | None:
    coded = select(segments.c.model_id).where(segments.c.key == photos.c.segment).scalar_subquery() == model.id
    for _, entry in twins_of(stores, digest, model.id, coded):
        if entry.code is not None:
            return entry.code
    try:
        return model.describe(read_photo(stores.files.photo(digest)))
    except (DamageError, InputError) as error:
        log.warning("a photo gets no code: %s", error)
        return None
