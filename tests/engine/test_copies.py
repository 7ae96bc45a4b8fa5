"""A photo that is under two landmarks costs the right one neither its name nor its confidence."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sightmark.photos import read_photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.search import search
from sightmark.search.verification import verify
from sightmark.signing import draft
from sightmark_server.learning.linking import LinkingOptions, link_photos
from tests.engine.cities import VOCABULARY, asked, flat_photo, index_of, photo_at, rows_of

OTHER = 99


def exported(path):
    """Cropped, halved and compressed again."""
    image, file = Image.open(path), io.BytesIO()
    image.crop((20, 10, image.width - 30, image.height - 20)).reduce(2).save(file, "JPEG", quality=70)
    return describe_reference(read_photo(file.getvalue()), VOCABULARY)


def names(tmp_path, town, labelled):
    rows = rows_of([entry for _, entry in labelled], [landmark for landmark, _ in labelled])
    index = index_of(tmp_path, rows, links=link_photos(index_of(tmp_path, rows)))
    matches = {name: search(index, asked(photo_at(path))).match for name, path in town.views.items()}
    return {name: match and match.landmark_id for name, match in matches.items()}


@pytest.fixture
def originals(town_rows):
    return [(row.landmark_id, row.entry) for row in town_rows]


def test_a_second_name_for_every_landmark_changes_nothing(tmp_path, town, town_ids, originals):
    again = [(OTHER + landmark, entry) for landmark, entry in originals]
    assert names(tmp_path, town, originals + again) == town_ids


@pytest.mark.slow
@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("photos", ["*/front.jpg", "*/*.jpg"])
def test_a_collection_of_exports_never_becomes_a_name(tmp_path, town, town_ids, photos, first):
    paths = sorted(town.references.glob(photos))
    own = [(town_ids[path.parent.name], describe_reference(photo_at(path), VOCABULARY)) for path in paths]
    best_of = [(OTHER, exported(path)) for path in paths]
    assert names(tmp_path, town, best_of + own if first else own + best_of) == names(tmp_path, town, own)


def test_misfiled_copies_lose_to_the_landmark_whose_other_photos_agree(tmp_path, town, town_ids, originals):
    misfiled = [(landmark % len(town_ids) + 1, entry) for landmark, entry in originals[::3]]
    assert names(tmp_path, town, misfiled + originals) == town_ids


def test_a_caption_on_two_photos_does_not_make_them_copies(tmp_path):
    def captioned(seed):
        clouds = np.random.default_rng(seed).integers(110, 146, (18, 24), np.uint8)
        image = Image.fromarray(clouds).resize((640, 480), Image.Resampling.BICUBIC)
        for line, text in enumerate(
            (
                "Example Town Photo Archive, open daily",
                "51.7520 -1.2580, 17 May 2024, 14:32",
                "SHOT ON A PHONE WITH FOUR LENSES",
            )
        ):
            ImageDraw.Draw(image).text((20, 280 + 36 * line), text, 255, font_size=32, stroke_width=1)
        return describe_reference(flat_photo(np.asarray(image)), VOCABULARY)

    index = index_of(tmp_path, rows_of([captioned(0), captioned(1)], [1, 2]))
    signature = draft(index.photo_at(0).entry.as_query(VOCABULARY), LinkingOptions.plan)
    assert (verify(index, signature, np.array([1])).evidence[0, :200] > 1).mean() > LinkingOptions.copy_share
    assert not link_photos(index).copies.any()


def test_the_copy_takes_over_when_the_original_is_deleted(tmp_path, originals):
    rows = rows_of([entry for _, entry in originals[:1] * 2], [1, OTHER])
    links = link_photos(index_of(tmp_path, rows))
    assert index_of(tmp_path, rows, links=links).labels.tolist() == [1, 0]
    assert index_of(tmp_path, rows[1:], links=links).labels.tolist() == [OTHER]
