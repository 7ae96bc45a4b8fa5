"""Grouping photos that show one thing, from the evidence for pairs of them.

Connected components would chain neighbouring buildings together. So groups are communities, found by label propagation
(Raghavan et al., 2007). Unlike modularity, it has no scale that depends on how many photos there are.
"""

from collections import Counter, defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np

from sightmark.arrays import Floats, Ints

_Neighbours: TypeAlias = list[dict[int, float]]  # for each photo: the others, with the weights of their links


class GroupingOptions:
    """Chosen on the tuning photos, for pure groups first and then for few of them."""

    look_alike = 0.08  # buildings of one style may have this share of the evidence that two views of one have
    rounds = 30  # labels settle within ten
    merge = 0.2  # two sides of one building are one group, if so much of the smaller's weight leads to the larger
    margin = 0.5  # a doubtful link must beat the photo's links to all other groups by so much


class Pairs(NamedTuple):
    """Each pair of photos once. A weight is positive where the two more likely than not show one thing."""

    first: Ints
    second: Ints
    weights: Floats


def weights_of(first: Ints, second: Ints, evidence: Floats) -> Floats:
    """For geometric evidence, in multiples of what chance gives. It counts for less beside both photos' best."""
    best = np.zeros(1 + max(first.max(initial=0), second.max(initial=0)))
    for end in (first, second):
        np.maximum.at(best, end, evidence)
    chance = np.maximum(1, GroupingOptions.look_alike * np.minimum(best[first], best[second]))
    weights: Floats = np.log1p(np.square(evidence / chance))
    return weights


def groups_of(count: int, pairs: Pairs, weakest: float = 0) -> list[list[int]]:
    """All of `count` photos, some perhaps alone. The largest group comes first, and in each its most typical photo.

    A lone photo may join a group by a doubtful link, down to the weight `weakest`.
    """
    sure, doubtful = (_neighbours(count, pairs, above) for above in (0, weakest))
    labels = _with_lone_photos(_merged(_propagated(sure), sure), doubtful)
    groups = defaultdict(list)
    for photo in range(count):
        groups[labels[photo]].append(photo)

    def support(photo: int) -> float:
        return sum(weight for other, weight in sure[photo].items() if labels[other] == labels[photo])

    return sorted((sorted(group, key=support, reverse=True) for group in groups.values()), key=len, reverse=True)


def _neighbours(count: int, pairs: Pairs, above: float) -> _Neighbours:
    neighbours: _Neighbours = [{} for _ in range(count)]
    for first, second, weight in zip(*(column[pairs.weights > above].tolist() for column in pairs), strict=True):
        neighbours[first][second] = neighbours[second][first] = weight
    return neighbours


def _propagated(neighbours: _Neighbours) -> list[int]:
    """Each photo takes the label with most weight among its neighbours, the best linked first, until none changes."""
    labels = list(range(len(neighbours)))
    order = np.argsort([-sum(links.values()) for links in neighbours], kind="stable").tolist()
    for _ in range(GroupingOptions.rounds):
        before = labels.copy()
        for photo in order:
            votes = defaultdict(float, {labels[photo]: 0.0})  # first, so that it wins a tie
            for other, weight in neighbours[photo].items():
                votes[labels[other]] += weight
            labels[photo] = max(votes, key=votes.__getitem__)
        if labels == before:
            break
    return labels


def _merged(labels: list[int], neighbours: _Neighbours) -> list[int]:
    """In rounds, in each of which a group merges at most once."""
    while True:
        totals: dict[int, float] = defaultdict(float)
        between: dict[tuple[int, int], float] = defaultdict(float)
        for ours, links in zip(labels, neighbours, strict=True):
            for other, weight in links.items():
                totals[ours] += weight
                if ours < labels[other]:
                    between[ours, labels[other]] += weight
        shares = [(weight / min(totals[one], totals[other]), one, other) for (one, other), weight in between.items()]
        into: dict[int, int] = {}
        for share, one, other in sorted(shares, reverse=True):
            if share >= GroupingOptions.merge and one not in into and other not in into:
                into[one] = into[other] = one
        if not into:
            return labels
        labels = [into.get(label, label) for label in labels]


def _with_lone_photos(labels: list[int], neighbours: _Neighbours) -> list[int]:
    sizes, joined = Counter(labels), labels.copy()
    for photo, links in enumerate(neighbours):
        if links and sizes[labels[photo]] == 1:
            nearest = max(links, key=links.__getitem__)
            rival = max(
                (weight for other, weight in links.items() if labels[other] != labels[nearest]), default=-np.inf
            )
            if sizes[labels[nearest]] > 1 and links[nearest] - rival >= GroupingOptions.margin:
                joined[photo] = labels[nearest]
    return joined
