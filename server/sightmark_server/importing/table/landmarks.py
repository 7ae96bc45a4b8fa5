"""`landmarks.csv`: what each landmark is called, and where it is. A bad cell costs only that cell."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path

from sightmark.errors import InputError
from sightmark_server.importing.table.coordinates import Notation, position_from_cell, position_from_cells
from sightmark_server.importing.table.headings import KNOWN, TRANSLATED, Column, column_of, untranslated
from sightmark_server.importing.table.spreadsheet import Row, Sheet, loosely, read_sheet
from sightmark_server.records import LandmarkFields
from sightmark_server.service.landmarks import clean_fields
from sightmark_server.store.catalogue.languages import name_of

MAX_TABLE_BYTES = 50_000_000

# As programs write an empty cell.
_NOTHING = {"-", "\u2013", "\u2014", "n/a", "na", "<na>", "null", "none", "nan", "\\n"}
# What a spreadsheet leaves where a formula failed, in any language: #N/A, #DIV/0!, #¿NOMBRE?, #NV, Err:502, ####.
_ERROR_VALUE = re.compile(
    r"#[¡¿]?[^\W\d_a-z][^\sa-z]*[!?]|#\w/\w|#{3,}|Err:\d{3}|Loading\.\.\.|=[A-Z.]+\(.*\)"
    r"|#(NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ|GETTING_DATA|ERROR|REF|VALUE|NAME)"
)
_STRAY_QUOTE = 'a stray quotation mark: put a cell that has one within quotation marks, and double it ("")'
_KEYS = ("folder", "name")
_PREFILLED = {"folder", "latitude", "longitude", "example_photo"}  # by `sort`
_Columns = dict[int, Column]  # by their order in a row
_Found = dict[str, list[tuple[int, Column]]]  # by their titles, each with its order


@dataclass
class LandmarkTable:
    landmarks: dict[str, LandmarkFields] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_landmark_table(
    path: Path, ids: Collection[str], language: str | None = None, holders: Mapping[str, str] = {}
) -> LandmarkTable:
    """The fields of those of `ids` that the table mentions. InputError if none of it can be used.

    `language` is that of the city's default text. `holders` gives the landmark of each file, by the file's name: a row
    follows its example photo if its folder has been renamed or merged into another.
    """
    try:
        if not path.is_file() or path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"it is not a file of at most {MAX_TABLE_BYTES // 10**6} MB")
        sheet = read_sheet(path.read_bytes(), column_of)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    header, units = _header_of(sheet)
    columns, remarks = _columns_of(header, units, sheet, language)
    table, matcher = LandmarkTable(problems=remarks), _Matcher(ids)

    def landmark_in(row: Row) -> list[str]:
        return matcher.fitting(_key_of(_named(row.cells, columns)))

    def swallows(row: Row, line: Row) -> bool:
        other = landmark_in(line)
        alike = line.width >= len(header.cells) or (line.width > 1 and not line.spaced)
        return bool(other) and other != landmark_in(row) and alike

    # Tables that were pasted together repeat their header.
    rows = [row for row in sheet.rows(swallows) if row.cells not in (header.cells, units)]
    # Some programs end every row with a delimiter, though not the header.
    ended = len(rows) > 1 and all(row.width == header.width + 1 and row.spaced <= header.spaced for row in rows)
    moved: list[tuple[Row, str, LandmarkFields]] = []
    for row in rows:
        problems: list[str] = []
        try:
            cells = _named(_aligned(row, header, columns, header.width + ended), columns)
            example = None if matcher.fitting(_key_of(cells)) else cells.get("example_photo")
            holder = holders.get(example.rpartition("/")[2]) if example else None
            if example and not holder and cells.keys() <= _PREFILLED:  # its folder was deleted
                continue
            landmark = holder or matcher.landmark_of(_key_of(cells))
            fields = _fields_of(_values_among(cells, problems), columns, problems)
            if holder:
                moved.append((row, holder, fields))
            elif table.landmarks.setdefault(landmark, fields) != fields:
                raise InputError(f'"{landmark}" was described differently on an earlier line, which counts')
        except InputError as error:
            problems.append(str(error))
        table.problems += (f"line {row.line}: {problem}" for problem in problems)
    for row, landmark, fields in moved:
        table.landmarks[landmark] = merged = fields | table.landmarks.get(landmark, {})
        if any(text != dict(merged)[key] for key, text in fields.items() if key != "position"):
            table.problems.append(f'line {row.line}: its photo is now in "{landmark}", whose other row counts')
    return table


def _header_of(sheet: Sheet) -> tuple[Row, list[str]]:
    """The header, and the row of units such as °W that may stand under it: it has no folder, name or number."""
    header, *below = islice(sheet.rows(), 2)
    units = below[0].cells if below else []
    keys = (
        cell
        for heading, cell in zip(header.cells, units, strict=False)
        if (column := column_of(heading)) and column.meaning in _KEYS
    )
    return header, [] if any(keys) or re.search(r"\d", "".join(units)) else units


def _columns_of(header: Row, units: list[str], sheet: Sheet, language: str | None) -> tuple[_Columns, list[str]]:
    """The columns, and what the operator should know of them. InputError for a header that cannot be trusted."""
    found: _Found = defaultdict(list)
    unknown = []
    cells = [f"{cell} ({unit})" if cell and unit else cell for cell, unit in zip_longest(header.cells, units)]
    for at, heading in enumerate(cells):
        if column := column_of(heading):
            found[column.title].append((at, column))
        elif heading:
            unknown.append(heading)
    for meaning in TRANSLATED:
        if meaning not in found and (title := _standing_in(meaning, found, cells, language)):
            found[meaning] = [(at, Column(meaning)) for at, _ in found.pop(title)]

    def headings(meaning: str) -> str:
        return " and ".join(cells[at] for at, _ in found[meaning])

    if header.stray_quote:
        raise InputError(f"line {header.line}: {_STRAY_QUOTE}")
    if "folder" not in found and "name" not in found:
        raise InputError('it needs a "folder" or a "name" column, to say which landmark each row is about')
    known = f"{', '.join(KNOWN)}, and translations such as name_ja and description_pt-BR"
    remarks = [f"ignored the columns {', '.join(unknown)}; known are {known}"] if unknown else []
    remarks += _doubts_on_languages(found, cells, language)
    if "doubtful" in found:
        remarks.append(
            f"ignored {headings('doubtful')}, and any latitude and longitude columns: "
            'give degrees under plain headings, such as -1.258 under "longitude"'
        )
        for meaning in "doubtful", "latitude", "longitude":
            found.pop(meaning, None)
    for meaning, alike in found.items():
        if len(alike) > 1:
            raise InputError(f"the columns {headings(meaning)} each give the {meaning}: keep one of them")
    if not (sheet.encoding or "").startswith(("utf", "ascii")):
        remarks.append("read as Western European text; if names look wrong, save it as CSV (UTF-8) and import again")
    return dict(only for (only,) in found.values()), remarks


def _standing_in(meaning: str, found: _Found, headings: list[str], language: str | None) -> str | None:
    """The column that gives the default text in place of a plain one: the city's language, or else `Name (English)`."""
    offered = {
        column.language: at for (at, column), *_ in found.values() if column.meaning == meaning and column.language
    }
    if language:
        tag = next((tag for tag in (language, language.partition("-")[0]) if tag in offered), None)
    else:
        tag = next((tag for tag, at in offered.items() if untranslated(headings[at])), None)
    return tag and f"{meaning}_{tag}"


