"""What a signature is expected to hold, as range coder tables. Every number here is part of the format."""

from functools import cache

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.signature.limits import GRID_SIDES, SCALES
from sightmark.signature.range_coder import Table, uniform, weighted

VERSIONS = uniform(8)
YES_OR_NO = uniform(2)
WORD_BITS = weighted([1] * 13 + [17] * 3)  # for 1 to 16 bits
RESIDUAL_KINDS = weighted([13, 1, 1, 1])  # where there are residuals, there are bytes to spare
LONG_SIDES = uniform(len(GRID_SIDES))
BIT_LENGTHS = uniform(16)
SCALE_SHAPES = weighted([3] * 32 + [1] * 32)  # four spreads for each peak; peaks 0 to 7 are the usual ones

_SPREADS = (1, 8, 24, 72)
_GAP_TOTAL = 1 << 20


@cache
def short_sides(long_side: int) -> Table:
    """For short sides from 1 up. Most photos are 16:9, 3:2, 4:3 or square."""
    usual = {-(-long_side * short // long) for long, short in ((16, 9), (3, 2), (4, 3), (1, 1))}
    return weighted(long_side if side in usual else 1 for side in range(1, long_side + 1))


@cache
def gaps(level: int) -> Table:
    """For gaps along the scan, where about 3/8 * 2**level is expected.

    This is a Lomax distribution: the gaps between random points whose density is itself uncertain.
    """
    gap = np.arange(max(GRID_SIDES) ** 2 + 1, dtype=np.int64)
    expected = 3 << level
    longer = _GAP_TOTAL * expected**2 // (expected + 8 * gap) ** 2
    return tuple((_GAP_TOTAL - longer + gap).tolist())


class GapModel:
    """Keypoints cluster, so the next gap is expected to be like the last few. `table` is for the next gap."""

    def __init__(self, regions: int, keypoints: int) -> None:
        self._cap = 2 * regions // keypoints + 1  # a leap over the sky says little about what follows
        self._base = self._cap // 4 + 2
        self._recent = self._cap
        self.table = gaps((self._base + self._recent).bit_length())

    def update(self, gap: int) -> None:
        self._recent = recent = self._recent // 2 + (gap if gap < self._cap else self._cap)
        self.table = gaps((self._base + recent).bit_length())


@cache
def scales(shape: int) -> tuple[Table, ...]:
    """For scales, by the least that is possible. A region's keypoints go in rising scale, which rules some out."""
    weights = _scale_weights(shape)
    return tuple(weighted([0] * least + weights[least:]) for least in range(SCALES))


def best_scale_shape(values: Ints) -> int:
    """The shape that codes these scales in about the fewest bits."""
    return int(np.argmin(_scale_costs() @ np.bincount(values, minlength=SCALES)))


def _scale_weights(shape: int) -> list[int]:
    peak, kind = divmod(shape, len(_SPREADS))
    spread = _SPREADS[kind]
    return [4096 * spread**4 // (spread + (scale - peak) ** 2) ** 4 + 1 for scale in range(SCALES)]


@cache
def _scale_costs() -> Floats:
    weights = np.array([_scale_weights(shape) for shape in range(len(SCALE_SHAPES) - 1)])
    costs: Floats = np.log2(weights.sum(axis=1, keepdims=True) / weights)  # (shapes, scales)
    return costs
