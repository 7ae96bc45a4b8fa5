"""The Hilbert scan based tree of Hao and Kamata, "Hilbert Scan Based Bag-of-Features for Image Retrieval", section 3.

The scan of a photo is cut into segments of equal length, and those with keypoints are the first regions. Each
grouping keeps the fullest regions as main ones and merges their neighbours on the scan into them. A region with no
main neighbour is filtered out, keypoints and all. This repeats until every region is main.
"""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.errors import InputError
from sightmark.signature.hilbert import scan

NONE = -1  # stands for no region


@dataclass(frozen=True, eq=False)
class Grouping:
    """One level of the tree: r regions in the order of the scan, over a photo's n keypoints."""

    region_of: Ints  # (n,) each keypoint's region; NONE once it has been filtered out
    counts: Ints  # (r,) keypoints in each region
    centres: Floats  # (r, 2) their centre of gravity, in pixels
    main: Bools  # (r,)
    parent: Ints  # (r,) the region of the next grouping that each joins; NONE if filtered out, or at the top
    first_segment: Ints  # (r,) the first segment with a keypoint of each region


@dataclass(frozen=True, eq=False)
class Tree:
    """Groupings from the finest to the coarsest; none if there are no keypoints.

    A pixel's segment is `scan(width, height)[y, x] // interval`.
    """

    groupings: tuple[Grouping, ...]
    interval: int


def build_tree(points: Floats, width: int, height: int, *, interval: int = 500, threshold: float = 0.8) -> Tree:
    """The tree over `points`, (n, 2) as x and y in pixels. The defaults are the paper's delta and Th."""
    if interval < 1 or not 0 < threshold < 1:
        raise InputError("The tree needs an interval of at least 1 pixel and a threshold between 0 and 1.")
    columns, rows = np.clip(points, 0, (width - 1, height - 1)).astype(np.intp).T
    first_segment, region_of = np.unique(scan(width, height)[rows, columns] // interval, return_inverse=True)
    groupings = []
    while len(first_segment):
        kept = region_of != NONE
        counts = np.bincount(region_of[kept])
        centres = np.column_stack([np.bincount(region_of[kept], axis) for axis in points[kept].T]) / counts[:, None]
        main = _main_regions(counts, threshold * len(points))
        parent = np.full(len(main), NONE) if main.all() else _parents(counts, centres, main)
        groupings.append(Grouping(region_of, counts, centres, main, parent, first_segment))
        region_of = np.where(kept, parent[region_of], NONE)
        parents, first_child = np.unique(parent, return_index=True)
        first_segment = first_segment[first_child[parents != NONE]]
    return Tree(tuple(groupings), interval)


def _main_regions(counts: Ints, share: float) -> Bools:
    """The fewest regions that hold more than `share` keypoints. Of equals, the first on the scan wins."""
    fullest = np.argsort(-counts, kind="stable")
    held_before = np.cumsum(counts[fullest]) - counts[fullest]
    main = np.empty(len(counts), bool)
    main[fullest] = held_before <= share
    return main


def _parents(counts: Ints, centres: Floats, main: Bools) -> Ints:
    """Equation 1: between two main regions, a region joins the one that pulls harder, by keypoints over distance."""
    own = np.where(main, np.cumsum(main) - 1, NONE)
    # Padded at both ends of the scan, so that [:-2] is the region before each and [2:] the one after.
    targets = np.pad(own, 1, constant_values=NONE)
    masses = np.pad(counts, 1)
    distances = np.pad(np.linalg.norm(np.diff(centres, axis=0), axis=1), 1)
    before, after = targets[:-2], targets[2:]
    before_pulls_harder = masses[:-2] * distances[1:] > masses[2:] * distances[:-1]
    joins_before = (after == NONE) | ((before != NONE) & before_pulls_harder)
    return np.where(main, own, np.where(joins_before, before, after))
