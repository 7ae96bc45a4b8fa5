"""What is learned of a city's photos as a whole: which show the same thing, and how to compare their codes."""

from dataclasses import dataclass, fields

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.errors import DamageError, FormatError
from sightmark.learned_code import DIMENSIONS
from sightmark.packing import Format

_FORMAT = Format("file of links", b"SMli", 1, max_bytes=2**31, level=1)


@dataclass(frozen=True, eq=False)
class Links:
    """Links come from the photos alone, never from their labels.

    They go by photo id, so that they outlast merges. Ids of photos that are gone do no harm.
    """

    asked: Ints  # the photos whose neighbours have been looked for
    sources: Ints
    targets: Ints
    strengths: Floats
    whitening: Floats  # see `learn_whitening`
    model_id: str | None  # whose codes the whitening is for

    @classmethod
    def empty(cls) -> "Links":
        none = np.empty(0, np.int64)
        return cls(none, none, none, np.empty(0, np.float32), np.empty((0, DIMENSIONS), np.float32), None)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Links":
        try:
            with _FORMAT.unpacking(data) as stored:
                return cls(**stored)
        except FormatError as error:
            raise DamageError(str(error)) from error

    def to_bytes(self) -> bytes:
        return _FORMAT.pack({field.name: getattr(self, field.name) for field in fields(self)})
