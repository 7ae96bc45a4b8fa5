"""The peer: COLMAP's extraction and vocabulary-tree retrieval, with their default options, on one thread.

Queries go straight to the `VisualIndex` that `VocabTreePairGenerator` wraps. COLMAP is then charged neither for
indexing and loading, nor for reading its database, nor for verifying a query against itself.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycolmap

from benchmarks.accuracy.cache import Cache
from benchmarks.speed.meters import mean_milliseconds, milliseconds, spaced

WORDS = 16384
VERIFIED = 100
_TRAINING_PHOTOS = 100
_TRAINING_ITERATIONS = 6

pycolmap.logging.minloglevel = 2


def extraction_ms(photos: Sequence[Path]) -> float:
    """For each photo, from its file to the database."""
    with TemporaryDirectory() as folder:
        return milliseconds(_extract, photos, Path(folder, "database")) / len(photos)


def query_ms(
    cache: Cache, training: list[Path], references: Sequence[Path], queries: Sequence[Path]
) -> tuple[float, float]:
    """Unverified and verified, from features in memory to the ranking."""
    made_from = pycolmap.__version__, WORDS, _TRAINING_PHOTOS, _TRAINING_ITERATIONS, training
    vocabulary = cache.get("colmap/vocabulary", made_from, lambda: _trained(spaced(training, _TRAINING_PHOTOS)))
    index = _read(cache.get("colmap/index", (made_from, references), lambda: _indexed(vocabulary, references)))
    index.prepare()
    features = list(_features(queries))

    def timed(verified: int) -> float:
        options = index.QueryOptions(max_num_images=VERIFIED, num_images_after_verification=verified, num_threads=1)
        index.query(options, *features[0], [])
        return mean_milliseconds(lambda query: index.query(options, *query, []), features)

    return timed(0), timed(VERIFIED)


def _trained(photos: Sequence[Path]) -> bytes:
    descriptors = [each for _, each in _features(photos)]
    pooled = pycolmap.FeatureDescriptorsFloat(descriptors[0].type, np.concatenate([each.data for each in descriptors]))
    index = pycolmap.VisualIndex.create(128, 64)
    index.build(index.BuildOptions(num_visual_words=WORDS, num_iterations=_TRAINING_ITERATIONS, num_rounds=1), pooled)
    return _written(index)


def _indexed(vocabulary: bytes, photos: Sequence[Path]) -> bytes:
    index = _read(vocabulary)
    for number, features in enumerate(_features(photos), 1):
        index.add(index.IndexOptions(num_threads=1), number, *features)
    index.prepare()
    return _written(index)


def _features(photos: Sequence[Path]) -> Iterator[tuple[Any, Any]]:
    """Each photo's keypoints and descriptors."""
    with _scratch_file() as path:
        _extract(photos, path)
        with pycolmap.Database.open(path) as database:
            for image in database.read_all_images():
                keypoints = pycolmap.keypoints_from_matrix(_frames(database.read_keypoints(image.image_id)))
                yield keypoints, database.read_descriptors(image.image_id).to_float()


def _frames(affine: Any) -> Any:
    """The database's x, y and affine shape, as x, y, scale and orientation."""
    x, y, a11, _, a21, _ = affine.T
    return np.column_stack([x, y, np.hypot(a11, a21), np.arctan2(a21, a11)])


def _extract(photos: Sequence[Path], database: Path) -> None:
    root = os.path.commonpath([photo.parent for photo in photos])
    names = [str(photo.relative_to(root)) for photo in photos]
    options = pycolmap.FeatureExtractionOptions(num_threads=1)
    pycolmap.extract_features(database, root, names, extraction_options=options, device=pycolmap.Device.cpu)


def _written(index: Any) -> bytes:
    with _scratch_file() as path:
        index.write(path)
        return path.read_bytes()


def _read(data: bytes) -> Any:
    with _scratch_file() as path:
        path.write_bytes(data)
        return pycolmap.VisualIndex.read(path)


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder, "file")
