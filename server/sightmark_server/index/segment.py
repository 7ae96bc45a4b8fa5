"""A segment: an immutable file of photos, with each one's record, the inverted lists, and the learned codes."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import faiss
import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.errors import NotFoundError, TooLargeError
from sightmark.learned_code import DIMENSIONS
from sightmark.vocabulary import Vocabulary
from sightmark_server.index.blocks import BlockFile, BlockWriter, SegmentDamageError
from sightmark_server.index.entry import Entry
from sightmark_server.index.postings import Bag, add_votes, bag_of, invert

__all__ = ["BACKGROUND", "MAX_PHOTOS", "Row", "Segment", "SegmentDamageError", "write_segment"]

BACKGROUND = 0  # the landmark of a photo that is never named
MAX_PHOTOS = 2**16  # a posting holds its row in two bytes
# A segment of more photos than this is lean: it keeps so many keypoints and postings of each, and lets go of records
# once it has read them. Memory then holds little but the postings, 3 bytes each.
LEAN_PHOTOS = 4096
LEAN_KEYPOINTS = 500
LEAN_POSTINGS = 1600
_CODE_UNIT = 400  # the length of a code that is stored as bytes


class Row(NamedTuple):
    photo_id: int
    landmark_id: int
    entry: Entry


def write_segment(path: Path, rows: Iterable[Row], *, vocabulary: Vocabulary, model_id: str | None) -> None:
    rest = iter(rows)
    first = list(islice(rest, LEAN_PHOTOS + 1))
    lean = len(first) > LEAN_PHOTOS
    bags: list[Bag] = []
    facts, extents, codes, record_starts = [], [], [], [0]
    with path.open("wb") as file:
        writer = BlockWriter(file)
        for photo_id, landmark_id, whole in chain(first, rest):
            if len(bags) == MAX_PHOTOS:
                raise TooLargeError(f"a segment holds at most {MAX_PHOTOS} photos")
            entry = whole.first(LEAN_KEYPOINTS) if lean else whole
            writer.write(entry.to_record())
            record_starts.append(writer.position)
            bags.append(bag_of(entry, vocabulary, LEAN_POSTINGS if lean else vocabulary.size))
            facts.append((photo_id, landmark_id, entry.code is not None and model_id is not None))
            extents.append(entry.extent)
            if model_id is not None:
                code = np.zeros(DIMENSIONS) if entry.code is None else entry.code
                codes.append(np.clip(np.round(code * _CODE_UNIT), -127, 127).astype(np.int8))

        photo_ids, landmark_ids, has_code = np.array(facts, np.int64).reshape(-1, 3).T
        fine_codes = np.array(codes, np.int8).reshape(-1, DIMENSIONS)
        word_starts, posting_rows, posting_values = invert(bags, vocabulary.size)
        arrays: dict[str, Array] = {
            "codes": fine_codes,
            "photo_ids": photo_ids,
            "landmark_ids": landmark_ids,
            "has_code": has_code.astype(bool),
            "extents": np.array(extents, np.float32).reshape(-1, 2),
            "record_starts": np.array(record_starts),
            "norms": np.array([bag.norms for bag in bags] or np.empty((0, 2)), np.float32),
            "signs": np.packbits(fine_codes > 0, axis=1),
            "word_starts": word_starts,
            "posting_rows": posting_rows,
            "posting_values": posting_values,
        }
        for name, array in arrays.items():
            writer.add(name, array)
        writer.finish({"vocabulary_id": vocabulary.id, "model_id": model_id})


class Segment:
    """Rows are numbered in the order in which they were written. Any damage is a SegmentDamageError."""

    def __init__(self, file: BlockFile) -> None:
        self._file = file
        self.path = file.path
        self.vocabulary_id: str = file.facts["vocabulary_id"]
        self.model_id: str | None = file.facts["model_id"]
        self.photo_ids: Ints = file.array("photo_ids").copy()
        self.landmark_ids: Ints = file.array("landmark_ids").copy()
        self.has_code = file.array("has_code").copy()
        self.norms: Floats = file.array("norms").copy()
        self._record_starts: Ints = file.array("record_starts").copy()
        self._lean = len(self.photo_ids) > LEAN_PHOTOS
        self._codes = file.unchecked("codes")
        self._postings = file.unchecked("posting_rows"), file.unchecked("posting_values")

    @classmethod
    def open(cls, path: Path) -> "Segment":
        return cls(BlockFile(path))

    def verify(self) -> None:
        self._file.check_unchanged()
        self._file.verify()

    def check_unchanged(self) -> None:
        """Call before `votes`, `records` and the methods for codes; once a search is enough."""
        self._file.check_unchanged()

    def row(self, photo_id: int) -> Row:
        if not len(found := np.flatnonzero(self.photo_ids == photo_id)):
            raise NotFoundError(f"there is no photo {photo_id} in this part of the index")
        return self.row_at(int(found[0]))

    def rows(self, without: Collection[int] = ()) -> Iterator[Row]:
        return map(self.row_at, np.flatnonzero(~np.isin(self.photo_ids, list(without))).tolist())

    def row_at(self, row: int) -> Row:
        self.check_unchanged()
        rows = np.array([row])
        with self.records(rows) as (data, starts, ends):
            record = data[starts[0] : ends[0]].copy()
        width, height = self._extents[row].tolist()
        code = self.codes(rows)[0] if self.has_code[row] else None
        return Row(
            int(self.photo_ids[row]), int(self.landmark_ids[row]), Entry.from_record(record, (width, height), code)
        )

    @contextmanager
    def records(self, rows: Ints) -> Iterator[tuple[Array, Ints, Ints]]:
        """Bytes, and where in them each row's record starts and ends."""
        starts, ends = self._record_starts[rows], self._record_starts[rows + 1]
        if self._lean:
            self._file.fetch(starts, ends)
        self._file.check_bytes(starts, ends)
        yield self._file.bytes, starts, ends
        if self._lean and len(rows):
            self._file.release(int(starts.min()), int(ends.max()))

    def votes(self, words: Ints, weights: Floats, table: Floats, *, harmonic: bool = False) -> Floats:
        """For each row; see `add_votes`."""
        starts, ends = self._word_starts[words], self._word_starts[words + 1]
        self._file.check("posting_rows", starts, ends)
        self._file.check("posting_values", starts, ends)
        votes = np.zeros(len(self.photo_ids), np.float32)
        add_votes(votes, starts, ends, weights.astype(np.float32), *self._postings, table, harmonic)
        return votes

    def near_codes(self, vector: Floats, count: int) -> Ints:
        """Rows that include the `count` or so whose codes lie nearest. A large segment is sifted by signs alone."""
        if not self._lean:
            return np.flatnonzero(self.has_code)
        signs = np.packbits(vector > 0)[None]
        rows: Ints = faiss.knn_hamming(signs, self._signs, min(count, len(self._signs)), variant="mc")[1][0]
        return rows[self.has_code[rows]]

    def codes(self, rows: Ints) -> Floats:
        """(rows, DIMENSIONS), of about unit length."""
        self._file.check("codes", rows, rows + 1)
        return self._codes[rows] * np.float32(1 / _CODE_UNIT)

    @cached_property
    def _extents(self) -> Floats:
        return self._file.array("extents")

    @cached_property
    def _signs(self) -> Array:
        return self._file.array("signs")

    @cached_property
    def _word_starts(self) -> Ints:
        return self._file.array("word_starts")
