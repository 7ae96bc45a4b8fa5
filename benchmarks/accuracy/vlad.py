"""VLAD (Jegou, Douze, Schmid and Perez, 2010): for each of a few centres, the sum of its descriptors' offsets."""

from collections.abc import Iterable
from dataclasses import dataclass

import faiss
import numpy as np

from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.ranking import ranked
from sightmark.arrays import Floats
from sightmark.features.sift import extract
from sightmark.photos import Photo
from sightmark_server.evaluation.outcomes import Outcome

CENTRES = 64
DIMENSIONS = (64, 128, 256, 512)  # after PCA, which cannot find more than there are training photos
_LEVELS = 16  # 4 bits for each number of a query; the server keeps floats
_STEP = 0.335  # in standard deviations: the best even step for 16 levels of a normal distribution


@dataclass(frozen=True)
class Codebook:
    centres: Floats  # (CENTRES, 128)
    mean: Floats  # (CENTRES * 128,)
    components: Floats  # (max(DIMENSIONS), CENTRES * 128)


def in_cities(photos: PhotoSets) -> list[list[Outcome]]:
    """A point for each of DIMENSIONS, and one for the whole vector."""
    codebook = photos.trained("vlad", "world/vocabulary", train)
    vectors = Describer("vlad", lambda photo: aggregate(extract(photo).descriptors, codebook.centres) - codebook.mean)
    background = photos.background(vectors)
    bases = [_evened(codebook.components[:count]) for count in DIMENSIONS]
    points: list[list[Outcome]] = [[] for _ in range(len(bases) + 1)]
    for city in photos.cities:
        indexed, queries = photos.references(city, vectors) + background, photos.queries(city, vectors)
        whole = np.array([sample.description for sample in indexed + queries])
        for outcomes, reduced in zip(points, [*(whole @ basis.T for basis in bases), whole], strict=True):
            stored, sent = np.split(_unit(reduced), [len(indexed)])
            for query, scores in zip(queries, _quantised(sent) @ stored.T, strict=True):
                outcomes.append(ranked(query, indexed, scores, sent.shape[1] // 2))
    return points


def train(photos: Iterable[Photo]) -> Codebook:
    descriptors = [extract(photo).descriptors.astype(np.float16) for photo in photos]
    kmeans = faiss.Kmeans(descriptors[0].shape[1], CENTRES, seed=1, max_points_per_centroid=2000)
    kmeans.train(np.concatenate([each[::4] for each in descriptors], dtype=np.float32))
    centres = np.asarray(kmeans.centroids)
    vectors = np.array([aggregate(each.astype(np.float32), centres) for each in descriptors])
    mean = vectors.mean(axis=0)
    return Codebook(centres, mean, np.linalg.svd(vectors - mean, full_matrices=False).Vh[: max(DIMENSIONS)])


def aggregate(descriptors: Floats, centres: Floats) -> Floats:
    """With the usual damping of bursts: a signed square root, and unit length for each centre's sum."""
    nearest = faiss.knn(descriptors, centres, 1)[1][:, 0]
    sums = (nearest == np.arange(len(centres))[:, None]) @ (descriptors - centres[nearest])
    return _unit(_unit(np.sign(sums) * np.sqrt(np.abs(sums))).ravel())


def _evened(components: Floats) -> Floats:
    """Turned at random, so that every number has about the same spread and deserves the same bits."""
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(len(components),) * 2)).Q
    return turn.astype(np.float32) @ components


def _quantised(vectors: Floats) -> Floats:
    levels = np.floor(vectors * vectors.shape[1] ** 0.5 / _STEP)
    centred: Floats = np.clip(levels, -_LEVELS // 2, _LEVELS // 2 - 1) + 0.5
    return centred


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
