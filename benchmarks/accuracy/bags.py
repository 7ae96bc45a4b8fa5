"""Plain bags of features, weighted by tf-idf: the baseline of both papers."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy.photo_sets import PhotoSets
from benchmarks.accuracy.product import describers
from benchmarks.accuracy.ranking import ranked
from benchmarks.accuracy.samples import Sample
from sightmark.arrays import Floats, Ints
from sightmark.features.vocabulary import default_vocabulary
from sightmark.scheme_names import Measure
from sightmark.signing import Query
from sightmark_server.evaluation.outcomes import Outcome

_HEADER_BITS = 16  # the count of words, and the Rice parameter


def in_cities(photos: PhotoSets, *, share: float) -> list[list[Outcome]]:
    """By the cosine, as Ji et al. rank, on Sightmark's own keypoints and vocabulary."""
    _, as_query = describers("default", default_vocabulary())
    background = photos.background(as_query)
    outcomes = []
    for city in photos.cities:
        indexed = photos.references(city, as_query) + background
        outcomes += search_bags(indexed, photos.queries(city, as_query), "cosine", share=share)
    return [outcomes]


def search_bags(
    indexed: Sequence[Sample[Query]], queries: Sequence[Sample[Query]], measure: Measure, *, share: float = 1
) -> list[Outcome]:
    """Only that `share` of the words is sent and used which has the highest idf, of those that the index holds."""
    size = indexed[0].description.vocabulary.size
    counts = np.array([np.bincount(sample.description.words, minlength=size) for sample in indexed], np.float32)
    holders = np.count_nonzero(counts, axis=0)
    held = np.flatnonzero(holders)
    kept = np.sort(held[np.argsort(holders[held], kind="stable")[: round(share * len(held))]])
    idf = np.log(len(indexed) / holders[kept]).astype(np.float32)
    weights = _tf_idf(counts[:, kept], idf)
    lengths = np.maximum(np.linalg.norm(weights, axis=1), 1e-9)
    totals = weights.sum(axis=1)

    outcomes = []
    for query in queries:
        sent = np.bincount(query.description.words, minlength=size)[kept]
        present = np.flatnonzero(sent * idf)
        ours, theirs = _tf_idf(sent, idf)[present], weights[:, present]
        # Each leaves out what is the same for all photos. (q - v)^2 / (q + v) = q + v - 4 q v / (q + v).
        cosine = measure == "cosine"
        scores = theirs @ ours / lengths if cosine else 4 * (ours * theirs / (ours + theirs)).sum(axis=1) - totals
        outcomes.append(ranked(query, indexed, scores, gap_coded_bytes(np.repeat(np.arange(len(kept)), sent))))
    return outcomes


def gap_coded_bytes(words: Ints) -> int:
    """The length of the Rice code of the gaps between sorted words. A repeated word is a gap of 0."""
    gaps = np.diff(np.sort(words), prepend=0).astype(np.int64)
    bits = min(int((gaps >> low).sum()) + len(gaps) * (low + 1) for low in range(16))
    return -(-(_HEADER_BITS + bits) // 8)


def _tf_idf(counts: Floats | Ints, idf: Floats) -> Floats:
    weights: Floats = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1) * idf
    return weights
