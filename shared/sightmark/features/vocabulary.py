"""The vocabulary: a projection of descriptors, and a two-level tree of words in the projected space."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from sightmark.arrays import Array, Floats, Ints, stable_order
from sightmark.features.descriptors import LENGTH
from sightmark.features.products import Product
from sightmark.packing import Format, identity, require, tag_of
from sightmark.scheme_names import SchemeName

MAX_WORDS = 2**16
LAYERS = 10  # groupings of the Hilbert tree that may have words; the paper's choice for objects and for ImageNet
UNIT = 160  # a projected vector has length 1; stored as bytes, it has this length
FINE_DIMENSIONS = 32  # a residual bit is the sign of one of the first coordinates
_FORMAT = Format("vocabulary", b"SMvo", 1, max_bytes=10_000_000)
_ARRAYS = {"mean": "f4", "projection": "f4", "branches": "i1", "leaves": "i1", "layers": "u1", "frequency": "f2"}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Made by `from_bytes` or `of`. Word number `branch * leaves + leaf`."""

    data: bytes
    scheme: SchemeName
    mean: Floats  # (128,)
    projection: Floats  # (128, d)
    branches: Array  # (b, d) bytes
    leaves: Array  # (b, l, d) bytes
    layers: Ints  # (b,) the grouping that each branch serves; all 0 but in the multi-layer scheme
    frequency: Floats  # (words,) in the training photos: keypoints against the mean word's, or the share of photos

    @classmethod
    def of(cls, scheme: SchemeName, **arrays: Array) -> "Vocabulary":
        fields = {name: arrays[name].astype(kind) for name, kind in _ARRAYS.items()}
        return cls.from_bytes(_FORMAT.pack({"scheme": scheme, **fields}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vocabulary":
        with _FORMAT.unpacking(data) as fields:
            require(all(fields[name].dtype == kind for name, kind in _ARRAYS.items()), "an array has the wrong type")
            vocabulary = cls(data, **fields)
            vocabulary._check()
            return vocabulary

    def to_bytes(self) -> bytes:
        return self.data

    def __reduce__(self) -> tuple[Callable[[bytes], "Vocabulary"], tuple[bytes]]:
        return Vocabulary.from_bytes, (self.data,)

    @cached_property
    def id(self) -> str:
        return identity(self.data)

    @property
    def tag(self) -> int:
        """What a signature says of the vocabulary that it was made with."""
        return tag_of(self.id)

    @property
    def size(self) -> int:
        return len(self.frequency)

    @property
    def word_bits(self) -> int:
        return max(1, (self.size - 1).bit_length())

    @property
    def centres(self) -> Array:
        """(words, d) bytes."""
        return self.leaves.reshape(self.size, -1)

    def layer_of(self, words: Ints) -> Ints:
        return self.layers.take(words // int(self.leaves.shape[1]))

    def project(self, descriptors: Floats) -> Floats:
        """(n, d) of length UNIT."""
        return project(descriptors, self.mean, self.projection)

    def nearest(self, vectors: Floats, layers: Ints, *, count: int, probes: int) -> tuple[Ints, Floats]:
        """For each vector, (n, count) words from its `probes` nearest branches, nearest first, and squared distances.

        Distances are those of unit vectors; where the branches hold too few words, the rest are infinite.
        """
        extended = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
        to_branches = self._to_branches(extended)
        if self.layers[-1]:
            to_branches[np.minimum(layers, self.layers[-1])[:, None] != self.layers] = np.inf
        probed, to_probed = _smallest(to_branches, min(probes, len(self.branches)))
        by_branch = stable_order(probed.ravel())
        ends = np.cumsum(np.bincount(probed.ravel(), minlength=len(self.branches))).tolist()
        asking, leaves = extended.take(by_branch // probed.shape[1], axis=0), self.leaves.shape[1]
        found = np.empty((probed.size, leaves), np.float32)
        for to_leaves, start, end in zip(self._to_leaves, [0, *ends], ends, strict=False):
            found[by_branch[start:end]] = to_leaves(asking[start:end])
        found[np.isinf(to_probed).ravel()] = np.inf
        columns, distances = _smallest(found.reshape(len(vectors), probed.shape[1] * leaves), count)
        probe, leaf = np.divmod(columns, leaves)
        return np.take_along_axis(probed, probe, axis=1) * leaves + leaf, np.maximum(distances / UNIT**2 + 1, 0)

    @cached_property
    def _to_branches(self) -> Product:
        return _distances_to(self.branches, rows=204)

    @cached_property
    def _to_leaves(self) -> list[Product]:
        return [_distances_to(leaves, rows=24) for leaves in self.leaves]

    def _check(self) -> None:
        branches, leaves, dimensions = self.leaves.shape
        require(self.scheme in get_args(SchemeName), "its scheme is unknown")
        require(1 <= branches * leaves <= MAX_WORDS, "it has too many words, or none")
        require(FINE_DIMENSIONS <= dimensions <= LENGTH, "its words have too few or too many dimensions")
        shapes = self.mean.shape, self.projection.shape, self.branches.shape, self.layers.shape, self.frequency.shape
        wanted = (LENGTH,), (LENGTH, dimensions), (branches, dimensions), (branches,), (branches * leaves,)
        require(shapes == wanted, "its parts do not fit together")
        steps = np.diff(self.layers.astype(int), prepend=-1)
        require(steps[0] == 1 and np.isin(steps, (0, 1)).all() and self.layers[-1] < LAYERS, "a layer is missing")
        numbers = np.concatenate([self.mean, self.projection.ravel(), self.frequency])
        require((np.abs(numbers) < 1e4).all() and (self.frequency > 0).all(), "a number is out of range")


@cache
def default_vocabulary() -> Vocabulary:
    return Vocabulary.from_bytes((Path(__file__).parent / "default.vocabulary").read_bytes())


def project(descriptors: Floats, mean: Floats, projection: Floats) -> Floats:
    vectors = Product(projection, rows=204)(descriptors - mean)
    scaled: Floats = vectors * (UNIT / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))
    return scaled


def as_bytes(vectors: Floats) -> Array:
    return np.clip(np.round(vectors), -127, 127).astype(np.int8)


def _distances_to(centres: Array, *, rows: int) -> Product:
    """From vectors with a 1 appended: squared, less the vectors' own squared length."""
    floats = centres.astype(np.float32)
    return Product(np.vstack([-2 * floats.T, np.square(floats).sum(axis=1)]).copy(), rows=rows)


def _smallest(values: Floats, count: int) -> tuple[Ints, Floats]:
    """Columns and values of each row's smallest, which are struck out. For so few, faster than partitioning."""
    rows = np.arange(len(values))
    columns, smallest = np.empty((len(values), count), np.int64), np.empty((len(values), count), np.float32)
    for rank in range(count):
        columns[:, rank] = column = values.argmin(axis=1)
        smallest[:, rank] = values[rows, column]
        values[rows, column] = np.inf
    return columns, smallest
