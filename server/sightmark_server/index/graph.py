"""The links of a city as a graph, and diffusion on it (Zhou et al., "Ranking on Data Manifolds", 2003).

A photo that shares nothing with the query, such as the landmark's far side, is reached through those that do.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark_server.compiled import compiled

_NEGLIGIBLE = 1e-4  # of the best score; not passing on less keeps the work near the query, in a city of any size
_ROUNDS = 8
_LEAK = 0.1  # added to each photo's sum of links, so that a lone weak link stays weak


class Graph(NamedTuple):
    starts: Ints  # (photos + 1,) where each photo's neighbours are listed
    neighbours: Ints
    weights: Floats  # symmetric, and normalised by both ends' sums


def graph_of(sources: Ints, targets: Ints, strengths: Floats, photos: int) -> Graph:
    """A link that was found from one end alone has half its strength."""
    pairs, inverse = np.unique(np.append(sources * photos + targets, targets * photos + sources), return_inverse=True)
    weights = np.bincount(inverse, np.tile(strengths, 2)) / 2
    first, second = np.divmod(pairs, max(photos, 1))
    sums = np.bincount(first, weights, photos) + _LEAK
    starts = np.append(0, np.cumsum(np.bincount(first, minlength=photos)))
    return Graph(starts, second, (weights / np.sqrt(sums[first] * sums[second])).astype(np.float32))


def spread(graph: Graph, seeds: Floats, *, onward: float) -> Floats:
    """The seeds, and all that reaches each photo from them if each passes on the share `onward` of what it gets."""
    scores = seeds.copy()
    if len(graph.neighbours):
        _spread(*graph, scores, seeds.copy(), np.zeros_like(seeds), onward, _NEGLIGIBLE * seeds.max(), _ROUNDS)
    return scores


@compiled
def _spread(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    scores: Floats,
    wave: Floats,
    following: Floats,
    onward: float,
    negligible: float,
    rounds: int,
) -> None:
    for _ in range(rounds):
        for photo in range(len(wave)):
            if wave[photo] > negligible:
                for link in range(starts[photo], starts[photo + 1]):
                    passed = onward * weights[link] * wave[photo]
                    following[neighbours[link]] += passed
                    scores[neighbours[link]] += passed
            wave[photo] = 0
        wave, following = following, wave
