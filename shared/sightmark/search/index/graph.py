"""The links of a city as a graph, and diffusion on it (Zhou et al., "Ranking on Data Manifolds", 2003).

A photo that shares nothing with the query, such as the landmark's far side, is reached through those that do.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.search.kernels import each, kernel


class DiffusionOptions:
    negligible = 1e-4  # of the best score; not passing on less keeps the work near the query, in a city of any size
    rounds = 8  # links that a score may cross, which is enough to go round a building
    leak = 0.1  # added to each photo's sum of links, so that a lone weak link stays weak


class Graph(NamedTuple):
    starts: Ints  # (photos + 1,) where each photo's neighbours are listed
    neighbours: Ints
    weights: Floats  # symmetric, and normalised by both ends' sums


def graph_of(sources: Ints, targets: Ints, strengths: Floats, photos: int) -> Graph:
    """A link that was found from one end alone has half its strength."""
    pairs, inverse = np.unique(np.append(sources * photos + targets, targets * photos + sources), return_inverse=True)
    weights = np.bincount(inverse, np.tile(np.minimum(strengths, 1), 2)) / 2
    first, second = np.divmod(pairs, max(photos, 1))
    sums = np.bincount(first, weights, photos) + DiffusionOptions.leak
    starts = np.append(0, np.cumsum(np.bincount(first, minlength=photos)))
    return Graph(starts, second, (weights / np.sqrt(sums[first] * sums[second])).astype(np.float32))


def diffuse(graph: Graph, seeds: Floats, *, onward: float) -> Floats:
    """The seeds, and all that reaches each photo from them if each passes on the share `onward` of what it gets."""
    scores, wave, negligible = seeds.copy(), seeds.copy(), DiffusionOptions.negligible * seeds.max(initial=0)
    for _ in range(DiffusionOptions.rounds if len(graph.neighbours) else 0):
        active = np.flatnonzero(wave > negligible)
        passed = onward * wave[active]
        wave.fill(0)
        _pass_on(*graph, active, passed, wave, scores)
    return scores


@kernel
def _pass_on(
    starts: Ints, neighbours: Ints, weights: Floats, active: Ints, passed: Floats, wave: Floats, scores: Floats
) -> None:
    for at in range(len(active)):
        links = slice(starts[active[at]], starts[active[at] + 1])
        targets, shares = neighbours[links], weights[links]
        for link in each(len(targets)):
            wave[targets[link]] += passed[at] * shares[link]
            scores[targets[link]] += passed[at] * shares[link]
