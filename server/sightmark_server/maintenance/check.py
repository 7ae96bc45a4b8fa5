"""Reading everything that is stored, rebuilding what is derived, and naming what cannot be rebuilt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, select

from sightmark.errors import DamageError, InputError
from sightmark.photos import read_photo
from sightmark.photos.writing import jpeg_of
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.maintenance.repair import Finding, rebuild_segment, repair
from sightmark_server.maintenance.routine import catch_up, in_every_city
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.store.batches import batched, in_threads
from sightmark_server.store.catalogue.tables import CityRow, PhotoRow, cities, offers, photos
from sightmark_server.store.extraction import THUMBNAIL_SIDE, digest_of
from sightmark_server.store.files.files import with_checksum
from sightmark_server.store.files.keys import SET_ASIDE, thumbnail_key, vocabulary_key
from sightmark_server.store.files.unused import Swept
from sightmark_server.store.stores import DAMAGED_MODEL, Edit, Maintenance, Stores
from sightmark_server.store.vocabularies import store_vocabulary


@dataclass(frozen=True)
class CheckReport:
    cities: int
    photos: int
    findings: list[Finding]
    swept: Swept
    all_set_aside: int  # by this check, and by earlier checks and restores


def check(stores: Stores, progress: Progress | None) -> CheckReport:
    stores.catalogue.verify()
    sizes = stores.catalogue.values(select(cities.c.photos))
    advance, findings = counter(progress, sum(sizes)), []
    with stores.files.keep():
        if (model_id := stores.catalogue.state().model_id) and not stores.files.model_is_sound(model_id):
            findings.append(Finding(DAMAGED_MODEL, repaired=False))
    in_every_city(stores, lambda maintenance: findings.extend(_check_city(maintenance, advance)))
    swept = stores.files.unused.sweep()
    return CheckReport(len(sizes), sum(sizes), findings, swept, sum(1 for _ in stores.storage.keys(SET_ASIDE)))


def _check_city(maintenance: Maintenance, advance: Callable[[int], None]) -> Iterator[Finding]:
    stores, city = maintenance.stores, maintenance.city
    try:
        with maintenance.edit() as edit:
            stores.vocabularies.get.cache_clear()
            if store_vocabulary(edit.files, stores.vocabularies.get(edit.city.vocabulary_id)):
                yield Finding(f"{city}: {vocabulary_key(edit.city.vocabulary_id)} was damaged", repaired=True)
        yield from repair(maintenance)
        with stores.edit(city) as edit:
            if strays := _index_strays(edit):
                yield Finding(f"{city}: {strays} photos were missing from the index", repaired=True)
        for batch in batched(stores.catalogue.values(select(photos.c.id).filter_by(city=edit.city.key).order_by("id"))):
            with maintenance.edit() as edit:
                rows = stores.catalogue.ask(PhotoRow.where, photos.c.id.in_(batch))
                yield from filter(None, in_threads(partial(_check_photo, edit), rows, advance=advance))
        yield from stores.catalogue.ask(_damaged_offers, edit.city)
        catch_up(maintenance)
    except DamageError as error:
        yield Finding(f"{city}: {error}", repaired=False)


def _index_strays(edit: Edit) -> int:
    """Index the photos that a rebuild had to leave out, if their stored copies are back. Returns how many."""
    strays = select(photos.c.id).filter_by(segment=None, city=edit.city.key)
    if not (ids := edit.stores.catalogue.values(strays.limit(MAX_PHOTOS // 4))):
        return 0
    segment = rebuild_segment(edit, photos.c.id.in_(ids))
    with edit.commit() as change:
        change.refile(segment)
    return len(segment.photo_ids)


def _damaged_offers(sql: Connection, city: CityRow) -> list[Finding]:
    waiting = select(*offers.c["id", "digest", "jpeg"]).filter_by(city=city.key).execution_options(yield_per=16)
    damaged = [offer for offer, digest, jpeg in sql.execute(waiting) if digest_of(jpeg) != digest]
    return [Finding(f"{city.id}: the offered photo {each} is damaged: decline it", repaired=False) for each in damaged]


def _check_photo(edit: Edit, photo: PhotoRow) -> Finding | None:
    name = f"{edit.city.id}: photo {photo.id} ({photo.name or 'unnamed'}, of {photo.landmark_id or 'the background'})"
    try:
        data = edit.stores.files.photo(photo.digest)
        if photo.segment is None:
            return Finding(f"{name} cannot be indexed: delete it", repaired=False)
        try:
            edit.stores.files.thumbnail(photo.digest)
        except DamageError as error:
            edit.files.write(thumbnail_key(photo.digest), with_checksum(jpeg_of(read_photo(data), THUMBNAIL_SIDE)))
            return Finding(f"{name}: {error}", repaired=True)
    except (DamageError, InputError) as error:
        return Finding(f"{name}: {error}; `photo add` the original again, or restore a backup", repaired=False)
    return None
