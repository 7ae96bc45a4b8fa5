"""Finding damage in what is derived from a city's photos, and making that part again."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from sightmark.errors import DamageError, InputError
from sightmark.features.vocabulary import Vocabulary
from sightmark.photos import read_photo
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto, describe_reference
from sightmark.search.index.links import Links
from sightmark_server.records import T
from sightmark_server.store.batches import batched, in_threads
from sightmark_server.store.catalogue.tables import PhotoRow, SegmentRow, photos, segments
from sightmark_server.store.segments import NewSegment, deleted_in, open_segment, segments_of, store_segment
from sightmark_server.store.stores import Edit, Maintenance
from sightmark_server.store.vocabularies import stored_list


@dataclass(frozen=True)
class Finding:
    """Damage that a check found."""

    problem: str
    repaired: bool


def repair(maintenance: Maintenance) -> list[Finding]:
    """Linking and boosting may be due afterwards."""
    with maintenance.edit() as edit:
        problems = [*_repair_segments(edit), *_repair_links(edit), *_repair_list(edit)]
    maintenance.stores.snapshots.forget(maintenance.city)
    return [Finding(problem, repaired=True) for problem in problems]


def repairing(maintenance: Maintenance, work: Callable[[Maintenance], T]) -> T:
    """Do work that can be repeated; if it meets damage, repair the city and do it again."""
    try:
        return work(maintenance)
    except DamageError:
        repair(maintenance)
        return work(maintenance)


def rebuild_segment(
    edit: Edit,
    which: ColumnElement[bool],
    vocabulary: Vocabulary | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> NewSegment:
    """A segment of the chosen photos, less any whose stored copy is unusable. A check reports those."""
    stores, model = edit.stores, None
    vocabulary = vocabulary or stores.vocabularies.get(edit.city.vocabulary_id)
    with suppress(DamageError):  # the codes can follow when the model is installed again
        model = stores.model(edit.city.model_id)

    def extract(photo: PhotoRow) -> IndexedPhoto | None:
        with suppress(DamageError, InputError):
            # Not as a new reference: an earlier release may have stored a panorama.
            entry = describe_reference(read_photo(stores.files.photo(photo.digest)), vocabulary, model)
            return IndexedPhoto(photo.id, photo.landmark or BACKGROUND, entry)
        return None

    batches = batched(stores.catalogue.ask(PhotoRow.where, which))
    made = (each for batch in batches for each in in_threads(extract, batch, threads=os.cpu_count(), advance=advance))
    return store_segment(edit.files, filter(None, made), vocabulary=vocabulary, model_id=edit.city.model_id)


def _repair_segments(edit: Edit) -> Iterator[str]:
    rows = edit.stores.catalogue.ask(segments_of, edit.city)
    for row in rows:
        try:
            _verify_segment(edit, row)
        except DamageError as error:
            rebuilt = rebuild_segment(edit, photos.c.segment == row.key)
            with edit.commit() as change:
                change.replace_segments([row.key], rebuilt)
            yield f"{edit.city.id}: {error}"


def _verify_segment(edit: Edit, row: SegmentRow) -> None:
    storage = edit.stores.storage
    try:
        (segment := open_segment(storage, row.file)).verify()
    except DamageError:
        storage.uncache(row.file)  # the damage may be in this machine's copy alone
        (segment := open_segment(storage, row.file)).verify()
    with edit.stores.catalogue.read() as sql:
        for now in SegmentRow.where(sql, segments.c.key == row.key):  # unless its last photo was deleted meanwhile
            listed = set(sql.scalars(select(photos.c.id).where(photos.c.segment == row.key))) | deleted_in(sql, now)
            if segment.vocabulary_id != edit.city.vocabulary_id or set(segment.photo_ids.tolist()) != listed:
                raise DamageError(f"{row.file} does not hold the photos that the catalogue lists")


def _repair_links(edit: Edit) -> Iterator[str]:
    try:
        if edit.city.links_file:
            Links.from_bytes(edit.stores.storage.read(edit.city.links_file))
    except DamageError as error:
        with edit.commit() as change:
            change.set_links(None)
            change.needs_maintenance()
        yield f"{edit.city.id}: {error}"


def _repair_list(edit: Edit) -> Iterator[str]:
    try:
        edit.stores.catalogue.ask(stored_list, edit.city)
    except DamageError as error:
        with edit.commit() as change:
            change.set_word_list(None)
            change.set_city(boost_due=True)
        yield str(error)
