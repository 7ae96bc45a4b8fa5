"""A photo that was taken askew is levelled before it is described, as a query and as a reference."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sightmark.photos import as_photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.search import matched_keypoints, search
from tests.engine.cities import VOCABULARY, asked, flat_photo, index_of, photo_at, rows_of


def askew(path, degrees):
    """Turned anticlockwise, and cropped so that no corner is empty."""
    with Image.open(path) as image:
        (width, height), angle = image.size, math.radians(abs(degrees))
        margin = (1 - 1 / (math.cos(angle) + max(width / height, height / width) * math.sin(angle))) / 2
        box = np.round([margin * width, margin * height, (1 - margin) * width, (1 - margin) * height]).tolist()
        return as_photo(image.rotate(degrees, Image.Resampling.BICUBIC).resize(image.size, box=box))


@pytest.mark.parametrize("degrees", [-35, -20, -10, 10, 20, 35])
def test_the_roll_is_found(town, degrees):
    assert askew(town.references / "town_hall/front.jpg", degrees).roll == pytest.approx(-degrees, abs=2)


def test_upright_photos_stay_as_they_are(town):
    for photo in map(photo_at, [*town.references.glob("*/*.jpg"), *town.views.values()]):
        assert photo.levelled.rgb is photo.rgb


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (3, 640), (640, 16), (9, 9)])
def test_noise_and_blanks_of_any_shape_are_not_turned(shape):
    assert flat_photo(np.zeros(shape)).roll == 0
    assert flat_photo(np.random.default_rng(0).integers(0, 256, shape)).roll == 0 or max(shape) < 10


def test_points_of_the_levelled_photo_are_found_again_in_the_photo(town):
    image = Image.fromarray(askew(town.views["town_hall"], 20).rgb)
    ImageDraw.Draw(image).circle((0.7 * image.width, 0.3 * image.height), 5, "#f0f")
    photo = as_photo(image)
    rows, columns = np.nonzero((photo.levelled.rgb.astype(int) @ (1, -1, 1)) > 480)
    x, y = columns.mean() / image.width, rows.mean() / image.height
    assert abs(y - 0.3) > 0.05
    assert photo.unlevelled_box((x, y, x, y)) == pytest.approx((0.7, 0.3, 0.7, 0.3), abs=0.004)


def test_a_reference_that_is_askew_is_matched_where_its_keypoints_are(tmp_path, town):
    upright, tilted = photo_at(path := town.views["town_hall"]), askew(path, 20)
    index, signature = index_of(tmp_path, rows_of([describe_reference(tilted, VOCABULARY)], [1])), asked(upright)
    assert search(index, signature).match.landmark_id == 1
    ours, theirs = ((each - 0.5) * (4, 3) @ (1, 1j) for each in np.hsplit(matched_keypoints(index, signature, 1), 2))
    assert np.degrees(np.angle(np.vdot(ours, theirs))) == pytest.approx(-20, abs=2)


@pytest.mark.parametrize("degrees", [-20, 20])
def test_real_photos_are_named_askew_nearly_as_often_as_upright(tmp_path, shared_photos, degrees):
    folder = shared_photos / "cities/aix"
    references, queries = sorted(folder.glob("reference/*/*.jpg"))[::2], sorted(folder.glob("log/*/*.jpg"))
    ids = {path.parent.name: number for number, path in enumerate(references, 1)}
    entries = [describe_reference(photo_at(path), VOCABULARY) for path in references]
    index = index_of(tmp_path, rows_of(entries, [ids[path.parent.name] for path in references]))

    def named(angle):
        matches = ((search(index, asked(askew(path, angle))).match, ids[path.parent.name]) for path in queries)
        return sum(match.landmark_id == truth for match, truth in matches if match)

    assert named(degrees) >= 0.85 * named(0) > 0
