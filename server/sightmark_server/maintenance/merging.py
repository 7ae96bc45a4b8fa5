"""Merging a city's segments, so that a search meets few of them and little that is deleted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from sightmark.arrays import Floats, Ints
from sightmark.search.index.entry import IndexedPhoto
from sightmark.search.index.positions import in_strips, points_of
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.index.segment import LeanOptions, StoredSegment
from sightmark_server.store.catalogue.tables import SegmentRow, landmarks
from sightmark_server.store.segments import deleted_in, for_model, open_segment, segments_of
from sightmark_server.store.stores import Edit, Maintenance

TIER_RATIO = 4  # a segment is left alone while it is this many times larger than all smaller ones together
MAX_DELETED = 0.2  # the share of deleted photos at which a segment is rewritten
BULK_SEGMENTS = 48  # how many small segments bulk work lets pile up, so that it rewrites each photo only a few times


class Tier(NamedTuple):
    live: int
    worn: bool  # holds too much that is deleted, or another model's codes


def choose_merge(tiers: Sequence[Tier], *, at_least: int = 2) -> list[int]:
    """Which segments to merge next. Sizes end up growing geometrically, so their number grows as a logarithm."""
    small = sorted((i for i, tier in enumerate(tiers) if tier.live <= MAX_PHOTOS // 2), key=lambda i: tiers[i].live)
    count = total = 0
    for rank, i in enumerate(small if len(small) >= at_least else []):
        if total + tiers[i].live > MAX_PHOTOS:
            break
        if tiers[i].live <= TIER_RATIO * total:
            count = rank + 1
        total += tiers[i].live
    return small[:count] or [i for i, tier in enumerate(tiers) if tier.worn and at_least == 2][:1]


def merge(maintenance: Maintenance, *, bulk: bool = False) -> None:
    """Merge until nothing calls for it. Edits go on meanwhile."""
    while True:
        with maintenance.edit() as edit:
            with edit.stores.catalogue.read() as sql:
                rows = segments_of(sql, edit.city)
                tiers = [Tier(row.size - row.deleted, _is_worn(row, edit.city.model_id)) for row in rows]
                chosen = sorted(choose_merge(tiers, at_least=BULK_SEGMENTS if bulk else 2))
                deleted = {rows[i]: deleted_in(sql, rows[i]) for i in chosen}
            if not chosen:
                return
            merged = edit.write_segment(_live_photos(edit, deleted))
            with edit.commit() as change:
                change.replace_segments([row.key for row in deleted], merged)


def _is_worn(segment: SegmentRow, model_id: str | None) -> bool:
    return segment.deleted > MAX_DELETED * segment.size or segment.model_id not in (None, model_id)


def _live_photos(edit: Edit, deleted: dict[SegmentRow, frozenset[int]]) -> Iterator[IndexedPhoto]:
    held: list[tuple[StoredSegment, int]] = []
    for row, gone in deleted.items():
        segment = open_segment(edit.stores.storage, row.file)
        held += ((segment, number) for number in np.flatnonzero(~np.isin(segment.photo_ids, list(gone))).tolist())
    if len(held) > LeanOptions.photos:  # by where their landmarks stand, so that a district's postings lie together
        sites = _sites_of(edit, np.array([segment.landmark_ids[number] for segment, number in held]))
        held = [held[at] for at in in_strips(sites)]
    return (for_model(segment.photo_at(number), segment, edit.city.model_id) for segment, number in held)


def _sites_of(edit: Edit, keys: Ints) -> Floats:
    placed = select(*landmarks.c["key", "lat", "lon"]).filter_by(city=edit.city.key)
    with edit.stores.catalogue.read() as sql:
        rows = np.array(list(map(tuple, sql.execute(placed))), np.float64).reshape(-1, 3)
    return points_of(keys, rows[:, 0].astype(np.int64), rows[:, 1:])
