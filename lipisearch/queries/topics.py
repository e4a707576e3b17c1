"""Reading topics: FIRE's `<top>` files, tables of ids and queries, and JSON."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from statistics import mode

from lipisearch.errors import LipisearchError, many, refuse
from lipisearch.formats import json_records, sgml, tables, workbooks
from lipisearch.formats.delimited import DELIMITERS, Row, is_code, text_rows
from lipisearch.formats.messages import log
from lipisearch.formats.tables import column_key, header_index, report_left_out
from lipisearch.formats.textfile import StrPath, name_of, read_lines, suffix_of
from lipisearch.limits import MAX_QUERY

_ID_NAMES = (
    *("qid", "queryid", "topicid", "questionid", "id", "topic", "num", "number"),
    *("qno", "queryno", "topicno", "querynumber", "topicnumber", "no", "sno", "srno", "slno"),
)
_NAMES = {
    "title": ("query", "title", "text", "question"),
    "desc": ("desc", "description"),
    "narr": ("narr", "narrative"),
}
"""The names that a table or a JSON object may have for each field of a topic."""
_LABELS = {"num": "Number:", "title": "Topic:", "desc": "Description:", "narr": "Narrative:"}
"""TREC's older topics start each element's text with one of these labels."""
_NO_TOPIC = "expected a topic id, a tab and the query"
_HEADER = '"qid" and "query"'

_Lines = list[tuple[int, str]]
_Topic = tuple[str, str, dict[str, str]]
"""The file and line, the id, and the text of each of `_NAMES`, which may be empty."""


def read_topics(path: StrPath, fields: Sequence[str] = ("title",)) -> dict[str, str]:
    """Each topic's query by its id, in the file's order.

    The query is made of the topic's `fields`: `title`, `desc` or `narr`.
    """
    known = {name: tag for tag, names in _NAMES.items() for name in names}
    tags = [known.get(column_key(name), "") for name in many(fields)]
    if not (tags and all(tags)):
        raise LipisearchError(f"a topic's fields are title, desc and narr, not {','.join(fields)}")
    return {
        qid: " ".join(filter(None, map(texts.get, tags)))
        for qid, texts in _read(path, tags).items()
    }


def read_statements(path: StrPath) -> dict[str, dict[str, str]]:
    """Each topic's `title`, `desc` and `narr` by its id. Those that it lacks are empty."""
    return _read(path, ["title"])


def _read(path: StrPath, tags: list[str]) -> dict[str, dict[str, str]]:
    """The file must have the fields that `tags` name."""
    topics: dict[str, dict[str, str]] = {}
    for origin, qid, texts in _topics(path, tags):
        if len(qid.split()) != 1 or not qid.isprintable():
            raise LipisearchError(f"{origin}: the topic id {qid[:60]!r} is not one word")
        if qid in topics:
            raise LipisearchError(f"{origin}: topic {qid} is given twice")
        if len(" ".join(texts[tag] for tag in tags)) > MAX_QUERY:
            raise LipisearchError(f"{origin}: the query is longer than {MAX_QUERY:,} characters")
        topics[qid] = {tag: " ".join(text.split()) for tag, text in texts.items()}
    if not topics:
        raise LipisearchError(f"{name_of(path)}: no topics")
    return topics


def _topics(path: StrPath, tags: list[str]) -> Iterator[_Topic]:
    name, suffix = name_of(path), suffix_of(path)
    if suffix in workbooks.SUFFIXES:
        return _table(_best_sheet(path), "\t", tags)
    lines = [(number, line) for number, line in read_lines(path) if line.strip()]
    first = lines[0][1].lstrip() if lines else ""
    if first.startswith("<"):
        return _fire(lines, name, tags)
    if first.startswith(("{", "[")) or suffix in (".json", ".jsonl"):
        return _json(first, lines, name, suffix, tags)
    delimiter, rest = tables.find_header(lines, _is_header)
    delimiter = delimiter or _delimiter(lines)
    return _table(list(text_rows(rest, delimiter, name, refuse)), delimiter, tags)


def _is_record(names: list[str]) -> bool:
    keys = set(map(column_key, names))
    return bool(keys & set(_ID_NAMES) and keys & set(chain(*_NAMES.values())))


def _is_header(cells: list[str]) -> bool:
    """If the first column is named as an id, the query's column may have any name."""
    return _is_record(cells) or (len(cells) > 1 and column_key(cells[0]) in _ID_NAMES)


def _delimiter(lines: _Lines) -> str:
    """For a table without a header: a tab, or else the delimiter that comes first on most lines."""
    texts = [line for _, line in lines if any(delimiter in line for delimiter in DELIMITERS)]
    if 2 * sum("\t" in text for text in texts) >= len(texts):
        return "\t"
    return mode(min(DELIMITERS, key=lambda d: (text + d).find(d)) for text in texts)


def _best_sheet(path: StrPath) -> list[Row]:
    """The first sheet that has a header, or else the first that has two columns."""
    sheets = {name: rows for name, stream in workbooks.sheets(path) if (rows := list(stream))}

    def merit(name: str) -> tuple[bool, bool]:
        has_columns = any(sum(map(bool, row.cells)) > 1 for row in sheets[name])
        return header_index(sheets[name], _is_header) is not None, has_columns

    best = max(sheets, key=merit, default="")
    for name in sheets:
        if name != best:
            report_left_out(name, f"this sheet, since the topics are in {best}")
    return sheets.get(best, [])


