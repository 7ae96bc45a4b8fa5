"""The links of a city as a graph, and diffusion on it (Zhou et al., "Ranking on Data Manifolds", 2003).

A photo that shares nothing with the query, such as the landmark's far side, is reached through those that do.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints, ranges
from sightmark.kernels import append, each, kernel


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


def subgraph(graph: Graph, numbers: Ints) -> Graph:
    """Of the photos with these rising numbers, which are numbered anew."""
    sources, links = ranges(graph.starts[numbers], graph.starts[numbers + 1] - graph.starts[numbers])
    targets = np.minimum(np.searchsorted(numbers, graph.neighbours[links]), len(numbers) - 1)
    kept = numbers[targets] == graph.neighbours[links]
    starts = np.append(0, np.cumsum(np.bincount(sources[kept], minlength=len(numbers))))
    return Graph(starts, targets[kept], graph.weights[links[kept]])


def diffuse(graph: Graph, seeds: Floats, *, onward: float) -> Floats:
    """The seeds, and all that reaches each photo from them if each passes on the share `onward` of what it gets."""
    scores, options = seeds.copy(), DiffusionOptions
    if len(graph.neighbours):
        _spread(graph, scores, onward, options.negligible * float(seeds.max(initial=0)), options.rounds)
    return scores


@kernel
def _spread(graph: Graph, scores: Floats, onward: float, negligible: float, rounds: int) -> None:
    """Each round touches only the photos that the last one reached."""
    active, wave = np.flatnonzero(scores > negligible), np.zeros(len(scores), np.float32)
    got = scores[active]
    for _ in range(rounds):
        starts, ends = graph.starts[active], graph.starts[active + 1]
        reached, count = np.empty((ends - starts).sum() + 1, np.int64), 0
        for at in range(len(active)):
            targets, shares = graph.neighbours[starts[at] : ends[at]], graph.weights[starts[at] : ends[at]]
            passed = np.float32(onward) * got[at]
            for link in each(len(targets)):
                target = np.uint64(targets[link])
                before = wave[target]
                wave[target] = after = before + passed * shares[link]
                count = append(reached, count, target, (before == 0) & (after > 0))
        reached, got = reached[:count], wave[reached[:count]]
        scores[reached] += got
        wave[reached] = 0
        active, got = reached[got > negligible], got[got > negligible]
