"""The order of a city's photos for a query. Labels play no part in it."""

import numpy as np

from sightmark.arrays import Floats
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.graph import spread
from sightmark_server.ranking.shortlist import Shortlist


def order_scores(index: CityIndex, found: Shortlist) -> Floats:
    """(photos,), higher for a better one."""
    if index.vocabulary.scheme != "keypoints" and found.likeness is None:
        return found.votes
    seeds = np.zeros(len(found.votes), np.float32)
    seeds[found.places] = affinities(found)
    return spread(index.graph, seeds) + 1e-3 * found.votes


def affinities(found: Shortlist) -> Floats:
    """For each photo of the shortlist, how surely it shows what the query shows."""
    strength: Floats = (found.geometry / 40) ** 3
    if found.likeness is not None:
        strength = strength + np.maximum(found.likeness[found.places], 0) ** 3 * 10
    return strength