def _doubts_on_languages(found: _Found, headings: list[str], language: str | None) -> Iterator[str]:
    translated = [(headings[at], column) for (at, column), *_ in found.values() if column.language]
    for heading, column in translated:
        if column.unsure and (name := name_of(column.language or "")):
            yield f'read {heading} as {name}: rename it if it is not, or to "{column.meaning} {name}" if it is'
    if translated and not language:
        yield "give the default text's language with --language, or visitors who read it may get a translation"


def _aligned(row: Row, header: Row, columns: _Columns, width: int) -> list[str]:
    """The cells, if each surely stands under its heading. Even an empty cell too many may hide a shift."""
    cells, headings = row.cells, len(header.cells)
    if row.stray_quote:
        raise InputError(_STRAY_QUOTE)
    last = columns.get(headings - 1)
    if last and last.meaning == "position" and len(cells) == headings + 1 and row.width <= width + 1:
        with suppress(InputError):  # typed without quotation marks
            position_from_cell(pair := ", ".join(cells[-2:]), last.notation)
            return [*cells[:-2], pair]
    if len(cells) > headings or row.width > width:
        raise InputError(
            f"{row.width} cells under {headings} headings: put quotation marks round text that has a comma, "
            "and end the row with its last column"
        )
    return cells


def _named(cells: list[str], columns: _Columns) -> dict[str, str]:
    return {column.title: cells[at] for at, column in columns.items() if at < len(cells) and cells[at]}


