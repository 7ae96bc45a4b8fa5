"""Inner loops that are written once. numpy runs them over arrays, and a server compiles the same text.

    for pair in each(count):
        error[pair] = x[pair] - mean
        squares += total(error[pair] ** 2)

In numpy the body runs once, with `pair` a slice. Compiled, it runs for each number in turn. So a body holds only
arithmetic, indexing and the functions below, and what one item does must not depend on another.

Loops over `each` may nest. The outer one's items are then lanes: in numpy, the inner one sees arrays with a last axis
of lanes, and each of its numbers is an array with one for each lane. Indices are cast to unsigned where that spares
compiled code the test for negative ones.

Work in which each step needs the last, such as range coding, is a plain loop over `scalars`.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from sightmark.arrays import Array, earlier_alike

P = ParamSpec("P")
R = TypeVar("R")
Lanes: TypeAlias = Any  # a number, or an array of them

KERNELS: dict[Callable[..., Any], Callable[..., Any]] = {}  # for each kernel, what runs it; a compiler replaces these
INNER: list[Callable[..., Any]] = []


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that may be compiled. It calls only numpy, other marked functions and the functions below."""

    @wraps(function)
    def run(*arguments: P.args, **keywords: P.kwargs) -> R:
        result: R = KERNELS[run](*arguments, **keywords)
        return result

    KERNELS[run] = function
    return run


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that is compiled into the kernels that call it. Python itself always runs it as it is."""
    INNER.append(function)
    return function


def each(stop: Lanes) -> Iterable[Any]:
    """The items up to `stop`. Lanes with fewer items than others must be padded with ones that count for nothing."""
    return (slice(stop.max() if isinstance(stop, np.ndarray) else stop),)


def total(values: Lanes) -> Lanes:
    """The sum over the items of the innermost `each`."""
    return values.sum(axis=0)


def append(target: Array, count: int, values: Lanes, wanted: Lanes) -> int:
    """Put the wanted items' values behind the first `count` of `target`, which has one to spare. The new count."""
    kept = values[wanted]
    target[count : count + len(kept)] = kept
    return count + len(kept)


def raise_to(target: Array, where: Lanes, values: Lanes) -> None:
    """Each item raises `target[where]` to its value. Several may share a `where`."""
    np.maximum.at(target, where, values)


def add_to(target: Array, where: Lanes, values: Lanes) -> None:
    """Each item adds its value to `target[where]`. Several may share a `where`."""
    np.add.at(target, where, values)


def take_turns(counts: Array, where: Lanes) -> Lanes:
    """Each item in turn gets `counts[where]`, and adds one to it."""
    turns = counts[where] + earlier_alike(where)
    add_to(counts, where, counts.dtype.type(1))
    return turns


def scalars(array: Array) -> Lanes:
    """The same memory, as Python's own numbers, which a loop takes several times as fast as numpy's."""
    return array.data if array.ndim == 1 else [row.data for row in array]


def at_highest(values: Array, scores: Array) -> Lanes:
    """In each lane, the value of the item with the highest score."""
    return np.take_along_axis(values, scores.argmax(axis=0)[None], axis=0)[0]
