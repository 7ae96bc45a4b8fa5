"""A range coder on integer tables, so that every machine reads what any other wrote.

A table is cumulative: symbol `s` owns `table[s]` up to `table[s + 1]`, out of `table[-1]`, which is at most 2**24.
A stream ends on a bit, not a byte, and reads the same whatever follows it. So other fields can be packed
right behind it, and no length is stored.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias

from sightmark.errors import FormatError

Table: TypeAlias = Sequence[int]

_WINDOW_BYTES = 6
_WINDOW_BITS = 8 * _WINDOW_BYTES
_NARROWEST = 1 << (_WINDOW_BITS - 8)


def weighted(weights: Iterable[int]) -> Table:
    """The table of symbols with these weights. A symbol of weight 0 cannot be written."""
    return tuple(accumulate(weights, initial=0))


def uniform(symbols: int) -> Table:
    """The table of equally likely symbols."""
    return range(symbols + 1)


class Encoder:
    def __init__(self) -> None:
        self._low = 0  # the whole stream so far, so that carries look after themselves
        self._width = 1 << _WINDOW_BITS
        self._shifts = 0

    def write(self, table: Table, symbol: int) -> None:
        start = table[symbol]
        unit = self._width // table[-1]
        self._low += unit * start
        width = unit * (table[symbol + 1] - start)
        while width < _NARROWEST:
            if not width:
                raise ValueError(f"symbol {symbol} has no weight in its table")
            width <<= 8
            self._low <<= 8
            self._shifts += 1
        self._width = width

    def finish(self) -> tuple[int, int]:
        """The stream as one number, and its length in bits."""
        spare = _spare_bits(self._width)
        return -(-self._low >> spare), _WINDOW_BITS + 8 * self._shifts - spare


class Decoder:
    def __init__(self, data: bytes) -> None:
        self._data = data + bytes(_WINDOW_BYTES)  # the window looks ahead of the stream's end
        self._offset = int.from_bytes(self._data[:_WINDOW_BYTES])  # from the low end of the range
        self._width = 1 << _WINDOW_BITS
        self._next = _WINDOW_BYTES

    def read(self, table: Table) -> int:
        offset = self._offset
        unit = self._width // table[-1]
        symbol = bisect_right(table, offset // unit) - 1
        start = table[symbol]
        try:
            width = unit * (table[symbol + 1] - start)
            offset -= unit * start
            while width < _NARROWEST:
                width <<= 8
                offset = offset << 8 | self._data[self._next]
                self._next += 1
        except IndexError:  # past the table's end, or the data's
            raise FormatError("The coded data is cut short or damaged.") from None
        self._offset, self._width = offset, width
        return symbol

    def finish(self) -> int:
        """The length in bits of a stream that ends after the symbols read so far."""
        return 8 * self._next - _spare_bits(self._width)


def _spare_bits(width: int) -> int:
    """How many low bits of the window can be left open: an aligned block of that size fits in any such range."""
    return width.bit_length() - 2
