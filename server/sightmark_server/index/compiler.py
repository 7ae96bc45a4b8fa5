"""Compiles the kernels with numba; see `sightmark.kernels`."""

import hashlib
import inspect
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import overload

import sightmark
from sightmark import kernels
from sightmark.features.model import DIMENSIONS
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import Photo
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import IndexedPhoto, describe_reference
from sightmark.search.index.links import Links
from sightmark.search.index.segment import Segment
from sightmark.search.search import search
from sightmark.signature.coding import decode
from sightmark.signature.learned_code import MIN_CODE_BYTES, encode_code
from sightmark.signature.word_list import WordList
from sightmark.signing import sign
from sightmark_server.index import blocks

_OPTIONS: Any = {"fastmath": True, "error_model": "numpy", "forceinline": True}


def _append(target: Any, count: Any, value: Any, wanted: Any) -> Any:
    target[np.uint64(count)] = value  # whether wanted or not: a branch here would be mispredicted
    return count + wanted


def _raise_to(target: Any, where: Any, value: Any) -> None:
    target[where] = max(target[where], value)


def _add_to(target: Any, where: Any, value: Any) -> None:
    target[where] += value


def _take_turns(counts: Any, where: Any) -> Any:
    turn = counts[where]
    counts[where] = turn + 1
    return turn


_FOR_ONE_ITEM: dict[Callable[..., Any], Callable[..., Any]] = {
    kernels.each: lambda stop: range(np.uint64(stop)),  # unsigned, or each index would be tested for wrapping round
    kernels.total: lambda value: value,
    kernels.append: _append,
    kernels.raise_to: _raise_to,
    kernels.add_to: _add_to,
    kernels.take_turns: _take_turns,
    kernels.scalars: lambda array: array,
    bisect_right: lambda table, value: np.searchsorted(table, value, side="right"),
    kernels.at_highest: lambda values, scores: values[scores.argmax()],
}


@cache
def compile_kernels() -> None:
    """From now on, each kernel is compiled at its first call, or loaded from disk, and runs free of the GIL."""
    for called, function in (_FOR_ONE_ITEM | kernels.KERNELS | {each: each for each in kernels.INNER}).items():
        overload(called, jit_options=_OPTIONS, strict=False)(_always(function))
    stamp = _stamp()
    for called, function in kernels.KERNELS.items():
        # numba would notice an edit of a kernel's own file alone. It names its cache files after the function.
        function.__qualname__ += f"_{stamp}"
        kernels.KERNELS[called] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)


@cache
def warm_up() -> None:
    """Search a city of noise, so that the kernels are compiled or loaded before anyone waits for them."""
    compile_kernels()
    vocabulary = default_vocabulary()
    photo = Photo(np.random.default_rng(0).integers(0, 256, (16, 64, 3), np.uint8), None, (64, 16))
    entry, ids = describe_reference(photo, vocabulary), np.array([1, 2])
    ones = np.ones(2, np.float32)
    links = replace(Links.empty(), sources=ids, targets=ids[::-1], strengths=ones, rates=ones, copies=ids < 0)
    segment = Segment.of([IndexedPhoto(1, 1, entry), IndexedPhoto(2, 1, entry)], vocabulary)
    index = CityIndex(vocabulary, [(segment, ())], links=links)
    blocks.marked_blocks(np.ones(1, bool), ids, ids, 0, 1)
    segment.votes(ids, ones, index.scheme.values, among=ids - 1)
    encode_code(np.ones(DIMENSIONS, np.float32), MIN_CODE_BYTES)
    search(index, decode(sign(photo, vocabulary, WordList.neutral(vocabulary))))


def _always(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: function


def _stamp() -> str:
    """A hash of all the source that may end up in a kernel."""
    own = (Path(inspect.getfile(function)) for function in kernels.KERNELS.values())
    sources = sorted({Path(__file__), *own, *Path(inspect.getfile(sightmark)).parent.rglob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
