"""HS-BoF as printed (Hao and Kamata, section 4): the regions of the tree stand in for the keypoints."""

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.features.sift import Features
from sightmark.features.vocabulary import LAYERS
from sightmark.hsbof.tree import NONE, build_tree
from sightmark.photos import SIDE


def region_features(features: Features) -> tuple[Features, Ints]:
    """A feature for each region of the first LAYERS groupings, best first, and the grouping that each is from.

    A region lies at its keypoints' centre of gravity and has their mean descriptor, which is what fuzzy c-means
    gives with one centre. Its score is the mean of theirs, less 1 for each grouping above the first.
    """
    width, height = (round(side * SIDE) for side in features.frame)
    groupings = build_tree(features.points * SIDE, width, height).groupings[:LAYERS]
    if not groupings:
        return features, np.empty(0, np.int64)
    values = np.column_stack([features.points, features.sizes, features.scores, features.descriptors])
    means = np.concatenate([_means(values, grouping.region_of, grouping.counts) for grouping in groupings])
    layers = np.repeat(np.arange(len(groupings)), [len(grouping.counts) for grouping in groupings])
    means[:, 3] -= layers
    best = np.argsort(-means[:, 3], kind="stable")
    means = means[best].astype(np.float32)
    return Features(features.frame, means[:, :2], means[:, 2], means[:, 3], means[:, 4:]), layers[best]


def _means(values: Floats, region_of: Ints, counts: Ints) -> Floats:
    by_region = np.argsort(region_of, kind="stable")[np.count_nonzero(region_of == NONE) :]
    means: Floats = np.add.reduceat(values[by_region], np.cumsum(counts) - counts) / counts[:, None]
    return means
