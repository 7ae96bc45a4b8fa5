"""Finding which of a city's photos show the same thing, by asking about each as a query."""

from collections.abc import Callable

import numpy as np

from sightmark.signing import Plan, draft
from sightmark.vocabulary import FINE_DIMENSIONS
from sightmark_server.index.city_index import NOWHERE, CityIndex
from sightmark_server.index.links import Links
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.ranking.ordering import affinities
from sightmark_server.ranking.shortlist import shortlist

NEIGHBOURS = 10
PLAN = Plan(code_bytes=0, grid_side=56, residual_bits=FINE_DIMENSIONS, keypoints=800)
_WORK = 200_000_000  # photos asked about in one call, times the city's photos; the rest wait for the next call
_MAX_ASKED = 5000


def link_photos(index: CityIndex, *, progress: Callable[[int, int], None] | None = None) -> Links:
    """The city's links, with those of its new photos. A photo that gained or lost its code is asked about again."""
    old = index.links
    done = np.isin(index.photo_ids, old.asked) & (np.isin(index.photo_ids, old.asked_with_code) == index.coded)
    done &= index.live
    due = np.flatnonzero(index.live & ~done)
    due = due[np.argsort(index.landmark_ids[due] == BACKGROUND, kind="stable")]
    due = due[: min(_MAX_ASKED, _WORK // max(1, index.photo_count))]

    kept = np.isin(old.sources, index.photo_ids[done]) & (index.places_of(old.targets) != NOWHERE)
    sources, targets, strengths = [old.sources[kept]], [old.targets[kept]], [old.strengths[kept]]
    others = index.live.copy()
    for count, place in enumerate(due.tolist(), 1):
        query = index.row_at(place).entry.as_query(index.vocabulary)
        others[place] = False
        found = shortlist(
            index, draft(query, np.arange(len(query.words))[: PLAN.keypoints], PLAN), query.vector, others
        )
        others[place] = True
        strength = np.minimum(affinities(found) / 8, 1)
        best = np.argsort(-strength, kind="stable")[:NEIGHBOURS]
        sources.append(np.full(len(best), index.photo_ids[place]))
        targets.append(index.photo_ids[found.places[best]])
        strengths.append(strength[best])
        if progress:
            progress(count, len(due))
    done[due] = True
    asked = index.photo_ids[done], index.photo_ids[done & index.coded]
    return Links(*asked, np.concatenate(sources), np.concatenate(targets), np.concatenate(strengths, dtype=np.float32))
