"""The learned code: a model's vector in a given number of bytes, by trellis-coded quantisation.

The code's bits are dealt out evenly over the vector's coordinates. A coordinate's value is looked up in a fixed
table under the last WINDOW bits dealt so far, so each bit has a say in several coordinates. Decoding is that look-up;
encoding finds the best bits with the Viterbi algorithm. This gets closer to the vector than rounding each coordinate
alone does, and it works alike for less than one bit a coordinate and for several.
"""

import hashlib
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sightmark.arrays import Floats, Ints
from sightmark.errors import FormatError, InputError
from sightmark.features.model import DIMENSIONS
from sightmark.kernels import kernel, scalars

MIN_CODE_BYTES = 16
MAX_CODE_BYTES = DIMENSIONS  # a byte a coordinate; searches stop gaining long before
WINDOW = 10  # bits; each one more doubles the encoder's work
EFFICIENCY = 0.9  # measured: an ideal quantiser would do as well with this share of the bits
_BARRED = 1e30  # the cost of a path that cannot be; compiled code knows no infinity


def encode_code(vector: Floats, size: int) -> bytes:
    """The `size` bytes that decode to the direction nearest to `vector` (DIMENSIONS,)."""
    if not MIN_CODE_BYTES <= size <= MAX_CODE_BYTES:
        raise InputError(f"A learned code takes {MIN_CODE_BYTES} to {MAX_CODE_BYTES} bytes, not {size}.")
    length = np.linalg.norm(vector)
    if vector.shape != (DIMENSIONS,) or not 0 < length < np.inf:
        raise InputError(f"A learned code needs a vector of {DIMENSIONS} finite numbers, not all zero.")
    # The table has unit variance, and the best code book for a unit Gaussian at R bits has 1 - 4^-R.
    deviation = np.sqrt(1 - 4 ** (-8 * size / DIMENSIONS))
    target = vector * (np.sqrt(DIMENSIONS) / length / deviation)
    fresh = np.diff(_bits_dealt(size), prepend=0)
    windows = _best_windows(np.square(_table() - target.astype(np.float32)[:, None], order="C"), fresh)
    shifts = np.arange(WINDOW)[::-1]
    bits = windows[:, None] >> shifts & 1
    return np.packbits(bits[shifts < fresh[:, None]]).tobytes()


def decode_code(data: bytes) -> Floats:
    """The unit vector (DIMENSIONS,) that a code stands for. Any bytes of a valid length are a code."""
    if not MIN_CODE_BYTES <= len(data) <= MAX_CODE_BYTES:
        raise FormatError(f"A learned code has {MIN_CODE_BYTES} to {MAX_CODE_BYTES} bytes, not {len(data)}.")
    bits = np.concatenate([np.zeros(WINDOW, np.uint8), np.unpackbits(np.frombuffer(data, np.uint8))])
    shifts = np.arange(WINDOW)
    windows = bits[_bits_dealt(len(data))[:, None] + shifts] @ (1 << shifts[::-1])
    vector: Floats = _table()[np.arange(DIMENSIONS), windows]
    return vector / np.linalg.norm(vector)


def code_fidelity(size: int) -> float:
    """The cosine to expect between a vector and its decoded code, to within 0.02.

    Coding shrinks cosines with other vectors by this factor, so dividing by it puts all sizes on one scale.
    """
    return float(np.sqrt(1 - 4 ** (-EFFICIENCY * 8 * size / DIMENSIONS)))


def _bits_dealt(size: int) -> Ints:
    """For each coordinate, how many bits have been dealt once it has had its share."""
    return -(-8 * size * np.arange(1, DIMENSIONS + 1) // DIMENSIONS)


@kernel
def _best_windows(errors: Floats, fresh: Ints) -> Ints:
    """Viterbi: each coordinate's window on the path with the least squared error. `fresh` bits enter at each step.

    `errors` is (DIMENSIONS, windows), and becomes the cost of the best path to each.
    """
    cost, counts = np.full(1 << WINDOW, _BARRED, np.float32), scalars(fresh)
    cost[0] = 0
    for step, count in enumerate(counts):
        for _ in range(count):  # an old bit leaves: of the two paths that differ only in it, the better survives
            cost = np.minimum(cost[: len(cost) // 2], cost[len(cost) // 2 :])
        errors[step] += cost.repeat(1 << count)
        cost = errors[step]
    windows, window = np.empty(len(counts), np.int64), int(cost.argmin())
    for step in range(len(counts) - 1, 0, -1):
        windows[step], kept, stride = window, window >> counts[step], 1 << (WINDOW - counts[step])
        window = kept + stride * int(errors[step - 1, kept::stride].argmin())
    windows[0] = window
    return windows


@cache
def _table() -> Floats:
    """(DIMENSIONS, windows) of near-Gaussian values. Made of integers from a hash, so it is the same everywhere."""
    count = (1 << WINDOW) + DIMENSIONS - 1
    noise = np.frombuffer(hashlib.shake_128(b"sightmark learned code").digest(12 * count), np.uint8)
    values = (noise.reshape(count, 12).sum(axis=1, dtype=np.int32) - 1530.5) / 256  # never zero
    return sliding_window_view(values.astype(np.float32), 1 << WINDOW)
