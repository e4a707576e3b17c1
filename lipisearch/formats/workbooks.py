"""Rows of cells from xlsx workbooks, as a spreadsheet program shows them.

openpyxl reads the values. It does not report hidden rows and columns, merged cells or formulas
without a result when it streams a sheet, so a first pass over the sheet's XML finds those.
"""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from lipisearch.errors import LipisearchError
from lipisearch.formats.delimited import Row, trimmed
from lipisearch.formats.tables import UNSAVED, column_key, report_left_out
from lipisearch.formats.textfile import StrPath, name_of, opened
from lipisearch.formats.wording import listed
from lipisearch.limits import MAX_WORKBOOK

SUFFIXES = (".xlsx", ".xlsm")

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14
_STRICT = b"http://purl.oclc.org/ooxml/"
_TRANSITIONAL = {
    b"spreadsheetml/main": b"spreadsheetml/2006/main",
    b"officeDocument/relationships": b"officeDocument/2006/relationships",
}
"""The namespaces of Strict Open XML, and those of the usual form, which is all openpyxl knows."""
_RECALCULATE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
"""Excel writes a control character, or an underscore that could start such an escape, this way."""
_LINE_BREAK = re.compile(r"\r\n?|[\v\f]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def sheets(
    path: StrPath, wanted: Iterable[str] = (), keep_hidden_rows: bool = False
) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each visible sheet. Whatever is hidden is left out and named.

    A formula gives its saved value, or `UNSAVED`. A hidden column keeps its position, and is empty,
    unless it is headed by one of the `wanted` names. With `keep_hidden_rows`, such rows are read
    like the others.
    """
    name, keys = name_of(path), set(map(column_key, wanted))
    with opened(path) as file:
        packed = file.read(MAX_WORKBOOK + 1)
    book, is_calculated = _load(packed, name)
    for sheet in book.worksheets:
        origin = f"{name}[{sheet.title}]"
        if sheet.sheet_state == "visible":
            yield origin, _rows(sheet, origin, is_calculated, keys, keep_hidden_rows)
        else:
            report_left_out(origin, "this hidden sheet")


def _load(packed: bytes, name: str) -> tuple[Any, bool]:
    """The workbook, and whether the program that saved it worked out its formulas."""
    from openpyxl.reader.excel import ExcelReader  # slow to import

    problem = "not an xlsx workbook, or it has a password"
    try:
        if len(packed) > MAX_WORKBOOK or _unpacked_size(packed) > MAX_WORKBOOK:
            raise LipisearchError(f"{name}: over {MAX_WORKBOOK >> 20} MB unpacked; save it as CSV")
        archive = zipfile.ZipFile(io.BytesIO(packed))
        if any(_STRICT in archive.read(x) for x in archive.namelist() if x.endswith(".rels")):
            problem = "this Strict Open XML workbook cannot be read; save it as an Excel Workbook"
            packed = _transitional(archive)
        reader = ExcelReader(io.BytesIO(packed), read_only=True, data_only=True, keep_links=False)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            reader.read()
        settings = reader.archive.read(reader.parser.workbook_part_name)
    except LipisearchError:
        raise
    except Exception as error:  # openpyxl lets those of zipfile, XML and its own parsing through
        raise LipisearchError(f"{name}: {problem}") from error
    for sheet in reader.parser.sheets:
        if sheet.id and sheet.name not in reader.wb.sheetnames:
            raise LipisearchError(f"{name}[{sheet.name}]: the workbook has lost this sheet's cells")
    return reader.wb, not _RECALCULATE.search(settings)


def _unpacked_size(packed: bytes) -> int:
    """The size that the archive declares. zipfile never unpacks more than that."""
    return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(packed)).infolist())


def _transitional(source: zipfile.ZipFile) -> bytes:
    """A Strict Open XML workbook under the usual namespaces. Its cells are the same in both."""
    with zipfile.ZipFile(target := io.BytesIO(), "w") as archive:
        for part in source.namelist():
            content = source.read(part)
            for strict, usual in _TRANSITIONAL.items():
                content = content.replace(
                    _STRICT + strict, b"http://schemas.openxmlformats.org/" + usual
                )
            archive.writestr(part, content)
    return target.getvalue()


class _Structure:
    """What a sheet says about its cells besides their values. Rows count from 1, columns from 0."""

    def __init__(self, xml: IO[bytes], is_calculated: bool) -> None:
        from openpyxl.utils import range_boundaries

        self.hidden_rows, self.hidden_columns = set[int](), set[int]()
        self.unsaved = defaultdict[int, list[int]](list)
        """For each row, the columns of formulas without a result."""
        self.merged = defaultdict[int, dict[int, int]](dict)
        """`merged[row][column]` is the last row of the merged range that starts at that cell."""
        self._is_calculated, self._row = is_calculated, 0
        for _, element in iterparse(xml):
            tag = element.tag.removeprefix(_MAIN)
            if tag == "row":
                self._read_row(element)
            elif tag == "col" and _is_hidden(element, "width"):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                self.hidden_columns.update(range(max(first - 1, 0), min(last, _LAST_COLUMN)))
            elif tag == "mergeCell":
                left, top, _, bottom = range_boundaries(element.attrib["ref"])
                if top and left and bottom > top:
                    self.merged[top][left - 1] = bottom

    def _read_row(self, row: Element) -> None:
        from openpyxl.utils.cell import coordinate_to_tuple

        number = int(float(row.get("r", self._row + 1)))
        if not self._row < number <= _LAST_ROW:  # openpyxl would skip it
            raise ValueError(f"row {number} is out of order")
        self._row, column = number, -1
        if len(row) and _is_hidden(row, "ht"):
            self.hidden_rows.add(number)
        for cell in row:
            reference = cell.get("r")
            column = coordinate_to_tuple(reference)[1] - 1 if reference else column + 1
            if cell.find(f"{_MAIN}f") is not None and not self._has_result(cell):
                self.unsaved[number].append(column)
        row.clear()

    def _has_result(self, cell: Element) -> bool:
        """A library that cannot calculate writes no result, or 0 and a request to recalculate."""
        value = cell.findtext(f"{_MAIN}v")
        if value == "0":
            return self._is_calculated
        return bool(value) or (value, cell.get("t")) in (("", "str"), (None, "inlineStr"))


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or float(element.get(size) or 1) == 0


def _rows(
    sheet: Any, name: str, is_calculated: bool, wanted: set[str], keep_hidden_rows: bool
) -> Iterator[Row]:
    try:
        with sheet._get_source() as xml:
            structure = _Structure(xml, is_calculated)
        if keep_hidden_rows:
            structure.hidden_rows.clear()
        yield from _visible(_filled_rows(sheet, structure), structure, name, wanted)
    except Exception as error:
        raise LipisearchError(f"{name}: the sheet is damaged") from error


def _filled_rows(sheet: Any, structure: _Structure) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything. A cell that is merged over several is in each of them."""
    sheet.reset_dimensions()  # some programs declare the wrong ones
    merged: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_shown(cell) for cell in row]
        for column in structure.unsaved.get(number, ()):
            cells[column] = UNSAVED
        if not any(cells):
            continue
        merged = {column: span for column, span in merged.items() if span[0] >= number}
        for column, (_, value) in merged.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = value
        for column, last in structure.merged.get(number, {}).items():
            merged[column] = last, "".join(cells[column : column + 1])
        yield number, cells


def _visible(
    rows: Iterator[tuple[int, list[str]]], structure: _Structure, name: str, wanted: set[str]
) -> Iterator[Row]:
    from openpyxl.utils import get_column_letter

    if numbers := sorted(structure.hidden_rows):
        report_left_out(name, f"hidden rows: {listed(list(map(str, numbers)))}")
    named = set[int]()
    for number, cells in rows:
        if number in structure.hidden_rows:
            continue
        for column, cell in enumerate(cells):
            if column in structure.hidden_columns and column_key(cell) in wanted:
                structure.hidden_columns.remove(column)
            elif cell and column in structure.hidden_columns:
                if column not in named:
                    named.add(column)
                    letter = get_column_letter(column + 1)
                    report_left_out(name, f"the hidden column {letter} ({cell[:30]!r})")
                cells[column] = ""
        if filled := trimmed(cells):
            yield Row(f"{name}:{number}", filled)


def _shown(cell: Any) -> str:
    """A cell's text as CSV would have it: `7` and not `7.0`, and `007` if its format says so."""
    value = cell.value
    if isinstance(value, str):
        value = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        return _CONTROL.sub(" ", _LINE_BREAK.sub("\n", value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) * (set(cell.number_format) == {"0"}))
    return "" if value is None else str(value)
