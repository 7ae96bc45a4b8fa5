"""What is learned of a city's photos as a whole: which show the same thing, and how to compare their codes."""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.errors import DamageError, FormatError
from sightmark.features.model import DIMENSIONS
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
    strengths: Floats  # from 1 up, a link is sure
    copies: Bools  # the two are one photo, perhaps resized, cropped or retouched
    whitening: Floats  # see `learn_whitening`
    model_id: str | None  # whose codes the whitening is for

    @classmethod
    def empty(cls) -> "Links":
        none, whitening = np.empty(0, np.int64), np.empty((0, DIMENSIONS), np.float32)
        return cls(none, none, none, np.empty(0, np.float32), np.empty(0, bool), whitening, None)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Links":
        try:
            with _FORMAT.unpacking(data) as stored:
                if "copies" not in stored:  # from release 0.1: its links serve until each photo has been asked again
                    stored |= {"copies": np.zeros(len(stored["sources"]), bool), "asked": stored["asked"][:0]}
                return cls(**stored)
        except FormatError as error:
            raise DamageError(str(error)) from error

    def to_bytes(self) -> bytes:
        return _FORMAT.pack(vars(self))
