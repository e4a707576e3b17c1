"""Converting the text in named fields of JSON and CSV records, and nothing else in them."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError, refuse
from lipisearch.formats import json_records
from lipisearch.formats.delimited import DELIMITERS, text_rows
from lipisearch.formats.escaping import json_line
from lipisearch.formats.tables import HEADER_ROWS, column_key, find_header
from lipisearch.formats.textfile import Lines, StrPath, name_of, read_lines, suffix_of
from lipisearch.kernels.batching import BATCH_CHARACTERS
from lipisearch.kernels.threads import in_batches

DEFAULT_FIELD = "text"
_HELD_RECORDS = 100
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

Convert = Callable[[list[str]], list[str]]
_Slot = tuple[Any, str | int]
"""A dict or a list, and the key under which it holds a text."""


class _Record(NamedTuple):
    slots: list[_Slot]
    write: Callable[[], str]
    """Gives the record's line, with whatever the slots hold by then."""
    size: int


def converted_lines(
    path: StrPath, convert: Convert, fields: Sequence[str] = (), limit: int = BATCH_CHARACTERS
) -> Iterator[str]:
    """The file's lines after `convert`, which gets batches of about `limit` characters.

    Of JSON records only the `fields` are converted, by default `text`, and JSON Lines come out.
    Any other file is a table with a header if `fields` are named, and else plain text.
    """
    name, lines = name_of(path), read_lines(path)
    head: list[tuple[int, str]] = []
    for numbered in lines:
        head.append(numbered)
        if numbered[1].strip() or not limit:
            break
    first, lines = head[-1][1] if head else "", chain(head, lines)
    start = "".join(first[:100].split())
    is_named_json = suffix_of(path) in _JSON_SUFFIXES and start.startswith(("{", "["))
    if is_named_json or start.startswith(('{"', '[{"')):
        records = _json_records(first, lines, name, suffix_of(path), fields or [DEFAULT_FIELD])
    elif fields:
        records = _table_records(lines, name, fields)
    else:
        return in_batches(convert, (line for _, line in lines), limit=limit)

    def written(batch: list[_Record]) -> list[str]:
        slots = [slot for record in batch for slot in record.slots]
        texts = convert([holder[key] for holder, key in slots])
        for (holder, key), text in zip(slots, texts, strict=True):
            holder[key] = text
        return [record.write() for record in batch]

    return in_batches(written, records, lambda record: record.size, limit)


def _json_records(
    first: str, lines: Lines, name: str, suffix: str, fields: Sequence[str]
) -> Iterator[_Record]:
    """A record may lack a field. It is an error only if the whole file does.

    The first records are held back until each field has been seen, so that a mistyped name gives
    little or no output.
    """
    held: list[_Record] = []
    paths, missing, names = set(fields), set(fields), dict[str, None]()
    for _, value in json_records.read(first, lines, name, suffix, lambda _: True, refuse):
        found = [(path, slot) for path, slot in _leaves(value, "") if path in paths]
        missing -= {path for path, _ in found}
        if missing and isinstance(value, dict) and len(names) < 20:
            names |= dict.fromkeys(value)
        held.append(_json_record(value, [(x, k) for _, (x, k) in found if isinstance(x[k], str)]))
        if not missing or len(held) > _HELD_RECORDS:
            yield from held
            held.clear()
    if missing and names:
        raise LipisearchError(
            f"{name}: no record has the field {min(missing)!r}; name one with --field. "
            f"The fields are {', '.join(names)[:200]}"
        )
    yield from held


def _json_record(value: object, slots: list[_Slot]) -> _Record:
    def write() -> str:  # half of a surrogate pair, as a cut tweet has, stays an escape
        return json_line(value).encode(errors="backslashreplace").decode() + "\n"

    return _Record(slots, write, len(str(value)))


def _leaves(value: object, path: str) -> Iterator[tuple[str, _Slot]]:
    """Where each plain value is, with its dotted path. The items of a list have the list's."""
    inner = [(path, value)]
    while inner:
        path, holder = inner.pop()
        keys = holder if isinstance(holder, dict) else ()
        for key in range(len(holder)) if isinstance(holder, list) else keys:
            here = path if isinstance(key, int) else f"{path}.{key}" if path else key
            child = holder[key]  # type: ignore[index]
            if child and isinstance(child, dict | list):
                inner.append((here, child))
            else:
                yield here, (holder, key)


def _table_records(lines: Lines, name: str, fields: Sequence[str]) -> Iterator[_Record]:
    """The lines of a title above the header are passed on as they are."""
    rest, wanted = iter(lines), set(map(column_key, fields))
    head = list(islice(rest, HEADER_ROWS))
    if not any(line.strip() for _, line in head):
        return
    delimiter, table = find_header(
        head, lambda cells: wanted <= set(map(column_key, cells)), "," + DELIMITERS
    )
    if delimiter is None:
        raise LipisearchError(f"{name}: no header has the column {' and '.join(map(repr, fields))}")
    table, ahead = tee(table)
    start, header = next(ahead)
    for number, line in head:
        if number <= start:
            yield _Record([], line.__str__, len(line))
    ending = header[len(header.rstrip("\r\n")) :] or "\n"
    rows = text_rows(chain(table, rest), delimiter, name, refuse)
    columns = next(rows).cells
    chosen = [i for i, column in enumerate(columns) if column_key(column) in wanted]
    for row in rows:
        cells = row.cells + [""] * (len(columns) - len(row.cells))
        yield _table_record(cells, chosen, delimiter, ending)


def _table_record(cells: list[str], chosen: list[int], delimiter: str, ending: str) -> _Record:
    def write() -> str:
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + ending

    return _Record([(cells, i) for i in chosen], write, sum(map(len, cells)) + 1)
