"""Writing tables that a spreadsheet will open. Users' text in them never becomes a formula."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from lipisearch.errors import LipisearchError
from lipisearch.formats import atomic
from lipisearch.formats.escaping import inert

BYTE_ORDER_MARK = "\ufeff"
"""Without this at the start of a CSV file, Excel garbles Indic text."""
_FORMULA = re.compile(r'^(?=(?!-?\d+$)\s*[-=+@])|(?<=[,;])(?=[\s"]*[-=+@])')
"""Where a formula would start: in a cell, or in a piece of it. A spreadsheet that is set to another
delimiter than ours ignores our quotes, and splits the cell."""
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_MAX_ROWS, _MAX_CELL = 1 << 20, 32_767
"""Excel's limits."""


def csv_lines(
    header: Sequence[str], records: Iterable[Sequence[object]], delimiter: str = ","
) -> Iterator[str]:
    """A line for each record. Text that would be taken for a formula gets an apostrophe."""

    def cell(value: object) -> object:
        return _FORMULA.sub("'", inert(value)) if isinstance(value, str) else value

    for record in chain([header], records):
        csv.writer(line := io.StringIO(), delimiter=delimiter).writerow(map(cell, record))
        yield line.getvalue()


def write_workbook(
    path: Path, widths: Mapping[str, int], records: Iterable[Sequence[str]], ids: Collection[str]
) -> None:
    """An xlsx file of text cells, under a header of the columns that `widths` names.

    The columns that `ids` names are formatted as text, so that editing `007` does not make it 7.
    """
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book, wrapped = Workbook(write_only=True), Alignment(vertical="top", wrap_text=True)
    sheet = book.create_sheet("pool")
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width

    def cell(column: str, text: str) -> object:
        made = WriteOnlyCell(sheet)
        if text:
            lines = map(inert, _NOT_IN_XML.sub(" ", text[:_MAX_CELL]).splitlines())
            made.value, made.data_type = "\n".join(lines), "s"  # in this order, `=` is no formula
            made.quotePrefix = bool(_FORMULA.match(text))  # nor does it become one when edited
        made.alignment, made.number_format = wrapped, "@" if column in ids else "General"
        return made

    for number, record in enumerate(chain([list(widths)], records), 1):
        if number > _MAX_ROWS:
            raise LipisearchError(f"{path}: a sheet has at most {_MAX_ROWS:,} rows; write CSV")
        sheet.append(list(map(cell, widths, record)))
    with atomic.file_draft(path) as draft:
        book.save(draft)
