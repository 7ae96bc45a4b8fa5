"""Fit the weights by which sightmark.features.sift ranks keypoints, and print them, for all cities and for each alone.

A keypoint's worth is the evidence that it brings, in a signature of bare words, for other photos of its landmark.
"""

import numpy as np

from benchmarks.accuracy.photo_sets import Describer
from benchmarks.accuracy.samples import Sample
from sightmark.arrays import Floats
from sightmark.features.sift import KeypointOptions, detect
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import Photo
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import Entry, IndexedPhoto, describe_reference
from sightmark.search.index.segment import Segment
from sightmark.search.verification import verify
from sightmark.signing import Plan, draft
from tuning.options import labelled_folders, parser_for, photos_of

_SURE = 150  # the evidence, with residual bits, from which two photos surely show the same thing

Lesson = tuple[Floats, Floats]  # one photo's attributes (n, attributes), and each keypoint's share of its worth


def main() -> None:
    photos = photos_of(parser_for(__doc__).parse_args())
    everything = []
    for city, folders in labelled_folders(photos).items():
        samples = [
            sample for folder in folders for sample in photos.described(folder, Describer("attributes", _describe))
        ]
        everything += (lessons := _lessons(samples))
        print(city, _fit(lessons).round(2).tolist())
    print("all", _fit(everything).round(2).tolist())


def _describe(photo: Photo) -> tuple[Entry, Floats]:
    entry, attributes = describe_reference(photo, default_vocabulary()), detect(photo).attributes
    scores = attributes @ KeypointOptions.score_weights
    return entry, attributes[np.argsort(-scores, kind="stable")[: entry.keypoint_count]]


def _lessons(samples: list[Sample[tuple[Entry, Floats]]]) -> list[Lesson]:
    vocabulary, lessons = default_vocabulary(), []
    photos = (IndexedPhoto(number, 1, sample.description[0]) for number, sample in enumerate(samples, 1))
    index = CityIndex(vocabulary, [(Segment.of(photos, vocabulary), ())])
    for sample in samples:
        entry, attributes = sample.description
        fellows = np.flatnonzero([other.landmark == sample.landmark and other is not sample for other in samples])
        query, plans = entry.as_query(vocabulary), (Plan(0, 56, bits, entry.keypoint_count) for bits in (0, 32))
        bare, fine = (verify(index, draft(query, plan), fellows).evidence for plan in plans)
        worth = (bare * (fine > 2))[fine.sum(axis=1) > _SURE].sum(axis=0)
        if worth.any():
            lessons.append((attributes, worth / worth.sum()))
    return lessons


def _fit(lessons: list[Lesson]) -> Floats:
    """A log-linear model of each photo's shares, by Newton's method."""
    weights = np.zeros(len(KeypointOptions.score_weights))
    for _ in range(8):
        slope, curvature = np.zeros_like(weights), 1e-3 * np.eye(len(weights))
        for attributes, worth in lessons:
            shares = np.exp(attributes @ weights)
            shares /= shares.sum()
            expected = shares @ attributes
            slope += worth @ attributes - expected
            curvature += (attributes.T * shares) @ attributes - np.outer(expected, expected)
        weights += np.linalg.solve(curvature, slope)
    return weights


if __name__ == "__main__":
    main()
