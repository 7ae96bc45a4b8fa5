"""Training a vocabulary, by k-means on two levels."""

import math
from collections.abc import Iterable

import faiss
import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.errors import InputError
from sightmark.features.descriptors import LENGTH
from sightmark.features.sift import extract
from sightmark.features.vocabulary import MAX_WORDS, Vocabulary, as_bytes, project
from sightmark.hsbof.printed import scheme_named
from sightmark.hsbof.scheme import Scheme
from sightmark.photos import Photo
from sightmark.scheme_names import SchemeName
from sightmark.signing import SigningOptions
from sightmark_server.learning.projection import changes_of_view, discriminants, other_view


class TrainingOptions:
    samples = 3_000_000  # photos past this many keypoints are not read
    samples_per_word = 4  # with fewer, the vocabulary gets fewer words
    matched_photos = 200  # that are warped and matched, to learn what a change of view does
    projected_samples = 200_000  # enough for a covariance of 128 dimensions


def train_vocabulary(
    photos: Iterable[Photo], *, scheme: SchemeName = "keypoints", words: int | None = None
) -> Vocabulary:
    """About `words` words; fewer if the photos are too few to tell so many apart."""
    method, options = scheme_named(scheme), TrainingOptions
    if not 2 <= (words := words or method.words) <= MAX_WORDS:
        raise InputError(f"a vocabulary has between 2 and {MAX_WORDS} words, not {words}")
    samples, changes = _samples(photos, method)
    count = sum(len(layers) for _, layers in samples)
    if count < 16 * options.samples_per_word:
        raise InputError("the photos have too little detail to train a vocabulary on")

    step = 1 + count // options.projected_samples
    some = np.concatenate([descriptors[::step] for descriptors, _ in samples]).astype(np.float32)
    mean, projection = some.mean(axis=0), discriminants(some, changes, method.dimensions)
    samples = [(project(descriptors, mean, projection), layers) for descriptors, layers in samples]
    vectors, layers = (np.concatenate(column) for column in zip(*samples, strict=True))
    tree = _tree(vectors, layers, min(words, count // options.samples_per_word))
    arrays = {"mean": mean, "projection": projection, **tree}
    bare = Vocabulary.of(scheme, **arrays, frequency=np.ones(math.prod(tree["leaves"].shape[:2])))
    # What chance looks like ships with the words, so that a city of one photo knows it too.
    sent = (bare.nearest(*sample, count=1, probes=SigningOptions.probes)[0][:, 0] for sample in samples)
    return Vocabulary.of(scheme, **arrays, frequency=method.frequency(sent, bare))


def _samples(photos: Iterable[Photo], scheme: Scheme) -> tuple[list[tuple[Floats, Ints]], Floats]:
    """Descriptors and layers of each photo (and of a warped view, if the scheme wants), and how a view changes them."""
    rng, count = np.random.default_rng(0), 0
    samples: list[tuple[Floats, Ints]] = []
    changes: list[Floats] = [np.empty((0, LENGTH), np.float32)]
    for photo in photos:
        views = [extract(photo)]
        if scheme.verified:
            if len(changes) <= TrainingOptions.matched_photos:
                changes.append(changes_of_view(photo, views[0], rng))
            views.append(extract(other_view(photo, rng)[0]))
        for features, layers in map(scheme.descriptors_to_quantise, views):
            samples.append((features.descriptors.astype(np.float16), layers))
            count += len(layers)
        if count >= TrainingOptions.samples:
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
