"""What is learned of a city's photos as a whole: which show the same thing, and how to compare their codes."""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.errors import DamageError, FormatError
from sightmark.features.model import DIMENSIONS
from sightmark.packing import Format
from sightmark.search.index.overlays import SIDE

SURE_EVIDENCE = 100.0  # that of a link of strength 1: several times what chance gives
_FORMAT = Format("file of links", b"SMli", 1, max_bytes=2**31, level=1)


@dataclass(frozen=True, eq=False)
class Links:
    """Links come from the photos alone, never from their labels.

    They go by photo id, so that they outlast merges. Ids of photos that are gone do no harm.
    """

    asked: Ints  # the photos whose neighbours have been looked for
    sources: Ints
    targets: Ints
    strengths: Floats  # the square of their evidence, in SURE_EVIDENCE
    rates: Floats  # their evidence for each keypoint that was asked with
    copies: Bools  # the two are one photo, perhaps resized, cropped or retouched, or were taken from one spot
    overlaid: Ints  # (k, 2) a photo with an overlay, and another that has it too
    overlays: Array  # (k, blocks) the second's votes for the first's blocks; see `Overlay`
    whitening: Floats  # see `learn_whitening`
    model_id: str | None  # whose codes the whitening is for

    @classmethod
    def empty(cls) -> "Links":
        none, whitening = np.empty(0, np.int64), np.empty((0, DIMENSIONS), np.float32)
        floats = np.empty(0, np.float32)
        overlays = np.empty((0, 2), np.int64), np.empty((0, SIDE**2), np.uint8)
        return cls(none, none, none, floats, floats, np.empty(0, bool), *overlays, whitening, None)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Links":
        try:
            with _FORMAT.unpacking(data) as stored:
                if "rates" not in stored:  # an earlier release's links serve until each photo has been asked again
                    empty, copies = vars(cls.empty()), np.zeros(len(stored["sources"]), bool)
                    stored = (
                        empty
                        | {"copies": copies, "rates": 0 * stored["strengths"]}
                        | stored
                        | {"asked": empty["asked"]}
                    )
                return cls(**stored)
        except FormatError as error:
            raise DamageError(str(error)) from error

    def to_bytes(self) -> bytes:
        return _FORMAT.pack(vars(self))