def _table(rows: list[Row], delimiter: str, tags: list[str]) -> Iterator[_Topic]:
    if rows and tables.is_total(rows[-1].cells):
        report_left_out(rows.pop().origin, "this row of totals")
    start = header_index(rows, _is_header)
    if start is None:
        keys, rows = _without_header(rows, delimiter)
        if rows and tags != ["title"]:
            raise LipisearchError(
                f"{rows[0].origin}: these topics have no description or narrative"
            )
    else:
        header, *rows = rows[start:]
        keys = list(map(column_key, header.cells))
        if set(keys).isdisjoint(chain(*_NAMES.values())):
            if len(keys) > 2 and not _are_queries(["".join(row.cells[1:2]) for row in rows]):
                raise LipisearchError(f"{header.origin}: no column is named query or title")
            keys[1] = "title"
    for origin, cells, is_split in rows:
        if not is_split:
            raise LipisearchError(f"{origin}: {_NO_TOPIC}")
        if len(cells) > len(keys):
            raise LipisearchError(
                f"{origin}: more cells than column names; is a separator not quoted?"
            )
        if list(map(column_key, cells)) != keys:  # the header again, where files were joined
            pairs = list(zip_longest(keys, cells, fillvalue=""))
            yield _named(origin, dict(reversed(pairs)), tags)


def _without_header(rows: list[Row], delimiter: str) -> tuple[list[str], list[Row]]:
    """Names for the columns of a table that has none, and its rows below any title."""
    start = next((i for i, row in enumerate(rows) if not _is_title(row)), None)
    if start is None and rows:
        raise LipisearchError(f"{rows[0].origin}: {_NO_TOPIC}")
    for row in rows[:start]:
        report_left_out(row.origin, "this line, as a title above the topics")
    rows = rows[start:]
    columns = tables.columns_of(row.cells for row in rows)
    filled = [i for i, column in enumerate(columns) if any(column)]
    if len(filled) < 2:
        if len(rows) > 1:
            raise LipisearchError(f"{rows[0].origin}: {_NO_TOPIC}")
        return [""] * max(filled, default=0) + ["qid", "title"], rows
    ids, queries, *others = filled
    if all(map(is_code, columns[queries])) and any(" " in cell for cell in columns[ids]):
        ids, queries = queries, ids
    if others:
        origin = next(row.origin for row in rows if any(row.cells[others[0] :]))
        # An unquoted comma in a query also makes a third cell, though hardly in every row.
        is_column = delimiter == "\t" or (len(rows) > 2 and all(columns[others[0]]))
        if not (is_column and _are_queries(columns[queries])):
            problem = "more than two columns, and it is not clear which is the query"
            raise LipisearchError(
                f"{origin}: {problem}; quote it, or add a header that names {_HEADER}"
            )
        report_left_out(origin, "the columns after the id and the query, here and below")
    if len(rows) > 2 and not is_code(columns[ids][0]) and all(map(is_code, columns[ids][1:])):
        advice = f"if it is a header, name the columns {_HEADER}"
        log.warning("%s: read as a topic; %s", rows[0].origin, advice)
    return [{ids: "qid", queries: "title"}.get(i, "") for i in range(len(columns))], rows


def _is_title(row: Row) -> bool:
    """Whether a row has one cell, which does not start with an id."""
    filled = list(filter(None, row.cells))
    return len(filled) == 1 and not is_code(filled[0].split()[0])


def _are_queries(cells: Sequence[str]) -> bool:
    """A column of numbers, or of a few labels such as `hi` and `bn`, holds no queries."""
    are_codes = all(len(cell) < 3 or is_code(cell) for cell in cells)
    return all(cells) and 2 * len(set(cells)) > len(cells) and not are_codes


def _json(first: str, lines: _Lines, name: str, suffix: str, tags: list[str]) -> Iterator[_Topic]:
    for origin, record in json_records.read(first, lines, name, suffix, _is_record, refuse):
        if not isinstance(record, dict):
            raise LipisearchError(f"{origin}: expected an object with an id and a query")
        scalars = ((k, v) for k, v in record.items() if isinstance(v, str | int | None))
        yield _named(origin, {column_key(k): "" if v is None else str(v) for k, v in scalars}, tags)


def _named(origin: str, record: dict[str, str], tags: list[str]) -> _Topic:
    def value(names: Sequence[str], is_needed: bool) -> str:
        present = [record[name].strip() for name in names if name in record]
        found = next(filter(None, present), "")
        if is_needed:
            if not present:
                raise LipisearchError(f"{origin}: no field named {' or '.join(names)}")
            tables.require_values(origin, [found])
        return found

    return origin, value(_ID_NAMES, True), {tag: value(x, tag in tags) for tag, x in _NAMES.items()}


def _fire(lines: _Lines, name: str, tags: list[str]) -> Iterator[_Topic]:
    for number, _, body in sgml.elements(lines, "top", name):
        texts = {tag: sgml.take(body, tag)[0].removeprefix(x).strip() for tag, x in _LABELS.items()}
        if not ((qid := texts.pop("num")) and any(map(texts.get, tags))):
            raise LipisearchError(f"{name}:{number}: this <top> needs a <num> and a <{tags[0]}>")
        yield f"{name}:{number}", qid, texts
