"""A Hilbert scan of any rectangle.

On a square whose side is a power of two this is Hilbert's curve. Other rectangles are cut the same way, into
parts of even size where possible (the generalisation due to J. Cerveny). Each cell is next to the one before
it, save for one diagonal move where the long side is odd and the short side even. docs/signature.md gives the
rule, which is part of the signature format.
"""

from functools import lru_cache

import numpy as np

from sightmark.arrays import Ints
from sightmark.errors import InputError


@lru_cache(maxsize=32)
def scan(width: int, height: int) -> Ints:
    """Each cell's step on the curve, as a read-only (height, width) array. The curve starts at the top left."""
    if width < 1 or height < 1:
        raise InputError(f"A rectangle of {width} x {height} has no cells to scan.")
    steps = _walk(width, height, {}) if width >= height else _walk(height, width, {}).T
    steps = np.ascontiguousarray(steps)
    steps.setflags(write=False)
    return steps


@lru_cache(maxsize=256)
def path(width: int, height: int) -> Ints:
    """The inverse of `scan`: the column and row at each step, as a read-only (width * height, 2) array."""
    rows, columns = np.divmod(np.argsort(scan(width, height), axis=None), width)
    cells = np.column_stack([columns, rows])
    cells.setflags(write=False)
    return cells


def _walk(along: int, across: int, known: dict[tuple[int, int], Ints]) -> Ints:
    """Each cell's step, (across, along), on a curve that enters at the top left and heads for the top right.

    The parts come in only a few shapes at each depth, so each shape is walked once and kept in `known`.
    """
    if (along, across) in known:
        return known[along, across]
    steps = np.empty((across, along), np.int32)
    if along == 1 or across == 1:
        steps[:] = np.arange(steps.size).reshape(steps.shape)
    elif 2 * along > 3 * across:  # long and thin: two parts, side by side
        left = _even_half(along)
        steps[:, :left] = _walk(left, across, known)
        steps[:, left:] = _walk(along - left, across, known) + left * across
    else:  # down the top left, along the bottom, up the top right
        left, top = along // 2, _even_half(across)
        right = along - left
        steps[:top, :left] = _walk(top, left, known).T
        steps[top:] = _walk(along, across - top, known) + top * left
        steps[:top, left:] = _walk(top, right, known).T[::-1, ::-1] + (steps.size - top * right)
    known[along, across] = steps
    return steps


def _even_half(length: int) -> int:
    """About half of `length`. A part of even length can be left at the corner next to where it was entered."""
    half = length // 2
    return half + half % 2 if length > 2 else half
