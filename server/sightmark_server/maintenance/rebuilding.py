"""Making segments afresh from the stored photos: after damage, or for another vocabulary."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, select

from sightmark.errors import DamageError, InputError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.extraction import extract_reference
from sightmark_server.store.segments import NewSegment, store_segment
from sightmark_server.store.stores import Draft, Stores

BATCH = 64


def rebuild_segment(
    stores: Stores,
    draft: Draft,
    which: ColumnElement[bool],
    vocabulary: Vocabulary,
    *,
    advance: Callable[[int], None] = lambda _: None,
) -> NewSegment:
    """A segment of the chosen photos, less any whose stored copy is unusable. A check reports those."""
    with stores.catalogue.read() as sql:
        chosen = sql.execute(select(*photos.c["id", "landmark", "digest"]).where(which).order_by(photos.c.id)).all()
    model = None
    with suppress(DamageError):  # the codes can follow when the model is installed again
        model = stores.model(draft.city.model_id)
    rows = _extract(stores, chosen, vocabulary, model, advance)
    return store_segment(stores.storage, draft.written, rows, vocabulary=vocabulary, model_id=draft.city.model_id)


def _extract(
    stores: Stores, chosen: Sequence[Any], vocabulary: Vocabulary, model: Model | None, advance: Callable[[int], None]
) -> Iterator[IndexedPhoto]:
    def row_of(photo: Any) -> IndexedPhoto | None:
        if photo.digest is None:
            return None
        try:
            extracted = extract_reference(stores.files.photo(photo.digest), vocabulary, model)
        except (DamageError, InputError):
            return None
        return IndexedPhoto(photo.id, photo.landmark or BACKGROUND, extracted.entry)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(chosen), BATCH):
            batch = chosen[start : start + BATCH]
            yield from filter(None, pool.map(row_of, batch))
            advance(len(batch))
