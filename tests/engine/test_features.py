from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from sightmark.errors import TooLittleDetailError
from sightmark.features.products import Product, without_blas
from sightmark.features.sift import KeypointOptions, extract
from sightmark.hsbof.regions import LAYERS, region_features
from sightmark.hsbof.tree import build_tree
from sightmark.photos import SIDE
from sightmark.search.index.entry import describe_reference
from sightmark.signing import compress, describe_query
from tests.engine.cities import NEUTRAL, VOCABULARY, asked, flat_photo, photo_at


@pytest.mark.parametrize("sigma", [2.5, 6, 17])
@pytest.mark.parametrize("contrast", [100, -100])
def test_a_planted_blob_is_found_at_its_place_and_size(sigma, contrast):
    y, x = np.indices((480, 640))
    gray = 128 + contrast * np.exp(-((x - 300.3) ** 2 + (y - 211.6) ** 2) / (2 * sigma**2))
    features = extract(flat_photo(gray.round()))
    assert np.linalg.norm(features.points[0] * SIDE - (300.3, 211.6)) < 0.15 * sigma
    assert features.sizes[0] * SIDE == pytest.approx(sigma, rel=0.2)


def test_descriptors_survive_a_change_of_size_and_light(town):
    photo = photo_at(town.unknown)
    moved = cv2.warpAffine(photo.gray, np.array([[0.7, 0, 60], [0, 0.7, 40]]), photo.gray.shape[::-1])
    ours, theirs = extract(photo), extract(flat_photo(moved * 0.6 + 30), 60)
    nearest = (theirs.descriptors @ ours.descriptors.T).argmax(axis=1)
    errors = np.linalg.norm(ours.points[nearest] * SIDE * 0.7 + (60, 40) - theirs.points * SIDE, axis=1)
    assert np.mean(errors < 3) > 0.6
    assert np.allclose(np.linalg.norm(ours.descriptors, axis=1), 1, atol=1e-3)


def test_keypoints_come_best_first_and_within_the_limit():
    features = extract(flat_photo(np.random.default_rng(0).integers(0, 256, (200, 200))))
    assert len(features.points) == KeypointOptions.most
    assert (np.diff(features.scores) <= 0).all()


@pytest.mark.parametrize(("budget", "described"), [(64, 800), (700, 1120), (4096, 1500)])
def test_a_budget_describes_only_the_keypoints_that_it_weighs(budget, described):
    photo = flat_photo(np.random.default_rng(0).integers(0, 256, (200, 200)))
    query = describe_query(photo, VOCABULARY, budget=budget)
    assert len(query.words) == described
    assert compress(query, NEUTRAL, budget) == compress(describe_query(photo, VOCABULARY), NEUTRAL, budget)


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (1, 640), (640, 3), (13, 640)])
def test_a_blank_photo_of_any_shape_has_too_little_detail(shape):
    photo = flat_photo(np.full(shape, 200))
    with pytest.raises(TooLittleDetailError):
        asked(photo)
    with pytest.raises(TooLittleDetailError):
        describe_reference(photo, VOCABULARY)


def test_a_region_has_the_mean_descriptor_of_its_keypoints(town):
    features = extract(photo := photo_at(town.unknown))
    regions, layers = region_features(features)
    groupings = build_tree(features.points * SIDE, *photo.gray.shape[::-1]).groupings[:LAYERS]
    assert np.bincount(layers).tolist() == [len(grouping.counts) for grouping in groupings]
    own = groupings[2].region_of == groupings[2].counts.argmax()
    apart = np.linalg.norm(regions.points - features.points[own].mean(axis=0), axis=1) + (layers != 2)
    assert np.allclose(regions.descriptors[apart.argmin()], features.descriptors[own].mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 64, 128), (47, 64, 1), (129, 400, 16)])
def test_opencv_multiplies_matrices_as_blas_does(shape):
    rng = np.random.default_rng(0)
    left, right = (rng.normal(size=each).astype(np.float32) for each in (shape[:2], shape[:0:-1]))
    right.setflags(write=False)
    lefts = (left, -left, left[1:], np.tile(left, (9, 1))) * 4
    with ThreadPoolExecutor(3) as pool:
        products = list(pool.map(without_blas()(Product(right.T, rows=32).__call__), lefts))
    for ours, each in zip(products, lefts, strict=True):
        np.testing.assert_allclose(ours, each @ right.T, atol=1e-3, strict=True)
