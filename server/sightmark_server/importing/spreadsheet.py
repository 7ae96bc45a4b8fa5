"""Rows from a CSV file as spreadsheets really save it: any usual delimiter, titles above the header, empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from sightmark.errors import InputError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without empty ones at the end


@dataclass(frozen=True)
class Sheet:
    encoding: str | None
    header: Row
    columns: list[str | None]  # what each of the header's cells means
    rows: list[Row]


def read_sheet(data: bytes, meanings: Mapping[str, str]) -> Sheet:
    """The header is the line with the most of `meanings`, whose keys are headings as `loosely` spells them."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError("it is not text: save it as CSV (UTF-8)")
    lines = io.StringIO(text, newline=None).readlines()

    def columns_of(cells: list[str]) -> list[str | None]:
        return [meanings.get(loosely(re.sub(r"\(.*\)", "", cell[:100]))) for cell in cells]

    def recognised(choice: tuple[int, str]) -> int:
        cells = next(csv.reader([lines[choice[0]][:2000]], delimiter=choice[1], skipinitialspace=True), [])
        return len(set(columns_of(cells)) - {None})

    choices = [(at, delimiter) for at in range(min(len(lines), _HEADER_WITHIN)) for delimiter in _DELIMITERS]
    if not choices or not recognised(best := max(choices, key=recognised)):
        raise InputError("it has no header: start it with a line such as folder,name,description,link,position")
    header, *rows = _rows(lines, *best)
    return Sheet(decoded.original_encoding, header, columns_of(header.cells), rows)


def loosely(text: str) -> str:
    """A spelling that ignores case, spaces and punctuation, and the leading zeros that spreadsheets drop."""
    letters = (c for c in unicodedata.normalize("NFKC", text).casefold() if unicodedata.category(c)[0] in "LMN")
    return "".join(letters).lstrip("0")


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Row]:
    # An empty line after the last shows whether a quoted cell is still open there.
    reader = csv.reader(islice([*lines, "\n"], start, None), delimiter=delimiter, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            if cells and start + reader.line_num > len(lines):
                raise InputError(f"line {line} opens a quotation mark that is never closed")
            trimmed = [cell.strip() for cell in cells]
            while trimmed and not trimmed[-1]:
                trimmed.pop()
            if trimmed:
                yield Row(line, trimmed)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} cannot be read: {error}") from None
