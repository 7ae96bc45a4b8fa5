"""Describing again the photos that an earlier release indexed askew, since a query of the same view is now levelled."""

import os
from contextlib import suppress
from functools import partial

from sightmark.errors import DamageError, InputError
from sightmark.photos import read_photo
from sightmark_server.maintenance.repair import rebuild_segment
from sightmark_server.store.batches import batched, in_threads
from sightmark_server.store.catalogue.tables import PhotoRow, photos
from sightmark_server.store.stores import Maintenance, Stores


def level_stored_photos(maintenance: Maintenance) -> None:
    """Such a city's links count no photo as asked, or it has none. Linking comes next, and so this is done once."""
    stores = maintenance.stores
    snapshot = stores.snapshots.latest(maintenance.city)
    if len(snapshot.links.asked) if snapshot.links else all(each.levelled for each in snapshot.index.segments):
        return
    indexed = stores.catalogue.ask(PhotoRow.where, photos.c.city == snapshot.city.key, photos.c.segment.is_not(None))
    for batch in batched(indexed):
        rolls = in_threads(partial(_roll_of, stores), batch, threads=os.cpu_count())
        if askew := [photo.id for photo, roll in zip(batch, rolls, strict=True) if roll]:
            with stores.edit(maintenance.city) as edit:
                if (segment := rebuild_segment(edit, photos.c.id.in_(askew))).photo_ids:
                    with edit.commit() as change:
                        change.refile(segment)


def _roll_of(stores: Stores, photo: PhotoRow) -> int:
    """By its thumbnail, which is as large as levelling needs."""
    with suppress(DamageError, InputError):
        return read_photo(stores.files.thumbnail(photo.digest)).roll
    return 0
