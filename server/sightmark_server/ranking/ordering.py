"""The order of a city's photos for a query. Photos are never grouped by their label."""

import numpy as np

from sightmark.arrays import Floats
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.graph import spread
from sightmark_server.index.whitening import whiten
from sightmark_server.ranking.shortlist import Shortlist, best_of

# Only the few best photos should pass their score on, so a photo's seed is its share of the best one's, to this power.
_SHARPNESS = 6
_WHITENED = 200  # photos whose codes are compared again in the city's own metric


def order_scores(index: CityIndex, found: Shortlist) -> Floats:
    """(photos,), higher for a better one. Scores compare the photos of one answer, and mean nothing across answers."""
    if found.likeness is not None:
        likeness = _city_likeness(index, found, found.likeness)
        fused = np.maximum(likeness, 0)
        fused[found.places] += geometry_as_likeness(found.geometry)
        return 10 * (spread(index.graph, _seeds(fused), onward=0.8) + 0.7 * likeness)
    if index.vocabulary.scheme != "keypoints":
        return found.votes
    votes, seeds = np.maximum(found.votes[found.places], 0), np.zeros_like(found.votes)
    seeds[found.places] = _seeds(_shares(found.geometry) + 0.2 * _shares(votes))
    return 10 * spread(index.graph, seeds, onward=0.95) + np.float32(1e-3) * found.votes


def geometry_as_likeness(geometry: Floats) -> Floats:
    """What geometric evidence adds to a cosine of learned codes: next to nothing at the level of chance."""
    return 0.3 * np.log1p(np.square(geometry / 25))


def _shares(values: Floats) -> Floats:
    shares: Floats = values / (values.max(initial=0) + np.float32(1e-9))
    return shares


def _seeds(strengths: Floats) -> Floats:
    return _shares(strengths) ** _SHARPNESS


def _city_likeness(index: CityIndex, found: Shortlist, likeness: Floats) -> Floats:
    if found.vector is None or index.links.model_id != index.model_id:
        return likeness
    places = np.sort(best_of(likeness, found.allowed & index.coded, _WHITENED))
    whitened = whiten(np.vstack([found.vector, index.codes_at(places)]), index.links.whitening)
    own: Floats = np.minimum(likeness, 0) + np.float32(0.1) * likeness  # the rest are far from the query in any metric
    own[places] = whitened[1:] @ whitened[0]
    return own
