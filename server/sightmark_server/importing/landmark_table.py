"""`landmarks.csv`: what each landmark is called, and where it is. A bad cell costs only that cell."""

import difflib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from sightmark.errors import InputError
from sightmark_server.importing.coordinates import position_from_cell, position_from_cells
from sightmark_server.importing.spreadsheet import Row, Sheet, loosely, read_sheet
from sightmark_server.service.landmarks import clean_fields
from sightmark_server.service.records import LandmarkFields

MAX_TABLE_BYTES = 50_000_000

HEADINGS = {
    "folder": ("folder", "folder name", "directory", "id", "landmark", "landmark id"),
    "name": ("name", "title", "landmark name", "display name"),
    "description": ("description",),
    "link": ("link", "url", "website"),
    "position": ("position", "coordinates", "gps", "location", "lat lon", "lat long", "lat lng"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long", "lng"),
}
_MEANINGS = {loosely(heading): meaning for meaning, headings in HEADINGS.items() for heading in headings}
_NOTHING = {"", "-", "n/a", "#n/a", "na", "null", "none", "nan"}  # in a cell for a link or a position


@dataclass
class LandmarkTable:
    landmarks: dict[str, LandmarkFields] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_landmark_table(path: Path, ids: Collection[str]) -> LandmarkTable:
    """The fields of those of `ids` that the table mentions. InputError if none of it can be used."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"it is not a file of at most {MAX_TABLE_BYTES // 10**6} MB")
        sheet = read_sheet(path.read_bytes(), _MEANINGS)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    table = LandmarkTable(problems=_remarks_on(sheet))
    matcher = _Matcher(ids)
    for row in sheet.rows:
        if row.cells != sheet.header.cells:  # tables pasted together repeat their header
            problems: list[str] = []
            try:
                cells = _cells_of(row, sheet)
                landmark = matcher.landmark_of(cells.get("folder") or cells.get("name", ""))
                fields = _fields_of(cells, problems)
                if table.landmarks.setdefault(landmark, fields) != fields:
                    raise InputError(f'"{landmark}" was described differently on an earlier line, which counts')
            except InputError as error:
                problems.append(str(error))
            table.problems += (f"line {row.line}: {problem}" for problem in problems)
    return table


def _remarks_on(sheet: Sheet) -> list[str]:
    """What the operator should know of the table as a whole. InputError for a header that cannot be trusted."""
    counts = Counter(filter(None, sheet.columns))
    if not counts["folder"] and not counts["name"]:
        raise InputError('it needs a "folder" or a "name" column, to say which landmark each row is about')
    for meaning, count in counts.items():
        if count > 1:
            twins = (cell for cell, column in zip(sheet.header.cells, sheet.columns, strict=True) if column == meaning)
            raise InputError(f"the columns {' and '.join(twins)} each give the {meaning}: keep one of them")
    remarks = []
    if unknown := [cell for cell, column in zip(sheet.header.cells, sheet.columns, strict=True) if cell and not column]:
        remarks.append(f"ignored the columns {', '.join(unknown)}; known are {', '.join(HEADINGS)}")
    if not (sheet.encoding or "").startswith(("utf", "ascii")):
        remarks.append("read as Western European text; if names look wrong, save it as CSV (UTF-8) and import again")
    return remarks


def _cells_of(row: Row, sheet: Sheet) -> dict[str, str]:
    cells, width = row.cells, len(sheet.columns)
    if len(cells) == width + 1 and sheet.columns[-1] == "position":  # typed without quotation marks
        cells = [*cells[:-2], ",".join(cells[-2:])]
    if len(cells) > width:
        raise InputError(f"{len(cells)} cells under {width} headings: put quotation marks round text that has a comma")
    named = {column: cell for column, cell in zip(sheet.columns, cells, strict=False) if column and cell}
    prose = ("folder", "name", "description")
    return {column: cell for column, cell in named.items() if column in prose or cell.lower() not in _NOTHING}


def _fields_of(cells: dict[str, str], problems: list[str]) -> LandmarkFields:
    wanted: list[LandmarkFields] = []
    if name := cells.get("name"):
        wanted.append({"name": " ".join(name.split())})
    if description := cells.get("description"):
        wanted.append({"description": description})
    if link := cells.get("link"):
        wanted.append({"link": f"https://{link}" if link.lower().startswith("www.") else link})
    try:
        position = None
        if "latitude" in cells or "longitude" in cells:
            position = position_from_cells(cells.get("latitude", ""), cells.get("longitude", ""))
        elif "position" in cells:
            position = position_from_cell(cells["position"])
        if position:
            wanted.append({"position": position})
    except InputError as error:
        problems.append(str(error))
    fields: LandmarkFields = {}
    for one in wanted:
        try:
            fields |= clean_fields(one)
        except InputError as error:
            problems.append(str(error))
    return fields


class _Matcher:
    """Finds the landmark that a row means: "All Souls" is the folder `all_souls`, unless two folders fit."""

    _SUGGESTIONS = 20  # each costs a pass over all ids

    def __init__(self, ids: Collection[str]) -> None:
        self._ids = set(ids)
        self._misses = 0
        self._by_loose: dict[str, list[str]] = defaultdict(list)
        for landmark in sorted(self._ids):
            self._by_loose[loosely(landmark)].append(landmark)

    def landmark_of(self, text: str) -> str:
        if not text:
            raise InputError("the row names no folder")
        if (exact := unicodedata.normalize("NFC", text)) in self._ids:
            return exact
        key = loosely(text)
        fitting = self._by_loose.get(key, []) if key else []
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(f'"{text}" could be any of the folders {", ".join(fitting)}')
        self._misses += 1
        close = difflib.get_close_matches(key[:200], self._by_loose, 1) if self._misses <= self._SUGGESTIONS else []
        hint = f'; is it "{self._by_loose[close[0]][0]}"?' if close else ""
        raise InputError(f'no folder with photos is called "{text}"{hint}')
