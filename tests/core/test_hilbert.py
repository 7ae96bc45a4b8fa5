import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sightmark.errors import InputError
from sightmark.signature.hilbert import path, scan

sides = st.integers(1, 150)


def hilbert_place(side, x, y):
    """The textbook's bitwise rule, for a square whose side is a power of two."""
    place, half = 0, side // 2
    while half:
        right, lower = x & half > 0, y & half > 0
        place += half * half * ((3 * right) ^ lower)
        if not lower:
            x, y = (side - 1 - y, side - 1 - x) if right else (y, x)
        half //= 2
    return place


@pytest.mark.parametrize("side", [1, 2, 4, 16, 32])
def test_a_square_gets_hilberts_own_curve(side):
    assert scan(side, side).tolist() == [[hilbert_place(side, x, y) for x in range(side)] for y in range(side)]


@settings(derandomize=True, deadline=None)
@given(sides, sides)
@example(640, 427)
def test_the_scan_visits_every_cell_once_and_path_undoes_it(width, height):
    columns, rows = path(width, height).T
    assert scan(width, height).shape == (height, width)
    assert np.array_equal(scan(width, height)[rows, columns], np.arange(width * height))


@settings(derandomize=True, deadline=None)
@given(sides, sides)
@example(640, 427)
def test_the_scan_steps_from_neighbour_to_neighbour(width, height):
    steps = np.abs(np.diff(path(width, height), axis=0))
    parity_forces_a_diagonal = max(width, height) % 2 == 1 and min(width, height) % 2 == 0
    assert (steps.max(axis=1) == 1).all()
    assert (steps.sum(axis=1) == 2).sum() <= parity_forces_a_diagonal


@pytest.mark.parametrize("size", [(640, 480), (427, 640), (639, 101)])
def test_a_stretch_of_the_scan_is_compact(size):
    cells = path(*size)
    stretches = cells[: len(cells) // 500 * 500].reshape(-1, 500, 2)
    assert np.ptp(stretches, axis=1).max() < 3 * 500**0.5


def test_the_cached_arrays_cannot_be_changed():
    for array in (scan(4, 3), path(4, 3)):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1


def test_an_empty_rectangle_is_refused():
    with pytest.raises(InputError, match="0 x 5"):
        scan(0, 5)
