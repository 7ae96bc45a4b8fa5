"""Merging a city's segments, so that a search meets few of them and little that is deleted."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.store.segments import deleted_in, live_rows, open_segment, segments_of
from sightmark_server.store.stores import Stores

TIER_RATIO = 4  # a segment is left alone while it is this many times larger than all smaller ones together
MAX_DELETED = 0.2  # the share of deleted rows at which a segment is rewritten
BULK_SEGMENTS = 48  # how many small segments bulk work lets pile up, so that it rewrites each row only a few times


class Tier(NamedTuple):
    live: int
    worn: bool  # holds too much that is deleted, or another model's codes


def choose_merge(tiers: Sequence[Tier], *, at_least: int = 2) -> list[int]:
    """Which segments to merge next. Sizes end up growing geometrically, so their number grows as a logarithm."""
    small = sorted((i for i, tier in enumerate(tiers) if tier.live <= MAX_PHOTOS // 2), key=lambda i: tiers[i].live)
    count = total = 0
    for place, i in enumerate(small if len(small) >= at_least else []):
        if total + tiers[i].live > MAX_PHOTOS:
            break
        if tiers[i].live <= TIER_RATIO * total:
            count = place + 1
        total += tiers[i].live
    return small[:count] or [i for i, tier in enumerate(tiers) if tier.worn and at_least == 2][:1]


def merge(stores: Stores, city: str, *, bulk: bool = False) -> None:
    """Merge until nothing calls for it. The caller is tending the city; edits go on meanwhile."""
    while True:
        with stores.drafting(city) as draft:
            model_id = draft.city.model_id
            with stores.catalogue.read() as sql:
                rows = segments_of(sql, draft.city)
                tiers = [
                    Tier(
                        row.size - row.deleted,
                        row.deleted > MAX_DELETED * row.size or row.model_id not in (None, model_id),
                    )
                    for row in rows
                ]
                chosen = [rows[i] for i in sorted(choose_merge(tiers, at_least=BULK_SEGMENTS if bulk else 2))]
                marks = [deleted_in(sql, row) for row in chosen]
            if not chosen:
                return
            sources = (open_segment(stores.storage, row.file) for row in chosen)
            live = (live_rows(source, deleted, model_id) for source, deleted in zip(sources, marks, strict=True))
            merged = stores.write_segment(draft, chain.from_iterable(live))
            with stores.conclude(draft) as change:
                change.replace_segments([row.key for row in chosen], merged)
