"""A range coder on integer tables, so that every machine reads what any other wrote.

A table is cumulative: symbol `s` owns `table[s]` up to `table[s + 1]`, out of `table[-1]`, which is at most 2**24.
A stream ends on a bit, not a byte, and reads the same whatever follows it. So other fields can be packed
right behind it, and no length is stored.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from sightmark.arrays import Ints
from sightmark.errors import FormatError
from sightmark.kernels import inner, kernel, scalars

Table: TypeAlias = Sequence[int]
State: TypeAlias = tuple[int, int, int]  # a decoder's offset from the range's low end, its width, and the bytes taken

_WINDOW_BYTES = 6
_WINDOW_BITS = 8 * _WINDOW_BYTES
_NARROWEST = 1 << (_WINDOW_BITS - 8)
_MOST_BYTES = 4  # by which one symbol moves the window
_DAMAGED = "The coded data is cut short or damaged."


def weighted(weights: Iterable[int]) -> Table:
    """The table of symbols with these weights. A symbol of weight 0 cannot be written."""
    return tuple(accumulate(weights, initial=0))


def uniform(symbols: int) -> Table:
    """The table of equally likely symbols."""
    return range(symbols + 1)


class Encoder:
    def __init__(self) -> None:
        self._intervals: list[Ints | Sequence[tuple[int, int, int]]] = [np.empty((0, 3), np.int64)]

    def write(self, table: Table, symbol: int) -> None:
        self._intervals.append([(table[symbol], table[symbol + 1], table[-1])])

    def write_all(self, intervals: Ints) -> None:
        """(n, 3): each symbol's start, its end and its table's total."""
        self._intervals.append(intervals)

    def finish(self) -> tuple[int, int]:
        """The stream as one number, and its length in bits."""
        intervals = np.concatenate(self._intervals, dtype=np.int64).T.copy()
        if (intervals[1] <= intervals[0]).any():
            raise ValueError("a symbol has no weight in its table")
        windows, width = _narrow(intervals)
        columns = windows.astype("<i8").view(np.uint8).reshape(-1, 8).T[:_WINDOW_BYTES]
        low = sum(int.from_bytes(column.tobytes()) << 8 * byte for byte, column in enumerate(columns))  # with carries
        spare = _spare_bits(width)
        return -(-low >> spare), _WINDOW_BITS + 8 * (len(windows) - 1) - spare


class Decoder:
    def __init__(self, data: bytes) -> None:
        self.data = data + bytes(_WINDOW_BYTES)  # the window looks ahead of the stream's end
        self.state: State = int.from_bytes(self.data[:_WINDOW_BYTES]), 1 << _WINDOW_BITS, _WINDOW_BYTES

    def read(self, table: Table) -> int:
        symbol, self.state = read_symbol(self.data, self.state, table)
        return symbol

    def finish(self) -> int:
        """The length in bits of a stream that ends after the symbols read so far."""
        _, width, taken = self.state
        return 8 * taken - _spare_bits(width)


def intervals_of(tables: Ints, rows: Ints, symbols: Ints) -> Ints:
    """For `Encoder.write_all`, where each symbol's table is a row of `tables`."""
    return np.column_stack([tables[rows, symbols], tables[rows, symbols + 1], tables[rows, -1]])


@inner
def read_symbol(data: bytes, state: State, table: Table) -> tuple[int, State]:
    """Compiled code tests no index, so this tests each of its own."""
    offset, width, taken = state
    unit = width // table[-1]
    symbol = bisect_right(table, offset // unit) - 1
    if symbol + 1 >= len(table):
        raise FormatError(_DAMAGED)
    offset, width = offset - unit * table[symbol], unit * (table[symbol + 1] - table[symbol])
    while width < _NARROWEST:
        if taken >= len(data):
            raise FormatError(_DAMAGED)
        offset, width, taken = offset << 8 | data[taken], width << 8, taken + 1
    return symbol, (offset, width, taken)


@kernel
def _narrow(intervals: Ints) -> tuple[Ints, int]:
    """For each byte that the window moves to, what is added to the range's low end there. And the last width."""
    windows = np.zeros(_MOST_BYTES * intervals.shape[1] + 1, np.int64)
    added, columns, width, shifts = scalars(windows), scalars(intervals), 1 << _WINDOW_BITS, 0
    for start, end, total in zip(columns[0], columns[1], columns[2]):  # noqa: B905
        unit = width // total
        added[shifts] += unit * start
        width = unit * (end - start)
        while width < _NARROWEST:
            width, shifts = width << 8, shifts + 1
    return windows[: shifts + 1], width


def _spare_bits(width: int) -> int:
    """How many low bits of the window can be left open: an aligned block of that size fits in any such range."""
    return width.bit_length() - 2