def _key_of(cells: dict[str, str]) -> str:
    return cells.get("folder") or cells.get("name", "")


def _values_among(cells: dict[str, str], problems: list[str]) -> dict[str, str]:
    values = {}
    for meaning, cell in cells.items():
        if _ERROR_VALUE.fullmatch(cell[:200]) and meaning != "folder":
            problems.append(f'the {meaning} is "{cell}", which a formula left in place of a value')
        elif cell.lower() not in _NOTHING or (meaning.startswith("name") and cell in ("Na", "Nan")):  # towns
            values[meaning] = cell
    return values


def _fields_of(cells: dict[str, str], columns: _Columns, problems: list[str]) -> LandmarkFields:
    notations = defaultdict(Notation, {column.meaning: column.notation for column in columns.values()})
    wanted: list[LandmarkFields] = []
    if name := cells.get("name"):
        wanted.append({"name": " ".join(name.split())})
    if description := cells.get("description"):
        wanted.append({"description": description})
    for column in columns.values():
        if column.language and (text := cells.get(column.title)):
            wanted.append(
                {"names": {column.language: text}}
                if column.meaning == "name"
                else {"descriptions": {column.language: text}}
            )
    if link := cells.get("link"):
        wanted.append({"link": f"https://{link}" if link.lower().startswith("www.") else link})
    try:
        position = None
        if "latitude" in cells or "longitude" in cells:
            lat, lon = cells.get("latitude", ""), cells.get("longitude", "")
            position = position_from_cells(lat, lon, notations["latitude"], notations["longitude"])
        elif "position" in cells:
            position = position_from_cell(cells["position"], notations["position"])
        if position:
            wanted.append({"position": position})
    except InputError as error:
        problems.append(str(error))
    fields: LandmarkFields = {}
    for one in wanted:
        try:
            cleaned = clean_fields(one)
        except InputError as error:
            problems.append(str(error))
            continue
        for key in "names", "descriptions":
            if key in cleaned:
                cleaned[key] = {**fields.get(key, {}), **cleaned[key]}
        fields |= cleaned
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

    def fitting(self, text: str) -> list[str]:
        if (exact := unicodedata.normalize("NFC", text)) in self._ids:
            return [exact]
        key = loosely(text)
        return self._by_loose.get(key, []) if key and not _ERROR_VALUE.fullmatch(text[:200]) else []

    def landmark_of(self, text: str) -> str:
        if not text:
            raise InputError("the row names no folder")
        key, fitting = loosely(text), self.fitting(text)
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(f'"{text}" could be any of the folders {", ".join(fitting)}')
        self._misses += 1
        close = difflib.get_close_matches(key[:200], self._by_loose, 1) if self._misses <= self._SUGGESTIONS else []
        hint = f'; is it "{self._by_loose[close[0]][0]}"?' if close else ""
        raise InputError(f'no folder with photos is called "{text}"{hint}')
