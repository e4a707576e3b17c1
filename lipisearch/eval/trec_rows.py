"""The lines of a qrels or run file, each as a topic, a document and a number.

A file that trec_eval 10 accepts is read the same way, unless a line looks damaged. It may also be
a table as a spreadsheet or a data frame saves it, with or without a header, or a pool's sheet.
"""

import math
import re
from collections.abc import Iterator
from itertools import islice, tee

from lipisearch.errors import LipisearchError, refuse
from lipisearch.eval import pool_sheet, trec_layout
from lipisearch.eval.trec_layout import PADDING, Layout, is_comment, is_empty
from lipisearch.formats import tables, workbooks
from lipisearch.formats.delimited import BLANKS, text_rows
from lipisearch.formats.textfile import Lines, StrPath, name_of, read_lines, suffix_of

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_TWO_NUMBERS = re.compile(r"-?\d+ [-+]?\d[-+\d.,eE]*")


_Fields = Iterator[tuple[str, list[str]]]
"""Each row's file and line, and its fields."""


def read_rows(path: StrPath, names: tuple[str, ...]) -> Iterator[tuple[str, str, str, float]]:
    """Each row's origin, topic, document, and grade or score. `names` is `QRELS` or `RUN`."""
    read = trec_layout.read_columns(names)
    is_workbook = suffix_of(path) in workbooks.SUFFIXES
    for layout, rows, has_decimal_commas in (_sheets if is_workbook else _text)(path, names):
        topic, document, value = layout.columns
        if names == trec_layout.QRELS and pool_sheet.is_sheet(layout):
            rows = pool_sheet.judged_rows(rows, layout, name_of(path))
        for origin, fields in rows:
            try:
                if len(fields) != len(layout.names) or not all(fields):
                    _check_fields(fields, layout, read)
                parsed = _number(fields[value], read[-1], has_decimal_commas)
            except ValueError as error:
                if not tables.is_total(fields):
                    raise LipisearchError(f"{origin}: {error}") from None
                tables.report_left_out(origin, "a row of totals")
                continue
            ids = fields[topic], fields[document]
            if not tables.CELL_ERRORS.isdisjoint(ids):
                tables.require_values(origin, ids)
            yield origin, *ids, parsed


def _text(path: StrPath, names: tuple[str, ...]) -> Iterator[tuple[Layout, _Fields, bool]]:
    """A text file's layout, its rows, and whether its numbers have decimal commas."""
    lines, ahead = tee(read_lines(path))
    head, source = trec_layout.first_lines(ahead, names), name_of(path)
    del ahead  # or every line would be kept for it
    layout = trec_layout.recognize(head, names, source)
    rows = _without_headers(_split_lines(lines, layout, source), layout)
    yield layout, rows, _has_decimal_commas(head, layout)


def _sheets(path: StrPath, names: tuple[str, ...]) -> Iterator[tuple[Layout, _Fields, bool]]:
    """The same for each sheet of a workbook that has a header. A filter may have hidden rows."""
    wanted = *trec_layout.read_columns(names), pool_sheet.KEY
    for name, rows in workbooks.sheets(path, wanted, keep_hidden_rows=True):
        for row in islice(rows, tables.HEADER_ROWS):
            if columns := trec_layout.header_columns(row.cells, names):
                layout = Layout("\t", tuple(row.cells), columns, header_line=1)
                yield layout, _without_headers((row[:2] for row in rows), layout), False
                break
        else:
            tables.report_left_out(name, f"this sheet, with no header of {', '.join(wanted[:3])}")


def _split_lines(lines: Lines, layout: Layout, source: str) -> _Fields:
    """The rows below any header. In a table with a header, a cell may span lines."""
    body = islice(lines, layout.header_line, None)
    if layout.header_line and layout.delimiter != BLANKS:
        rows = text_rows(body, layout.delimiter, source, refuse)
        return ((row.origin, [cell.strip(PADDING) for cell in row.cells]) for row in rows)
    return ((f"{source}:{n}", layout.fields(line)) for n, line in body if not is_empty(line))


def _without_headers(rows: _Fields, layout: Layout) -> _Fields:
    """The rows that are neither comments nor the header again."""
    header = list(layout.names)
    for origin, fields in rows:
        # A first column that is not the topic's may hold ids such as `#1`.
        may_be_row = layout.columns[0] > 0 and len(fields) > max(layout.columns)
        is_header = fields == header  # it comes again where two files were joined
        if fields and not is_header and (may_be_row or not is_comment(fields[0])):
            yield origin, fields


def _check_fields(fields: list[str], layout: Layout, read: tuple[str, ...]) -> None:
    """Fields beyond the last column are ignored, unless the columns seem to have shifted."""
    width, value = len(layout.names), layout.columns[-1]
    shown = repr(layout.delimiter.join(fields)[:60])
    expected = f"expected {width} fields ({' '.join(layout.names)}), not {shown}"
    if len(fields) < width and not layout.header_line:
        raise ValueError(expected)
    for column, name in zip(layout.columns, read, strict=True):
        if not any(fields[column : column + 1]):
            raise ValueError(f"no {name} in {shown}")
    # A separator in an id moves a whole number, such as the rank, into the value's column.
    if len(fields) > width and (
        _TWO_NUMBERS.fullmatch(" ".join(fields[value : value + 2])) or "Q0" in fields[width:]
    ):
        causes = "an id may have a separator, two lines be joined, or a run be given as qrels"
        raise ValueError(f"{expected}; {causes}")


def _has_decimal_commas(head: Lines, layout: Layout) -> bool:
    """Whether `1,234` is a fraction in this file, going by its delimiter or its other values."""
    column = layout.columns[-1]
    values = (text for _, line in head for text in layout.fields(line)[column : column + 1])
    return layout.delimiter == ";" or any(
        "," in text and "." not in text and not _THOUSANDS.fullmatch(text) for text in values
    )


def _number(text: str, name: str, has_decimal_commas: bool) -> float:
    """Parse a grade or a score. If it has a point and a comma, the later is the decimal mark."""
    plain = text.replace("\N{MINUS SIGN}", "-")
    if "," in plain:
        if _THOUSANDS.fullmatch(plain) and not has_decimal_commas:
            raise ValueError(f"the comma in the {name} {text!r} is ambiguous; use a decimal point")
        is_decimal = plain.rfind(",") > plain.rfind(".")
        plain = plain.replace(".", "").replace(",", ".") if is_decimal else plain.replace(",", "")
    try:
        number = float(plain)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ValueError(f"the {name} {text[:40]!r} is not a number")
    return number
