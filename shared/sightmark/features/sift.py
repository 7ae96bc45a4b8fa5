"""A photo's SIFT keypoints, best first."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sightmark.arrays import Floats
from sightmark.errors import TooLittleDetailError
from sightmark.features.descriptors import describe
from sightmark.features.scale_space import Blobs, Octaves, blur_octaves, find_blobs
from sightmark.photos import SIDE, Photo

MIN_KEYPOINTS = 8
MAX_KEYPOINTS = 1500

# The log-odds that a keypoint is found again in another photo of the landmark, for each of `_attributes`. They are set
# from what `python -m tuning.keypoints` fits, to values that suit every city.
SCORE_WEIGHTS = np.array([0.6, 0.31, -0.1, -0.38, 0.14, 1.4, -5.6, -6.0, -1.0], np.float32)


@dataclass(frozen=True, eq=False)
class Features:
    frame: tuple[float, float]  # the photo's width and height; like points and sizes, as fractions of its long side
    points: Floats  # (n, 2)
    sizes: Floats  # (n,) each blob's sigma
    scores: Floats  # (n,) falling; see SCORE_WEIGHTS
    descriptors: Floats  # (n, 128)


class Detection(NamedTuple):
    size: tuple[int, int]  # of the photo at SIDE
    octaves: Octaves
    blobs: Blobs
    attributes: Floats  # (blobs, 9)


def extract(photo: Photo, limit: int = MAX_KEYPOINTS) -> Features:
    """Up to `limit` keypoints; none on a blank photo."""
    (width, height), octaves, blobs, attributes = detect(photo)
    scores = attributes @ SCORE_WEIGHTS
    best = np.argsort(-scores, kind="stable")[:limit]
    points, sigmas = blobs.points[best], blobs.sigmas[best]
    frame = width / SIDE, height / SIDE
    return Features(frame, points / SIDE, sigmas / SIDE, scores[best], describe(octaves, points, sigmas))


def detect(photo: Photo) -> Detection:
    height, width = photo.gray.shape
    zoom = SIDE / max(width, height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    octaves = blur_octaves(np.asarray(cv2.resize(photo.gray, size, interpolation=interpolation)))
    blobs = find_blobs(octaves)
    return Detection(size, octaves, blobs, _attributes(blobs, size))


def require_detail(features: Features) -> Features:
    if len(features.points) < MIN_KEYPOINTS:
        raise TooLittleDetailError("the photo has too little detail: it is blank, dark or blurred")
    return features


def _attributes(blobs: Blobs, size: tuple[int, int]) -> Floats:
    """(n, 9): what can be told of a keypoint's worth before it is described."""
    across, down = (blobs.points / np.array(size, np.float32) - 0.5).T
    contrast, octave = np.log(blobs.contrasts / 5), np.log(blobs.sigmas / 4)
    shape = np.log(blobs.roundness), np.sqrt(blobs.sharpness)
    return np.column_stack([contrast, octave, contrast**2, octave**2, *shape, across**2, down**2, down])
