"""Which photos of a heap show one thing, by their geometry, their learned codes and where they were taken."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import faiss
import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.geo import Position
from sightmark.search.index.city import CityIndex
from sightmark.search.index.links import SURE_EVIDENCE
from sightmark_server.cores import on_all_cores
from sightmark_server.learning.grouping import Pairs, weights_of
from sightmark_server.learning.linking import link_photos
from sightmark_server.store.batches import batched

_AT_ONCE = 32  # photos that are linked between two steps of progress


class ComparingOptions:
    """Chosen on the tuning photos. A pair weighs as its geometry does, less a doubt, and more or less for the rest."""

    chance = 40.0  # the evidence that unrelated photos reach
    doubt = 1.7  # so that geometry alone needs an evidence of 85
    doubt_with_codes = 1.1
    weakest = -0.7  # of the links by which a lone photo joins a group: the contact sheet shows a stray at once
    code_neighbours = 16  # that each photo is paired with, whatever their geometry
    code_weight = 5.0  # for the cosine, above or below
    usual_cosine = 0.6
    most_cosine = 0.8  # buildings of one style reach this, so a code alone makes no link: it only places a lone photo
    near_m = 150.0  # beyond this, distance counts against a pair as evidence counts for it,
    most_for_distance = 1.5  # but only so far: a position can be stale, and a tower is seen from afar


class Evidence(NamedTuple):
    """Each pair of photos once."""

    first: Ints
    second: Ints
    geometry: Floats
    cosines: Floats | None  # None without the model


def compare(index: CityIndex, advance: Callable[[int], None]) -> Evidence:
    """Each photo with a few others. The photos' ids must be their numbers."""
    numbers, ends, evidence = np.flatnonzero(index.live), [], []
    batches = map(np.array, batched(numbers, _AT_ONCE))
    for links in on_all_cores(partial(link_photos, index), batches):
        ends.append(np.stack([links.sources, links.targets]))
        evidence.append(SURE_EVIDENCE * np.sqrt(links.strengths))
        advance(len(links.asked))
    codes = index.codes_at(np.arange(len(index.live))) if index.model_id else None
    if codes is not None:
        nearest = faiss.knn(codes[numbers], codes[numbers], min(len(numbers), ComparingOptions.code_neighbours + 1))[1]
        ends.append(np.stack([numbers.repeat(nearest.shape[1]), numbers[nearest.ravel()]]))
        evidence.append(np.zeros(nearest.size))
    (first, second), inverse = np.unique(np.sort(np.hstack(ends), axis=0), axis=1, return_inverse=True)
    geometry, other = np.zeros(len(first)), first != second
    np.maximum.at(geometry, inverse, np.concatenate(evidence))
    first, second = first[other], second[other]
    cosines = None if codes is None else np.array([codes[a] @ codes[b] for a, b in zip(first, second, strict=True)])
    return Evidence(first, second, geometry[other], cosines)


def weigh(evidence: Evidence, positions: Sequence[Position | None]) -> Pairs:
    options, (first, second, geometry, cosines) = ComparingOptions, evidence
    weights = weights_of(first, second, geometry / options.chance)
    if cosines is None:
        weights -= options.doubt
    else:
        weights += options.code_weight * (np.minimum(cosines, options.most_cosine) - options.usual_cosine)
        weights -= options.doubt_with_codes
    places = ((positions[one], positions[other]) for one, other in zip(first.tolist(), second.tolist(), strict=True))
    metres = np.array([1000 * here.km_to(there) if here and there else 0 for here, there in places])
    weights -= np.minimum(np.log1p(np.square(metres / options.near_m)), options.most_for_distance)
    return Pairs(first, second, weights)
