"""What a signature is expected to hold, as range coder tables. Every number here is part of the format."""

import math
from functools import cache

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.kernels import inner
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
def gaps() -> Ints:
    """For gaps along the scan: a table for each level, at which about 3/8 * 2**level is expected.

    This is a Lomax distribution: the gaps between random points whose density is itself uncertain.
    """
    gap = np.arange(max(GRID_SIDES) ** 2 + 1, dtype=np.int64)
    expected = 3 << np.arange((8 * len(gap)).bit_length() + 1, dtype=np.int64)[:, None]
    tables: Ints = _GAP_TOTAL - _GAP_TOTAL * expected**2 // (expected + 8 * gap) ** 2 + gap
    return tables


def usual_gap(regions: int, keypoints: int) -> int:
    """Twice the mean. No gap counts for more, since a leap over the sky says little about what follows."""
    return 2 * regions // keypoints + 1


@inner
def gap_level(usual: int, recent: int) -> int:
    """Keypoints cluster, so the next gap is expected to be like the last few. `recent` starts as `usual`."""
    return math.frexp(usual // 4 + 2 + recent)[1]  # its length in bits


@inner
def recent_after(gap: int, usual: int, recent: int) -> int:
    return recent // 2 + min(gap, usual)


@cache
def scales(shape: int) -> Ints:
    """A table for each least scale that is possible. A region's keypoints go in rising scale, which rules some out."""
    weights = _scale_weights(shape)
    return np.array([weighted([0] * least + weights[least:]) for least in range(SCALES)], np.int64)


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
