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


class KeypointOptions:
    least = 8  # a photo with fewer is blank, dark or blurred, and geometry could verify nothing
    most = 1500  # bounds the time to describe a photo, and the size of its entry in the index
    usual_contrast, usual_sigma = 5, 4  # in grey levels and pixels; attributes are measured from these
    # The log-odds that a keypoint is found again in another photo of the landmark, for each of `_attributes`.
    # They are set from what `python -m tuning.keypoints` fits, to values that suit every city.
    score_weights = np.array([0.6, 0.31, -0.1, -0.38, 0.14, 1.4, -5.6, -6.0, -1.0], np.float32)


@dataclass(frozen=True, eq=False)
class Features:
    frame: tuple[float, float]  # the photo's width and height; like points and sizes, as fractions of its long side
    points: Floats  # (n, 2)
    sizes: Floats  # (n,) each blob's sigma
    scores: Floats  # (n,) falling; see KeypointOptions.score_weights
    descriptors: Floats  # (n, 128)


class Detection(NamedTuple):
    size: tuple[int, int]  # of the photo at SIDE
    octaves: Octaves
    blobs: Blobs
    attributes: Floats  # (blobs, 9)


def extract(photo: Photo, limit: int = KeypointOptions.most) -> Features:
    """Up to `limit` keypoints; none on a blank photo."""
    (width, height), octaves, blobs, attributes = detect(photo)
    scores = attributes @ KeypointOptions.score_weights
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
    if len(features.points) < KeypointOptions.least:
        raise TooLittleDetailError("the photo has too little detail: it is blank, dark or blurred")
    return features


def _attributes(blobs: Blobs, size: tuple[int, int]) -> Floats:
    """(n, 9): what can be told of a keypoint's worth before it is described."""
    across, down = (blobs.points / np.array(size, np.float32) - 0.5).T
    contrast = np.log(blobs.contrasts / KeypointOptions.usual_contrast)
    octave = np.log(blobs.sigmas / KeypointOptions.usual_sigma)
    shape = np.log(blobs.roundness), np.sqrt(blobs.sharpness)
    return np.column_stack([contrast, octave, contrast**2, octave**2, *shape, across**2, down**2, down])
