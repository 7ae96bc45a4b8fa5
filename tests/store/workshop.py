"""Helpers for tests that drive the service directly."""

import io
import time
from functools import cache

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from PIL.ExifTags import GPS, IFD
from sqlalchemy import func, select

from sightmark.features import model
from sightmark.features.model import DIMENSIONS
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import read_photo
from sightmark.signature.word_list import WordList
from sightmark.signing import sign
from sightmark_server.maintenance.routine import update_index
from sightmark_server.service.imports import Offer
from sightmark_server.store.extraction import extract_reference

CITY = "town"


@cache
def offer(path, landmark=...):
    """A photo as an import offers it, by default under its folder's name."""
    data = path.read_bytes()
    extracted = extract_reference(data, default_vocabulary(), None)
    return Offer(path.parent.name if landmark is ... else landmark, path.name, data, extracted)


def references(town):
    return sorted(town.references.glob("*/*.jpg"))


def import_offers(service, offers, city=CITY, **options):
    with service.imports.begin(city, **options) as job:
        outcomes = job.add(offers)
        job.finish()
    return outcomes


def maintain(service, city=CITY):
    with service._stores.maintenance(city) as maintenance:
        update_index(maintenance)


@cache
def signature(path):
    vocabulary = default_vocabulary()
    return sign(read_photo(path.read_bytes()), vocabulary, WordList.neutral(vocabulary))


def named(service, path, city=CITY):
    match = service.searches.by_signature(city, signature(path)).match
    return match and match.landmark


def answers(service, town, city=CITY):
    """All that the city says of each view."""
    found = [service.searches.by_signature(city, signature(path), top=1000) for path in town.views.values()]
    return [(answer.match, answer.references) for answer in found]


def stored(service, folder):
    return sorted(service._stores.storage.keys(folder))


def rows_in(service, table):
    with service._stores.catalogue.read() as sql:
        return sql.scalar(select(func.count()).select_from(table))


def taken_at(path, position, accuracy=None):
    """The photo with another EXIF position, or with none."""
    exif, jpeg = Image.Exif(), io.BytesIO()
    if position:
        exif[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "NS"[position.lat < 0],
            GPS.GPSLatitude: (abs(position.lat), 0, 0),
            GPS.GPSLongitudeRef: "EW"[position.lon < 0],
            GPS.GPSLongitude: (abs(position.lon), 0, 0),
        } | ({GPS.GPSHPositioningError: accuracy} if accuracy else {})
    with Image.open(path) as image:
        image.save(jpeg, "JPEG", quality=90, exif=exif)
    return jpeg.getvalue()


def eventually(condition, seconds=60):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def write_small_model(path, seed=0):
    """A model file that OpenCV really runs: a random projection of a sample of the pixels."""
    side = model.INPUT_SIDE
    weights = np.random.default_rng(seed).standard_normal((7 * 7 * 3, DIMENSIONS), np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Transpose", [model.INPUT_NAME], ["planes"], perm=[0, 3, 1, 2]),
            helper.make_node(
                "AveragePool", ["planes"], ["cells"], kernel_shape=[side // 7] * 2, strides=[side // 7] * 2
            ),
            helper.make_node("Flatten", ["cells"], ["flat"]),
            helper.make_node("MatMul", ["flat", "weights"], [model.OUTPUT_NAME]),
        ],
        "small",
        [helper.make_tensor_value_info(model.INPUT_NAME, TensorProto.FLOAT, [1, side, side, 3])],
        [helper.make_tensor_value_info(model.OUTPUT_NAME, TensorProto.FLOAT, [1, DIMENSIONS])],
        [numpy_helper.from_array(weights - weights.mean(axis=0), "weights")],
    )
    path.write_bytes(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString())
    return path
