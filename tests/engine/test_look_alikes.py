"""What resembles a landmark, or shares only what was pasted on its photos, does not get its name."""

import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from sightmark.photos import as_photo, read_photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.index.links import Links
from sightmark.search.search import search
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.linking import link_photos
from tests.engine.cities import VOCABULARY, asked, index_of, photo_at, rows_of


def city_of(folder, rows):
    """Linked and boosted, as after an import."""
    index = index_of(folder, rows, links=Links.from_bytes(link_photos(index_of(folder, rows)).to_bytes()))
    return index, boost(index, None).word_list


@pytest.mark.parametrize("listed", [*([one] for one in range(1, 7)), [1, 3, 5]], ids=str)
def test_the_towns_unlisted_twins_get_no_name(tmp_path, town, town_rows, town_ids, listed):
    index, word_list = city_of(tmp_path, [row for row in town_rows if row.landmark_id in listed])
    for budget in (128, 512, 4096):
        matches = {
            town_ids[name]: search(index, asked(photo_at(path), word_list, budget)).match
            for name, path in town.views.items()
        }
        assert {shown: match.landmark_id for shown, match in matches.items() if match} == {one: one for one in listed}


def font(image, size):
    return ImageFont.load_default(size * max(image.size) / 100)


def caption(image, _rng):
    text = "Example Town Photo Archive\n17 May 2024, 14:32"
    ImageDraw.Draw(image).text((20, image.height - 16), text, "white", font(image, 4), "ld", stroke_width=1)


def watermark(image, _rng):
    middle, ink = (image.width / 2, image.height / 2), (255, 255, 255, 170)
    ImageDraw.Draw(image, "RGBA").text(middle, "Example Stock\nPictures", ink, font(image, 9), "mm", stroke_width=2)


def logo(image, _rng):
    badge = Image.new("RGB", (150, 150), "#c22")
    ImageDraw.Draw(badge).text((75, 75), "VISIT\nOLD TOWN\n1887 & Co", "white", font(badge, 18), "mm", align="center")
    image.paste(badge, (image.width - 170, image.height // 3))


@cache
def patchwork():
    patches = np.random.default_rng(0).integers(0, 256, (24, 12, 3), np.uint8)
    return Image.fromarray(patches).resize((360, 720), Image.Resampling.BICUBIC)


def figure(image, rng):
    """At another place and size in each photo."""
    height = round(rng.uniform(0.55, 0.7) * min(image.size))
    at = rng.integers(image.width - height // 2), image.height - height
    image.paste(patchwork().resize((height // 2, height), Image.Resampling.LANCZOS), at)


def carrying(overlay, path, rng):
    with Image.open(path) as image:
        overlay(image := image.convert("RGB"), rng)
        image.save(file := io.BytesIO(), "JPEG", quality=90)
    return read_photo(file.getvalue())


@pytest.mark.parametrize("overlay", [caption, watermark, logo, figure])
def test_an_overlay_on_a_landmarks_photos_names_at_most_one_stranger_in_thirty(tmp_path, shared_photos, overlay):
    rng, folder = np.random.default_rng(0), shared_photos / "cities/oxford"
    own = sorted(folder.glob("reference/radcliffe_camera/*.jpg"))[:4]
    entries = [describe_reference(carrying(overlay, path, rng), VOCABULARY) for path in own]
    index, word_list = city_of(tmp_path, rows_of(entries, [1] * len(own)))

    def named(paths):
        return sum(bool(search(index, asked(carrying(overlay, path, rng), word_list)).match) for path in paths)

    assert named(sorted(shared_photos.glob("world/distractors/*.jpg"))[:30]) <= 1
    assert named(sorted(folder.glob("log/radcliffe_camera/*.jpg"))[:6]) >= 3


def test_a_caption_on_a_landmarks_only_photo_names_nothing(tmp_path, town):
    rng, listed = np.random.default_rng(0), describe_reference(carrying(caption, town.unknown, None), VOCABULARY)
    index, word_list = city_of(tmp_path, rows_of([listed], [1]))
    assert not any(search(index, asked(carrying(caption, path, rng), word_list)).match for path in town.views.values())


def test_photos_from_one_spot_cost_no_names(tmp_path, shared_photos):
    """They match one another almost wholly, which is neither an overlay nor a sign of a flat, unchanging thing."""
    folder = shared_photos / "cities/oxford"
    with Image.open(sorted(folder.glob("reference/radcliffe_camera/*.jpg"))[0]) as image:
        burst = [image.rotate(roll, Image.Resampling.BICUBIC, translate=(6 * roll, 3)) for roll in (0, 1, -1.5)]
    entries = [describe_reference(as_photo(each), VOCABULARY) for each in burst]
    queries = [asked(photo_at(path)) for path in sorted(folder.glob("log/radcliffe_camera/*.jpg"))[:12]]
    cities = [city_of(tmp_path, rows_of(entries[:count], [1] * count))[0] for count in (1, 3)]
    alone, together = (sum(bool(search(index, query).match) for query in queries) for index in cities)
    assert together >= alone > 0
    assert cities[1].overlays_at(np.arange(3)) is None


def with_a_logo(count):
    """Photos that have nothing else in common."""
    clouds = (np.random.default_rng(seed).integers(0, 256, (40, 53, 3), np.uint8) for seed in range(count))
    images = [Image.fromarray(each).resize((640, 480), Image.Resampling.BICUBIC) for each in clouds]
    for image in images:
        logo(image, None)
    return rows_of([describe_reference(as_photo(image), VOCABULARY) for image in images], range(1, count + 1))


def test_a_logo_on_a_whole_collection_links_no_photos(tmp_path):
    assert link_photos(index_of(tmp_path, with_a_logo(12))).strengths.max() < 1


def test_an_overlay_goes_with_the_photo_that_showed_it(tmp_path):
    links = link_photos(index_of(tmp_path, rows := with_a_logo(2)))
    assert index_of(tmp_path, rows, links=links).overlays_at(np.array([0])).any()
    assert index_of(tmp_path, rows[:1], links=links).overlays_at(np.array([0])) is None


def test_how_well_views_match_does_not_change_when_a_merge_cuts_their_keypoints(tmp_path, town_rows):
    links = link_photos(whole := index_of(tmp_path, town_rows[:3]))
    cut = [row._replace(entry=row.entry.first(300)) for row in town_rows[:3]]
    before, after = (index_of(tmp_path, rows, links=links).strongest_links for rows in (town_rows[:3], cut))
    assert before.tolist() == after.tolist() != whole.strongest_links.tolist()
