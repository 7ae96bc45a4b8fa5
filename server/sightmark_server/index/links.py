"""Which photos of a city show the same thing. Links come from the photos alone, never from their labels."""

from dataclasses import dataclass, fields

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.errors import DamageError, FormatError
from sightmark.packing import Format

_FORMAT = Format("file of links", b"SMli", 1, max_bytes=2**31, level=1)


@dataclass(frozen=True, eq=False)
class Links:
    """By photo id, so that they outlast merges. Ids of photos that are gone do no harm."""

    asked: Ints  # the photos whose neighbours have been looked for
    asked_with_code: Ints  # those of them that had a learned code then
    sources: Ints
    targets: Ints
    strengths: Floats

    @classmethod
    def empty(cls) -> "Links":
        none = np.empty(0, np.int64)
        return cls(none, none, none, none, np.empty(0, np.float32))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Links":
        try:
            with _FORMAT.unpacking(data) as arrays:
                return cls(**arrays)
        except FormatError as error:
            raise DamageError(str(error)) from error

    def to_bytes(self) -> bytes:
        return _FORMAT.pack({field.name: getattr(self, field.name) for field in fields(self)})
