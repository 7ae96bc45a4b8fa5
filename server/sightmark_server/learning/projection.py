"""A projection of descriptors that keeps what tells places apart and shrinks what a change of view alters.

It is linear discriminant analysis on matches (Mikolajczyk and Matas, 2007). The matches come from warping a photo by a
known transform, so any photos will do, and they need no labels.
"""

import cv2
import numpy as np

from sightmark.arrays import Floats
from sightmark.features.descriptors import LENGTH
from sightmark.features.sift import Features, extract
from sightmark.photos import Photo

_SHRINKAGE = 0.1  # warps are tamer than real changes of view, so they are not trusted in full


def changes_of_view(photo: Photo, features: Features, rng: np.random.Generator) -> Floats:
    """(m, 128): how the descriptors of the photo's keypoints differ in a random other view of it."""
    view, view_from_photo = other_view(photo, rng)
    seen = extract(view)
    if not len(seen.points) or not len(features.points):
        return np.empty((0, LENGTH), np.float32)
    linear, shift = view_from_photo[:, :2], view_from_photo[:, 2] / max(photo.gray.shape)
    points, sizes = features.points @ linear.T + shift, features.sizes * np.sqrt(np.linalg.det(linear))
    apart = sum(np.square(points[:, None, axis] - seen.points[:, axis]) for axis in (0, 1)) / sizes[:, None] ** 2
    misfit = apart + np.square(np.log2(sizes[:, None] / seen.sizes) / 0.45)
    found = misfit.min(axis=1) < 1
    differences: Floats = features.descriptors[found] - seen.descriptors[misfit.argmin(axis=1)[found]]
    return differences


def other_view(photo: Photo, rng: np.random.Generator) -> tuple[Photo, Floats]:
    """The photo from another distance and angle and in other light, and the (2, 3) transform of its pixels."""
    height, width = photo.gray.shape
    zoom, squeeze, roll = 2 ** rng.uniform(-0.6, 0.3), 2 ** rng.normal(0, 0.25), rng.normal(0, 0.04)
    turn = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
    linear = zoom * turn @ np.array([[squeeze, 0], [rng.normal(0, 0.15), squeeze**-0.3]])
    centre = np.array([width, height]) / 2
    view_from_photo = np.column_stack([linear, centre - linear @ centre])

    shade = cv2.resize(rng.normal(0, 0.25, (12, 12)), (width, height), interpolation=cv2.INTER_CUBIC)
    lit = (photo.gray / 255) ** (2 ** rng.normal(0, 0.5)) * np.exp(shade) * 255
    soft = cv2.GaussianBlur(lit.astype(np.float32), (0, 0), rng.uniform(0.4, 1) / min(zoom, 1))
    warped = cv2.warpAffine(soft, view_from_photo, (width, height), borderMode=cv2.BORDER_REPLICATE)
    gray = np.clip(warped + rng.normal(0, 3, warped.shape), 0, 255).astype(np.uint8)
    return Photo(np.dstack([gray] * 3), None, photo.original_size), view_from_photo


def discriminants(descriptors: Floats, changes: Floats, dimensions: int) -> Floats:
    """(128, dimensions), the most telling first. With no changes to go by, these are the principal components."""
    within = changes.T.astype(np.float64) @ changes / max(1, len(changes))
    within += (_SHRINKAGE * np.trace(within) / LENGTH + 1e-6) * np.eye(LENGTH)
    variances, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(variances)
    _, axes = np.linalg.eigh(whitening.T @ np.cov(descriptors.T) @ whitening)
    projection: Floats = (whitening @ axes[:, ::-1][:, :dimensions]).astype(np.float32)
    return projection
