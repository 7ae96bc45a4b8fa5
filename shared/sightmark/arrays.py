"""Names for the array types that the algorithms pass around, and numbers as bytes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]


def nearest_byte(table: Floats, values: Floats) -> Array:
    """The byte that stands for the nearest value, in a rising table of what each byte stands for."""
    return np.searchsorted((table[1:] + table[:-1]) / 2, values).astype(np.uint8)


def earlier_alike(values: Ints) -> Ints:
    """For each, how many before it are the same. None is negative."""
    order, counts, places = stable_order(values), np.empty(len(values), np.int64), np.arange(len(values))
    rising = values[order]
    counts[order[:1]] = 0
    counts[order[1:]] = places[1:] - np.maximum.accumulate(places[1:] * (rising[1:] != rising[:-1]))
    return counts


def stable_order(values: Ints) -> Ints:
    """Of numbers that are not negative. Those that fit in 16 bits get a radix sort, which is several times as fast."""
    return np.argsort(values.astype(np.min_scalar_type(values.max(initial=0))), kind="stable")


def among(values: Ints, rising: Ints) -> Bools:
    """As `np.isin`, in a time that hardly depends on how many are `rising`."""
    held: Bools = np.searchsorted(rising, values, "right") > np.searchsorted(rising, values)
    return held


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """All numbers in these ranges, and first, which range each is in."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts + counts - np.cumsum(counts))[which]
