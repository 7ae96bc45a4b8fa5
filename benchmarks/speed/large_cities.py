"""Cities of the real references among synthetic photos. The larger ones extend the smaller, and share their files."""

import hashlib
import inspect
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.speed.synthetic import Synthesiser, synthetic_codes
from sightmark.arrays import Floats, Ints
from sightmark.features.vocabulary import default_vocabulary
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import Entry, IndexedPhoto
from sightmark.search.index.positions import Positions, in_strips
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.index.segment import LeanOptions, write_segment

_FIRST_LANDMARK = 10**6  # far above the real ones
_PER_LANDMARK = 10
_CENTRE = 48.0, 8.0
_PHOTOS_PER_KM2 = 2500  # so that a million fill a square of 20 km
_NOISE_KM = 0.05  # between a landmark and where each photo of it is taken, on each axis
_DEGREES_PER_KM = 1 / 111.2, 1 / 74.4


def landmark_of(photo: int) -> int:
    """Synthetic photos are labelled, so that they can be named in error."""
    return _FIRST_LANDMARK + photo // _PER_LANDMARK


def positions_of(index: CityIndex) -> Positions:
    landmarks, own = np.unique(index.landmark_ids, return_inverse=True)
    sites = _sites_of(landmarks, index.photo_count)
    return Positions(index.photo_ids, near(sites[own], np.random.default_rng(0)), landmarks, sites)


def _sites_of(landmarks: Ints, photos: int) -> Floats:
    """They lie at random in a square, the real ones too, which is larger in a city of more photos."""
    shares = np.random.default_rng(0).uniform(-0.5, 0.5, (landmarks.max() + 1, 2))[landmarks]
    sites: Floats = _CENTRE + shares * math.sqrt(photos / _PHOTOS_PER_KM2) * _DEGREES_PER_KM
    return sites


def near(sites: Floats, rng: np.random.Generator) -> Floats:
    viewpoints: Floats = sites + rng.normal(0, _NOISE_KM, sites.shape) * _DEGREES_PER_KM
    return viewpoints


@dataclass(frozen=True)
class LargeCities:
    references: list[IndexedPhoto]  # numbered from 1
    synthesiser: Synthesiser
    codes: Floats  # real ones, for the synthetic to resemble
    model_id: str
    folder: Path

    def segments(self, sizes: list[int]) -> Iterator[list[Path]]:
        """The files of a city of each size, rising. In a large city, the real references are as lean as the rest."""
        paths: list[Path] = []
        held = 0
        for size in sizes:
            if min(held, size - held) <= LeanOptions.photos:
                paths, held = [], 0
            bounds = np.linspace(held, size, math.ceil((size - held) / MAX_PHOTOS) + 1).astype(int).tolist()
            paths, held = [*paths, *(self._segment(*each, size) for each in pairwise(bounds))], size
            yield paths

    def _segment(self, start: int, end: int, size: int) -> Path:
        vocabulary = default_vocabulary()
        recipe = LeanOptions.keypoints, LeanOptions.postings, self.model_id, inspect.getsource(Synthesiser)
        path = (
            self.folder
            / f"{start}-{end}-of-{size}-{vocabulary.id}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
        )
        if not path.exists():
            print(f"making photos {start + 1:,} to {end:,}", file=sys.stderr)
            self.folder.mkdir(exist_ok=True)
            rows = self._photos(start, end, size)
            write_segment(partial := path.with_suffix(".partial"), rows, vocabulary=vocabulary, model_id=self.model_id)
            partial.replace(path)
        return path

    def _photos(self, start: int, end: int, size: int) -> Iterator[IndexedPhoto]:
        """In the order that merging would give them."""
        real, keypoints = (
            self.references[start:end],
            LeanOptions.keypoints if end - start > LeanOptions.photos else None,
        )
        landmarks = [each.landmark_id for each in real] + list(map(landmark_of, range(start + len(real) + 1, end + 1)))
        entries = self.synthesiser.entries(end - start - len(real), seed=start, keypoints=keypoints)
        drawn = map(Entry.with_code, entries, synthetic_codes(self.codes, seed=start))
        for at in in_strips(_sites_of(np.array(landmarks), size)).tolist() if keypoints else range(end - start):
            yield real[at] if at < len(real) else IndexedPhoto(start + at + 1, landmarks[at], next(drawn))
