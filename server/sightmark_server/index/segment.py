"""A segment in a file. It is checked as it is read, and any damage is a SegmentDamageError."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import faiss
import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.entry import IndexedPhoto
from sightmark.search.index.segment import Segment, index_arrays
from sightmark_server.index.blocks import BlockFile, BlockWriter


class LeanOptions:
    """A large segment is lean, and lets go of records once it has read them. Memory then holds little but postings."""

    photos = 4096  # more than this are lean; up to here, a city fits in a few hundred megabytes whole
    keypoints = 500  # the best of each photo, which are most of those that a query of 512 bytes can match
    postings = 1600  # the strongest of each photo, at 3 bytes: under 6 KB of memory with all else
    sifted = 64  # codes that are compared in full, after all have been compared by their signs


def write_segment(path: Path, photos: Iterable[IndexedPhoto], *, vocabulary: Vocabulary, model_id: str | None) -> None:
    rest = iter(photos)
    first = list(islice(rest, LeanOptions.photos + 1))
    photos, postings = chain(first, rest), vocabulary.size
    if len(first) > LeanOptions.photos:
        photos = (photo._replace(entry=photo.entry.first(LeanOptions.keypoints)) for photo in photos)
        postings = LeanOptions.postings
    write_as_given(path, photos, vocabulary, model_id, postings)


def write_as_given(
    path: Path, photos: Iterable[IndexedPhoto], vocabulary: Vocabulary, model_id: str | None, postings: int
) -> None:
    """With all their keypoints, however many photos there are, and the strongest `postings` of each."""
    with path.open("wb") as file:
        writer = BlockWriter(file)
        arrays = index_arrays(photos, vocabulary, model_id, writer.write, postings)
        for name, array in (arrays | {"signs": np.packbits(arrays["codes"] > 0, axis=1)}).items():
            writer.add(name, array)
        writer.finish({"vocabulary_id": vocabulary.id, "model_id": model_id})


class StoredSegment(Segment):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = file = BlockFile(path)
        super().__init__(file.arrays, file.facts["vocabulary_id"], file.facts["model_id"])
        self._lean = len(self.photo_ids) > LeanOptions.photos

    def verify(self) -> None:
        self._file.check_unchanged()
        self._file.verify()

    def check_unchanged(self) -> None:
        self._file.check_unchanged()

    @contextmanager
    def records(self, numbers: Ints) -> Iterator[tuple[Array, Ints, Ints]]:
        if self._lean:
            self._file.fetch(self._record_starts[numbers], self._record_starts[numbers + 1])
        with super().records(numbers) as (data, starts, ends):
            yield data, starts, ends
        if self._lean and len(numbers):
            self._file.release(int(starts.min()), int(ends.max()))

    def near_codes(self, vector: Floats, among: Ints | None = None) -> Ints:
        if not self._lean:
            return super().near_codes(vector, among)
        signs = self._signs if among is None else self._signs.take(among, axis=0)
        count = min(LeanOptions.sifted, len(signs))
        nearest = np.sort(faiss.knn_hamming(np.packbits(vector > 0)[None], signs, count, variant="mc")[1][0])
        numbers: Ints = nearest if among is None else among[nearest]
        return numbers[self.has_code[numbers]]

    def _read(self, name: str, starts: Ints, ends: Ints) -> Array:
        return self._file.checked(name, starts, ends)

    @cached_property
    def _signs(self) -> Array:
        return self._whole("signs")
