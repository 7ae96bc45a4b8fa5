"""Training a vocabulary, by k-means on two levels."""

import math
from collections.abc import Iterable

import faiss
import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.descriptors import LENGTH
from sightmark.errors import InputError
from sightmark.features import extract
from sightmark.photos import Photo
from sightmark.signature_limits import MAX_WORD_BITS
from sightmark.signing import PROBES
from sightmark.vocabulary import Scheme, Vocabulary, as_bytes, project, things_to_name
from sightmark_server.learning.projection import changes_of_view, discriminants, other_view

KEYPOINT_WORDS = 16384
REGION_WORDS = 10_000  # the paper's smallest codebook
DIMENSIONS = 64
MAX_SAMPLES = 3_000_000  # photos past this many keypoints are not read
_MATCHED_PHOTOS = 200
_MIN_SAMPLES_PER_WORD = 4


def train_vocabulary(photos: Iterable[Photo], *, scheme: Scheme = "keypoints", words: int | None = None) -> Vocabulary:
    """About `words` words; fewer if the photos are too few to tell so many apart."""
    words = words or (KEYPOINT_WORDS if scheme == "keypoints" else REGION_WORDS)
    if not 2 <= words <= 2**MAX_WORD_BITS:
        raise InputError(f"a vocabulary has between 2 and {2**MAX_WORD_BITS} words, not {words}")
    samples, changes = _samples(photos, scheme)
    count = sum(len(layers) for _, layers in samples)
    if count < 16 * _MIN_SAMPLES_PER_WORD:
        raise InputError("the photos have too little detail to train a vocabulary on")

    some = np.concatenate([descriptors[:: 1 + count // 200_000] for descriptors, _ in samples]).astype(np.float32)
    mean = some.mean(axis=0)
    # The printed schemes cluster their descriptors whole.
    projection = discriminants(some, changes, DIMENSIONS if scheme == "keypoints" else LENGTH)
    samples = [(project(descriptors, mean, projection), layers) for descriptors, layers in samples]
    vectors, layers = (np.concatenate(column) for column in zip(*samples, strict=True))
    tree = _tree(vectors, layers, min(words, count // _MIN_SAMPLES_PER_WORD))
    arrays = {"mean": mean, "projection": projection, **tree}
    bare = Vocabulary.of(scheme, **arrays, frequency=np.ones(math.prod(tree["leaves"].shape[:2])))
    return Vocabulary.of(scheme, **arrays, frequency=_frequency(bare, samples))


def _samples(photos: Iterable[Photo], scheme: Scheme) -> tuple[list[tuple[Floats, Ints]], Floats]:
    """Descriptors and layers of each photo (for keypoints, of a warped view too), and how a view changes them."""
    chance = np.random.default_rng(0)
    samples: list[tuple[Floats, Ints]] = []
    changes: list[Floats] = [np.empty((0, LENGTH), np.float32)]
    count = 0
    for photo in photos:
        views = [extract(photo)]
        if scheme == "keypoints":
            if len(changes) <= _MATCHED_PHOTOS:
                changes.append(changes_of_view(photo, views[0], chance))
            views.append(extract(other_view(photo, chance)[0]))
        for features, layers in (things_to_name(view, scheme) for view in views):
            samples.append((features.descriptors.astype(np.float16), layers))
            count += len(layers)
        if count >= MAX_SAMPLES:
            break
    return samples, np.concatenate(changes)


def _tree(vectors: Floats, layers: Ints, words: int) -> dict[str, Array]:
    """Each layer gets branches by its share of the samples, so lower layers have more words, as in the paper."""
    leaves_each = 2 ** int(math.log2(words) / 2)
    shares = np.bincount(layers) / len(layers)
    counts = 1 + np.floor(shares * max(0, words // leaves_each - len(shares))).astype(int)
    branches, leaves = [], []
    for layer, count in enumerate(counts.tolist()):
        own = vectors[layers == layer]
        centres = _kmeans(own, count)
        branch_of = faiss.knn(own, centres, 1)[1][:, 0]
        branches.append(centres)
        for branch, centre in enumerate(centres):
            leaves.append(_kmeans(np.vstack([own[branch_of == branch], centre]), leaves_each))
    return {
        "branches": as_bytes(np.concatenate(branches)),
        "leaves": as_bytes(np.array(leaves)),
        "layers": np.repeat(np.arange(len(counts)), counts),
    }


def _kmeans(vectors: Floats, count: int) -> Floats:
    if len(vectors) <= count:
        return np.resize(vectors, (count, vectors.shape[1]))
    kmeans = faiss.Kmeans(vectors.shape[1], count, niter=12, seed=1, min_points_per_centroid=1)
    kmeans.cp.max_points_per_centroid = 1000
    kmeans.train(vectors)
    return np.asarray(kmeans.centroids)


def _frequency(vocabulary: Vocabulary, samples: list[tuple[Floats, Ints]]) -> Floats:
    """What chance looks like. It ships with the words, so that a city of one photo knows it too."""
    counts = np.zeros(vocabulary.size)
    for vectors, layers in samples:
        words = vocabulary.nearest(vectors, layers, count=1, probes=PROBES)[0][:, 0]
        np.add.at(counts, words if vocabulary.scheme == "keypoints" else np.unique(words), 1)
    if vocabulary.scheme != "keypoints":
        return (counts + 1) / (len(samples) + 2)
    relative: Floats = (counts / counts.mean() + 0.2) / 1.2
    return relative
