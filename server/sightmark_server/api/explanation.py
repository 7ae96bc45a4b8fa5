"""The evidence behind an answer, as pictures and points."""

import base64
import colorsys
import io
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from sightmark.answer import Answer
from sightmark.answering import Taken
from sightmark.arrays import Bools, Ints, Pixels
from sightmark.errors import DamageError, NotFoundError
from sightmark.features.sift import extract
from sightmark.hsbof.tree import NONE, build_tree
from sightmark.photos import Photo
from sightmark.photos.writing import jpeg_of
from sightmark.signature.coding import decode
from sightmark.signature.hilbert import scan
from sightmark_server.api import schemas
from sightmark_server.service.searches import Query
from sightmark_server.service.service import Service

_HUES = np.array([colorsys.hsv_to_rgb(step * 5 % 12 / 12, 0.75, 255) for step in range(12)], np.uint8)  # far apart
_MAIN_ALPHA, _OTHER_ALPHA = 170, 70
_NO_REGION = (10, 14, 14, 150)


def explain(
    service: Service, photo: Photo, queries: list[Query], taken: Taken, *, public: bool, languages: Sequence[str]
) -> schemas.Explanation:
    """`public` is for a visitor, who sees no more of a reference than its thumbnail."""
    queries = [each.as_a_client_would() for each in queries]
    searched = service.searches.run(queries, taken=taken, candidates=3, log=False, languages=languages)
    answer, reference, matches = searched.answer, None, []
    if best := answer.match or next(iter(answer.references), None):
        picture_of = service.pictures.thumbnail if public else service.pictures.preview
        with suppress(NotFoundError, DamageError):  # the answer stands without its picture
            reference = _picture(picture_of(answer.city, best.photo))
            pairs = service.searches.matched_keypoints(answer.city, searched.signature, best.photo)
            matches = np.column_stack([photo.unlevelled(pairs[:, :2]), pairs[:, 2:]]).tolist()
    signature = decode(searched.signature)
    return schemas.Explanation(
        answer=answer,
        city_name=service.cities.get(answer.city).name,
        landmark_names=_names(service, answer, languages),
        photo=_picture(jpeg_of(photo, max(photo.rgb.shape))),
        reference=reference,
        keypoints=photo.unlevelled((signature.cells + 0.5) / signature.grid).tolist(),
        matches=matches,
        groupings=_groupings(photo),
    )


def _names(service: Service, answer: Answer, languages: Sequence[str]) -> dict[str, str]:
    names = {}
    for landmark in filter(None, dict.fromkeys(reference.landmark for reference in answer.references)):
        with suppress(NotFoundError):  # deleted since the search
            names[landmark] = service.landmarks.get(answer.city, landmark, languages).name
    return names


def _groupings(photo: Photo) -> list[schemas.Grouping]:
    height, width = photo.rgb.shape[:2]
    tree = build_tree(extract(photo).points * max(width, height), width, height)
    if not tree.groupings:
        return []
    segment_of_pixel = scan(width, height) // tree.interval
    region_of_segment = np.full(segment_of_pixel.max() + 1, NONE)
    region_of_segment[tree.groupings[0].first_segment] = np.arange(len(tree.groupings[0].counts))
    hues = np.arange(len(tree.groupings[0].counts)) % len(_HUES)
    painted = []
    for grouping in tree.groupings:
        overlay = _overlay(_shades(hues, grouping.main)[region_of_segment][segment_of_pixel])
        regions, main, keypoints = len(grouping.counts), int(grouping.main.sum()), int(grouping.counts.sum())
        painted.append(schemas.Grouping(url=overlay, regions=regions, main=main, keypoints=keypoints))
        region_of_segment = np.append(grouping.parent, NONE)[region_of_segment]
        hues = hues[grouping.main]  # a region keeps its colour as it grows
    return painted


def _shades(hues: Ints, main: Bools) -> Pixels:
    """Each region's index in the palette. The last entry, which NONE indexes, is for no region."""
    return np.append(hues + len(_HUES) * ~main, 2 * len(_HUES)).astype(np.uint8)


def _overlay(shades: Pixels) -> str:
    palette = [(*hue, alpha) for alpha in (_MAIN_ALPHA, _OTHER_ALPHA) for hue in _HUES] + [_NO_REGION]
    image, file = Image.fromarray(shades), io.BytesIO()
    image.putpalette(np.array(palette, np.uint8).tobytes(), "RGBA")
    image.save(file, "PNG", compress_level=3)
    return _data_url("image/png", file.getvalue())


def _picture(jpeg: bytes) -> schemas.Picture:
    width, height = Image.open(io.BytesIO(jpeg)).size
    return schemas.Picture(url=_data_url("image/jpeg", jpeg), width=width, height=height)


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
