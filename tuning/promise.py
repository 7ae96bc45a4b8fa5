"""Fit the weights by which sightmark.features ranks keypoints, and print them, for all cities and for each alone.

A keypoint's worth is the evidence that it brings, in a signature of bare words, for other photos of its landmark.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy.photo_sets import Describer
from sightmark.arrays import Floats
from sightmark.features import CUE_WEIGHTS, detect
from sightmark.photos import Photo
from sightmark.signing import Plan, draft
from sightmark.vocabulary import default_vocabulary
from sightmark_server.evaluation.samples import Sample
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.entry import Entry, describe_reference
from sightmark_server.index.segment import Row, Segment, write_segment
from sightmark_server.ranking.shortlist import check
from tuning.options import labelled_folders, parser_for, photos_of

_SURE = 150  # the evidence, with residual bits, from which two photos surely show the same thing

Lesson = tuple[Floats, Floats]  # one photo's cues (n, cues), and each keypoint's share of its worth


def main() -> None:
    photos = photos_of(parser_for(__doc__).parse_args())
    everything = []
    for city, folders in labelled_folders(photos).items():
        samples = [sample for folder in folders for sample in photos.described(folder, Describer("cues", _describe))]
        everything += (lessons := _lessons(samples))
        print(city, _fit(lessons).round(2).tolist())
    print("all", _fit(everything).round(2).tolist())


def _describe(photo: Photo) -> tuple[Entry, Floats]:
    entry, cues = describe_reference(photo, default_vocabulary()), detect(photo).cues
    return entry, cues[np.argsort(-(cues @ CUE_WEIGHTS), kind="stable")[: entry.keypoint_count]]


def _lessons(samples: list[Sample[tuple[Entry, Floats]]]) -> list[Lesson]:
    vocabulary, lessons = default_vocabulary(), []
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        rows = (Row(number, 1, sample.description[0]) for number, sample in enumerate(samples, 1))
        write_segment(path := Path(folder, "segment"), rows, vocabulary=vocabulary, model_id=None)
        index = CityIndex(vocabulary, [(Segment.open(path), ())])
        for sample in samples:
            entry, cues = sample.description
            fellows = np.flatnonzero([other.landmark == sample.landmark and other is not sample for other in samples])
            query, every = entry.as_query(vocabulary), np.arange(entry.keypoint_count)
            bare, fine = (check(index, draft(query, every, Plan(0, 56, bits, 0)), fellows).evidence for bits in (0, 32))
            worth = (bare * (fine > 2))[fine.sum(axis=1) > _SURE].sum(axis=0)
            if worth.any():
                lessons.append((cues, worth / worth.sum()))
    return lessons


def _fit(lessons: list[Lesson]) -> Floats:
    """A log-linear model of each photo's shares, by Newton's method."""
    weights = np.zeros(len(CUE_WEIGHTS))
    for _ in range(8):
        slope, curvature = np.zeros_like(weights), 1e-3 * np.eye(len(weights))
        for cues, worth in lessons:
            shares = np.exp(cues @ weights)
            shares /= shares.sum()
            expected = shares @ cues
            slope += worth @ cues - expected
            curvature += (cues.T * shares) @ cues - np.outer(expected, expected)
        weights += np.linalg.solve(curvature, slope)
    return weights


if __name__ == "__main__":
    main()
