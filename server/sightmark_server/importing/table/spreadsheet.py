"""Rows from a CSV file as spreadsheets really save it: any usual delimiter, titles above the header, empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from sightmark.errors import InputError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_MOST_LINES = 1000  # of one row


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without empty ones at the end
    width: int  # with those
    spaced: bool  # whether a space follows a delimiter, as it does a comma in prose
    stray_quote: bool = False


@dataclass(frozen=True)
class Sheet:
    encoding: str | None
    lines: list[str]
    start: int  # of the header
    delimiter: str

    def rows(self, swallows: Callable[[Row, Row], bool] = lambda *_: False) -> Iterator[Row]:
        """The header and all below it. `swallows` tells whether a further line of a row is really a row of its own."""
        at = self.start
        while at < len(self.lines):
            row, end = self._row(at, len(self.lines))
            if end > len(self.lines):
                raise InputError(f"line {row.line} opens a quotation mark that is never closed")
            if row.stray_quote or any(swallows(row, self._row(line, line + 1)[0]) for line in range(at + 1, end)):
                row, end = row._replace(stray_quote=True), at + 1
            if row.cells:
                yield row
            at = end

    def _row(self, at: int, stop: int) -> tuple[Row, int]:
        """The row that starts `at` a line, and where it ends: after `stop`, if a quoted cell is still open there."""
        lines = (self.lines[line] if line < stop else "\n" for line in range(at, min(stop + 1, at + _MOST_LINES)))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise InputError(f"line {at + 1} cannot be read: {error}") from None
        width, end = len(cells), at + reader.line_num
        while cells and not cells[-1]:
            cells.pop()
        # Without its well-quoted cells, a row has no cell that starts with a quotation mark.
        edge = f"[{self.delimiter}\n]"
        bare = re.sub(rf'(?<={edge}) *+"(?:[^"]|"")*+" *+(?={edge})', "", "".join(["\n", *self.lines[at:end], "\n"]))
        return Row(at + 1, cells, width, f"{self.delimiter} " in bare, bool(re.search(f'{edge} *"', bare))), end


def read_sheet(data: bytes, meaning_of: Callable[[str], object]) -> Sheet:
    """The header is the line whose cells have the most meanings."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError("it is not text: save it as CSV (UTF-8)")
    lines = io.StringIO(text, newline=None).readlines()

    def recognised(choice: tuple[int, str]) -> int:
        cells = next(csv.reader([lines[choice[0]][:2000]], delimiter=choice[1], skipinitialspace=True), [])
        return len(set(map(meaning_of, cells)) - {None})

    choices = [(at, delimiter) for at in range(min(len(lines), _HEADER_WITHIN)) for delimiter in _DELIMITERS]
    if not choices or not recognised(best := max(choices, key=recognised)):
        raise InputError("it has no header: start it with a line such as folder,name,description,link,position")
    return Sheet(decoded.original_encoding, lines, *best)


def loosely(text: str) -> str:
    """A spelling that ignores case, spaces, punctuation and the leading zeros that spreadsheets drop.

    Numbers stay apart and keep their sign: 1.1 is not 11, nor is -1 the same as 1.
    """
    spaced = "".join(f" {c} " if unicodedata.category(c) == "No" else c for c in text)  # such as a raised 2
    plain = unicodedata.normalize("NFKC", spaced).casefold().strip()
    words = "".join(c if c == "+" or unicodedata.category(c)[0] in "LMN" else " " for c in plain).strip()
    joined = re.sub(r"(?<=\d) +(?=\d)", ".", words).replace(" ", "")
    return "-" * bool(re.match(r"-\d", plain)) + re.sub(r"^0+(?=\d)", "", joined)
