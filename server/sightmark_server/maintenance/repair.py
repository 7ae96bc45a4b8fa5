"""Finding damage in what is derived from a city's photos, and making that part again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from sightmark.errors import DamageError
from sightmark.search.index.links import Links
from sightmark_server.maintenance.rebuilding import rebuild_segment
from sightmark_server.records import T
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.files.files import discard
from sightmark_server.store.segments import deleted_in, open_segment, segments_of
from sightmark_server.store.stores import Draft, Stores
from sightmark_server.store.word_lists import replace_list, stored_list


@dataclass(frozen=True)
class Finding:
    """Damage that a check found."""

    problem: str
    repaired: bool


def repair(stores: Stores, city: str) -> list[Finding]:
    """The caller is tending the city, and goes on to link and boost it if these have become due."""
    findings = []
    with stores.drafting(city) as draft:
        with stores.catalogue.read() as sql:
            rows = segments_of(sql, draft.city)
        for row in rows:
            if damage := _segment_damage(stores, draft, row):
                vocabulary = stores.vocabularies.get(draft.city.vocabulary_id)
                rebuilt = rebuild_segment(stores, draft, photos.c.segment == row.key, vocabulary)
                with stores.conclude(draft) as change:
                    change.replace_segments([row.key], rebuilt)
                findings.append(Finding(f"{draft.city.id}: {damage}", repaired=True))
        findings += _repair_links(stores, draft) + _repair_list(stores, draft)
    stores.snapshots.forget(city)
    return findings


def repairing(stores: Stores, city: str, work: Callable[[], T]) -> T:
    """Do work that can be repeated; if it meets damage, repair the city and do it again."""
    try:
        return work()
    except DamageError:
        repair(stores, city)
        return work()


def _segment_damage(stores: Stores, draft: Draft, row: Any) -> str | None:
    try:
        try:
            open_segment(stores.storage, row.file).verify()
        except DamageError:
            stores.storage.uncache(row.file)  # the damage may be in this machine's copy alone
            open_segment(stores.storage, row.file).verify()
        segment = open_segment(stores.storage, row.file)
    except DamageError as error:
        return str(error)
    with stores.catalogue.read() as sql:
        now = {other.key: other for other in segments_of(sql, draft.city)}.get(row.key)
        if now is None:  # its last photo has been deleted meanwhile
            return None
        expected = set(sql.scalars(select(photos.c.id).where(photos.c.segment == row.key))) | deleted_in(sql, now)
    if segment.vocabulary_id != draft.city.vocabulary_id or set(segment.photo_ids.tolist()) != expected:
        return f"{row.file} does not hold the photos that the catalogue lists"
    return None


def _repair_links(stores: Stores, draft: Draft) -> list[Finding]:
    try:
        if file := draft.city.links_file:
            Links.from_bytes(stores.storage.read(file))
    except DamageError as error:
        with stores.conclude(draft) as change:
            change.set_city(links_file=None)
            discard(change.sql, [file])
            change.needs_upkeep()
        return [Finding(f"{draft.city.id}: {error}", repaired=True)]
    return []


def _repair_list(stores: Stores, draft: Draft) -> list[Finding]:
    try:
        with stores.catalogue.read() as sql:
            stored_list(sql, draft.city)
    except DamageError as error:
        with stores.conclude(draft) as change:
            replace_list(change.sql, draft.city, None)
            change.set_city(boost_due=True)
            change.needs_upkeep()
        return [Finding(str(error), repaired=True)]
    return []
