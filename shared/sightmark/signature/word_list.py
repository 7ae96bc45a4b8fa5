"""A city's word list: how much each word of the vocabulary is worth there.

It only steers which keypoints are sent. A word that is not on it is less welcome, never barred, so a landmark that is
newer than the list can be found; and a signature decodes without it, so an old list still gets a right answer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightmark.arrays import Ints
from sightmark.features.vocabulary import Vocabulary
from sightmark.packing import Format, identity, require
from sightmark.signature.limits import MAX_WORD_BITS

MAX_BYTES = 16_000
TOP_LEVEL = 7
_FORMAT = Format("word list", b"SMwl", 1, max_bytes=2**MAX_WORD_BITS + 1024)


@dataclass(frozen=True, eq=False)
class WordList:
    """Made by `from_bytes`, `of` or `neutral`."""

    data: bytes
    vocabulary_id: str
    levels: Ints  # (words,) from 0, for a word that is not listed, to TOP_LEVEL

    @classmethod
    def of(cls, vocabulary: Vocabulary, levels: Ints) -> "WordList":
        """The lowest levels are left off where the list would be longer than MAX_BYTES."""
        lists = (np.where(levels >= lowest, levels, 0).astype(np.uint8) for lowest in range(1, TOP_LEVEL + 2))
        packed = (_FORMAT.pack({"vocabulary_id": vocabulary.id, "levels": kept}) for kept in lists)
        return cls.from_bytes(next(data for data in packed if len(data) <= MAX_BYTES))

    @classmethod
    def neutral(cls, vocabulary: Vocabulary) -> "WordList":
        return cls.of(vocabulary, np.zeros(vocabulary.size, np.uint8))

    @classmethod
    def from_bytes(cls, data: bytes) -> "WordList":
        with _FORMAT.unpacking(data) as fields:
            name, levels = fields["vocabulary_id"], fields["levels"]
            require(len(name) == 16 and bytes.fromhex(name).hex() == name, "it names no vocabulary")
            require(levels.dtype == np.uint8 and levels.ndim == 1 and levels.max() <= TOP_LEVEL, "a level is wrong")
            return cls(data, name, levels)

    def to_bytes(self) -> bytes:
        return self.data

    @cached_property
    def id(self) -> str:
        return identity(self.data)

    @property
    def listed(self) -> int:
        return int(np.count_nonzero(self.levels))
