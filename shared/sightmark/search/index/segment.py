"""A segment: some photos as immutable arrays, with each one's record, the inverted lists, and the learned codes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from sightmark.arrays import Array, Floats, Ints
from sightmark.errors import NotFoundError, TooLargeError
from sightmark.features.model import DIMENSIONS
from sightmark.features.vocabulary import Vocabulary
from sightmark.hsbof.printed import scheme_named
from sightmark.hsbof.scheme import Bag
from sightmark.search.index.entry import ODDS, Entry, IndexedPhoto
from sightmark.search.index.postings import SKIP, add_votes, invert, parts_of

MAX_PHOTOS = 2**16  # a posting holds its photo's number in two bytes
_CODE_UNIT = 400  # the length of a code that is stored as bytes


def index_arrays(
    photos: Iterable[IndexedPhoto],
    vocabulary: Vocabulary,
    model_id: str | None,
    write_record: Callable[[bytes], None],
    postings: int,
) -> dict[str, Array]:
    """All of a segment's arrays but `records`, which is streamed. Each photo keeps its strongest `postings`."""
    scheme = scheme_named(vocabulary.scheme)
    bags: list[Bag] = []
    facts, frames, codes, record_starts = [], [], [], [0]
    for photo_id, landmark_id, entry in photos:
        if len(bags) == MAX_PHOTOS:
            raise TooLargeError(f"a segment holds at most {MAX_PHOTOS} photos")
        write_record(record := entry.to_record())
        record_starts.append(record_starts[-1] + len(record))
        bags.append(scheme.bag(entry.words, ODDS.take(entry.odds), vocabulary, postings))
        facts.append((photo_id, landmark_id, entry.code is not None and model_id is not None, entry.roll))
        frames.append(entry.frame)
        if model_id is not None:
            code = np.zeros(DIMENSIONS) if entry.code is None else entry.code
            codes.append(np.clip(np.round(code * _CODE_UNIT), -127, 127).astype(np.int8))

    photo_ids, landmark_ids, has_code, rolls = np.array(facts, np.int64).reshape(-1, 4).T
    word_starts, posting_photos, posting_values, skips = invert(bags, vocabulary.size)
    return {  # these names are part of the file format
        "codes": np.array(codes, np.int8).reshape(-1, DIMENSIONS),
        "photo_ids": photo_ids,
        "landmark_ids": landmark_ids,
        "has_code": has_code.astype(bool),
        "extents": np.array(frames, np.float32).reshape(-1, 2),
        "rolls": rolls.astype(np.int8),
        "record_starts": np.array(record_starts),
        "norms": np.array([bag.norms for bag in bags] or np.empty((0, 2)), np.float32),
        "word_starts": word_starts,
        "posting_rows": posting_photos,
        "posting_values": posting_values,
        "skips": skips,
    }


class Segment:
    """Photos are numbered in the order in which they were given."""

    def __init__(self, arrays: Mapping[str, Array], vocabulary_id: str, model_id: str | None) -> None:
        self._arrays = arrays
        self.vocabulary_id = vocabulary_id
        self.model_id = model_id
        self.photo_ids: Ints = self._whole("photo_ids").copy()
        self.landmark_ids: Ints = self._whole("landmark_ids").copy()
        self.has_code = self._whole("has_code").copy()
        self.norms: Floats = self._whole("norms").copy()
        self._record_starts: Ints = self._whole("record_starts").copy()

    @staticmethod
    def of(photos: Iterable[IndexedPhoto], vocabulary: Vocabulary, model_id: str | None = None) -> "Segment":
        """A segment in memory."""
        records = bytearray()
        arrays = index_arrays(photos, vocabulary, model_id, records.extend, vocabulary.size)
        arrays["records"] = np.frombuffer(records, np.uint8)
        for array in arrays.values():
            array.setflags(write=False)  # as a file's are, so that the same compiled kernels serve both
        return Segment(arrays, vocabulary.id, model_id)

    @property
    def levelled(self) -> bool:
        """False for one of an earlier release."""
        return "rolls" in self._arrays

    def check_unchanged(self) -> None:
        """A search calls this first. Arrays in memory cannot change, but a file's can."""

    def photo(self, photo_id: int) -> IndexedPhoto:
        if not len(found := np.flatnonzero(self.photo_ids == photo_id)):
            raise NotFoundError(f"there is no photo {photo_id} in this part of the index")
        return self.photo_at(int(found[0]))

    def photo_at(self, number: int) -> IndexedPhoto:
        self.check_unchanged()
        numbers = np.array([number])
        with self.records(numbers) as (data, starts, ends):
            record = data[starts[0] : ends[0]].copy()
        width, height = self._read("extents", numbers, numbers + 1)[number].tolist()
        roll = int(self._read("rolls", numbers, numbers + 1)[number]) if self.levelled else 0
        code = self.codes(numbers)[0] if self.has_code[number] else None
        entry = Entry.from_record(record, (width, height), code, roll)
        return IndexedPhoto(int(self.photo_ids[number]), int(self.landmark_ids[number]), entry)

    @contextmanager
    def records(self, numbers: Ints) -> Iterator[tuple[Array, Ints, Ints]]:
        """Bytes, and where in them each photo's record starts and ends."""
        starts, ends = self._record_starts[numbers], self._record_starts[numbers + 1]
        yield self._read("records", starts, ends), starts, ends

    def votes(
        self, words: Ints, weights: Floats, table: Floats, *, harmonic: bool = False, among: Ints | None = None
    ) -> Floats:
        """For each photo, or each `among` some with rising numbers; see `add_votes`."""
        starts, ends = self._word_starts[words], self._word_starts[words + 1]
        photos, values = self._read("posting_rows", starts, ends), self._read("posting_values", starts, ends)
        votes = np.zeros(len(self.photo_ids), np.float32)
        if among is None or "skips" not in self._arrays:  # as in a segment of an earlier release
            starts, ends = starts[:, None], ends[:, None]
        else:
            blocks = np.flatnonzero(np.bincount(among // SKIP))
            skips = self._read("skips", blocks, np.minimum(blocks + 2, len(self._arrays["skips"])))
            starts, ends = parts_of(blocks, words.astype(np.int64), starts, ends, skips)
        add_votes(votes, starts, ends, weights.astype(np.float32), photos, values, table, harmonic)
        return votes if among is None else votes[among]

    def near_codes(self, vector: Floats, among: Ints | None = None) -> Ints:
        """Rising numbers of photos that include those whose codes lie nearest, of all or `among` some."""
        return np.flatnonzero(self.has_code) if among is None else among[self.has_code[among]]

    def codes(self, numbers: Ints) -> Floats:
        """(photos, DIMENSIONS), of about unit length."""
        return self._read("codes", numbers, numbers + 1)[numbers] * np.float32(1 / _CODE_UNIT)

    def _read(self, name: str, starts: Ints, ends: Ints) -> Array:
        """An array, of which these ranges are about to be read."""
        return self._arrays[name]

    def _whole(self, name: str) -> Array:
        return self._read(name, np.array([0]), np.array([len(self._arrays[name])]))

    @cached_property
    def _word_starts(self) -> Ints:
        return self._whole("word_starts")
