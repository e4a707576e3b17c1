"""Recognizing the delimiter, the header and the columns of a qrels or run file."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.formats.delimited import BLANKS, DELIMITERS, split
from lipisearch.formats.tables import CELL_ERRORS, column_key, find_header
from lipisearch.formats.textfile import Lines

QRELS = ("topic", "0", "document", "grade")
RUN = ("topic", "Q0", "document", "rank", "score", "tag")
COMMENT = "#"
PADDING = " \t\r\n\xa0\u200b\ufeff"
"""What is stripped from a field. A byte order mark is inside a file wherever two were joined."""

_BEIR_QRELS = ("topic", "document", "grade")
_ITERATIONS = ("0", "Q0")
"""What nearly every file has in TREC's second column, which is not read."""
_HEADER_NAMES = {
    "topic": ("qid", "queryid", "topicid", "topic", "query"),
    "document": ("docid", "docno", "documentid", "corpusid", "pid", "document", "doc"),
    "grade": ("grade", "relevance", "rel", "label", "judgment", "judgement", "relevant", "score"),
    "score": ("score", "sim", "similarity"),
}
"""What a header may call each column that is read. If it has several, the first one here counts."""
_SAMPLED_LINES = 100
_EMPTY_ROW = f'{PADDING}{DELIMITERS}"'
_BEFORE_COMMENT = f'{PADDING}"'
_CELL_ERRORS = tuple(CELL_ERRORS)


class Layout(NamedTuple):
    """The columns of a whole file. A line with too few fields is an error, not another layout."""

    delimiter: str
    names: tuple[str, ...]
    """The names of all columns."""
    columns: tuple[int, ...]
    """The positions of the columns that are read, in the order of `read_columns`."""
    header_line: int = 0
    """The number of the header's line, or 0 if there is no header."""

    def fields(self, line: str) -> list[str]:
        """Split a line. Between blanks, an id may have spaces if tabs or quotes set it off."""
        if self.delimiter != BLANKS:
            return [cell.strip(PADDING) for cell in split(line.lstrip("\ufeff"), self.delimiter)]
        words, width = line.split(), len(self.names)
        if len(words) == width and line.isascii() and '"' not in line:  # nearly every line
            return words
        line = line.strip(PADDING)
        unquoted = split(line, BLANKS)
        cells = list(filter(None, split(line, "\t"))) if len(unquoted) > width > 0 else []
        fields = next((each for each in (cells, unquoted) if _is_row(each, width or 1)), words)
        return [field.strip(PADDING) for field in fields]


def read_columns(names: tuple[str, ...]) -> tuple[str, str, str]:
    """The three columns that are read, of `QRELS` or `RUN`."""
    return "topic", "document", "grade" if "grade" in names else "score"


def is_empty(line: str) -> bool:
    return not line.strip(_EMPTY_ROW)


def is_comment(line: str) -> bool:
    """A spreadsheet's `#N/A` in the first column does not make a comment."""
    start = line.lstrip(_BEFORE_COMMENT)
    return start.startswith(COMMENT) and not start.startswith(_CELL_ERRORS)


def first_lines(lines: Lines, names: tuple[str, ...]) -> list[tuple[int, str]]:
    """The lines by which a file is recognized: its first, without empty rows and comments."""
    return list(islice(_without_comments(lines, names), _SAMPLED_LINES))


def _without_comments(lines: Lines, names: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """A line such as `#,qid,docno,label` is kept if it is the header of the row below it."""
    filled = ((number, line) for number, line in lines if not is_empty(line))
    for (number, line), (_, following) in pairwise(chain(filled, [(0, "")])):
        if not is_comment(line) or any(
            0 < line.count(d) == following.count(d) and header_columns(split(line, d), names)
            for d in DELIMITERS
        ):
            yield number, line


def recognize(head: list[tuple[int, str]], names: tuple[str, ...], source: str) -> Layout:
    """The layout of the file `source`, whose `first_lines` are `head`."""
    sample = [line for _, line in head] or [""]
    headerless = _headerless_layout(sample, names)
    # Lines above a header are a title, and are dropped. So none is looked for below a TREC line.
    searched = head[:1] if _has_iteration(sample[0], headerless) else head
    delimiter, found = find_header(
        searched, lambda cells: bool(header_columns(cells, names)), DELIMITERS + BLANKS
    )
    if delimiter is not None:
        number, line = next(found)
        header = Layout(delimiter, (), ()).fields(line)
        return Layout(delimiter, tuple(header), header_columns(header, names), number)
    if _starts_with_title(sample, headerless):
        problem = f"this looks like a title; start it with {COMMENT}, or put a header below it"
        raise LipisearchError(f"{source}:{head[0][0]}: {problem}")
    return headerless


def header_columns(cells: list[str], names: tuple[str, ...]) -> tuple[int, ...]:
    """The positions of the columns that are read, or nothing if one of them is not named."""
    keys = list(map(column_key, cells))
    found = [
        [keys.index(name) for name in _HEADER_NAMES[column] if name in keys]
        for column in read_columns(names)
    ]
    return tuple(positions[0] for positions in found) if all(found) else ()


def _headerless_layout(sample: list[str], names: tuple[str, ...]) -> Layout:
    """TREC's layout, or BEIR's for qrels most of whose lines have three fields."""
    marks = (d for d in DELIMITERS if d != "\t" and _is_row(split(sample[0], d), len(_BEIR_QRELS)))
    delimiter = next(marks, BLANKS)
    trec = Layout(delimiter, names, tuple(map(names.index, read_columns(names))))
    if names != QRELS or all(_has_iteration(line, trec) for line in sample):
        return trec
    beir = Layout(delimiter, _BEIR_QRELS, (0, 1, 2))
    widths = Counter(len(beir.fields(line)) for line in sample)
    return beir if widths[len(_BEIR_QRELS)] > len(sample) / 2 else trec


def _starts_with_title(sample: list[str], layout: Layout) -> bool:
    """`Qrels for FIRE 2015` would pass for a row, but lacks the tabs or the 0 of all the others."""
    shapes = [("\t" in line, _has_iteration(line, layout)) for line in sample]
    is_unlike = len(set(shapes[1:])) == 1 and shapes[0] < shapes[1]
    return is_unlike and all(map(str.isalpha, sample[0].split()[:2]))


def _has_iteration(line: str, layout: Layout) -> bool:
    return any(field in _ITERATIONS for field in layout.fields(line)[1:2])


def _is_row(fields: list[str], width: int) -> bool:
    """Whether a way to split a line gave enough fields, the first of which can be a topic's id."""
    return len(fields) >= width and len(fields[0].split()) == 1
