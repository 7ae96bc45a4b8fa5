"""Finding which of a city's photos show the same thing, by asking about each as a query."""

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.signing import Plan, draft
from sightmark.vocabulary import FINE_DIMENSIONS
from sightmark_server.index.city_index import NOWHERE, CityIndex
from sightmark_server.index.links import Links
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.index.whitening import learn_whitening
from sightmark_server.ranking.shortlist import shortlist

NEIGHBOURS = 16
SURE = 100.0  # the geometric evidence at which a link has its full strength
PLAN = Plan(code_bytes=0, grid_side=56, residual_bits=FINE_DIMENSIONS, keypoints=800)
# One call asks about so many photos, and about fewer in a city so large that each search is slow. Labelled photos come
# first; the rest wait for the next call. A photo without links is found all the same.
MAX_ASKED = 5000
_WORK = 200_000_000  # photos asked about, times the city's photos
_MAX_WHITENED = 5000


def link_photos(index: CityIndex) -> Links:
    """The city's links, with those of its new photos."""
    old = index.links
    done = np.isin(index.photo_ids, old.asked) & index.live
    due = np.flatnonzero(index.live & ~done)
    due = due[np.argsort(index.landmark_ids[due] == BACKGROUND, kind="stable")]
    due = due[: min(MAX_ASKED, _WORK // max(1, index.photo_count))]

    kept = np.isin(old.sources, index.photo_ids[done]) & (index.places_of(old.targets) != NOWHERE)
    parts = [(old.sources[kept], old.targets[kept], old.strengths[kept])]
    parts += (_links_from(index, place) for place in due.tolist())
    sources, targets, strengths = map(np.concatenate, zip(*parts, strict=True))
    done[due] = True
    return Links(np.sort(index.photo_ids[done]), sources, targets, strengths, _whitening(index), index.model_id)


def _links_from(index: CityIndex, place: int) -> tuple[Ints, Ints, Floats]:
    query = index.row_at(place).entry.as_query(index.vocabulary)
    others = index.live_without(place)
    found = shortlist(index, draft(query, np.arange(len(query.words))[: PLAN.keypoints], PLAN), None, others)
    best = np.argsort(-found.geometry, kind="stable")[:NEIGHBOURS]
    strengths = np.minimum(found.geometry[best] / SURE, 1) ** 2
    return np.full(len(best), index.photo_ids[place]), index.photo_ids[found.places[best]], strengths


def _whitening(index: CityIndex) -> Floats:
    places = index.labelled[index.coded[index.labelled]][:_MAX_WHITENED]
    if not len(places):
        return Links.empty().whitening
    return learn_whitening(index.codes_at(places), index.landmark_ids[places])
