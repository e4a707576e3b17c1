"""The sheet that judges fill in: its columns, and reading their grades back from it.

A spreadsheet that opens a CSV file turns the id `007` into 7, `1e5` into 100000 and `3-1` into a
date. So each row also has a *key*, which holds both ids in a form that stays text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from lipisearch.errors import LipisearchError
from lipisearch.eval.trec_layout import Layout
from lipisearch.formats import tables
from lipisearch.formats.messages import log
from lipisearch.formats.wording import counted

KEY = "pool_key"
_KEY = re.compile(r"id/([\w.~%-]+)/([\w.~%-]+)/", re.ASCII)
_ANSWERS = dict.fromkeys(("yes", "y", "true"), "1") | dict.fromkeys(("no", "n", "false"), "0")


class Pooled(NamedTuple):
    """A row of the sheet: one document to judge for one topic."""

    topic: str
    document: str
    grade: str
    query: str
    description: str
    narrative: str
    title: str
    text: str
    metadata: str
    pool_key: str


def key_of(qid: str, doc: str) -> str:
    """Only ASCII letters, digits and a few signs, which survive any delimiter and encoding."""
    return f"id/{quote(qid, safe='')}/{quote(doc, safe='')}/"


def is_sheet(layout: Layout) -> bool:
    return _key_column(layout) is not None


def judged_rows(
    rows: Iterator[tuple[str, list[str]]], layout: Layout, source: str
) -> Iterator[tuple[str, list[str]]]:
    """The rows that have a grade, with the ids of their keys, and with 1 and 0 for yes and no."""
    (topic, document, grade), key, width = layout.columns, _key_column(layout), len(layout.names)
    assert key is not None
    blank: list[str] = []
    shown: dict[str, tuple[str, str]] = {}
    for origin, cells in rows:
        fields = cells + [""] * (width - len(cells))
        if not fields[grade]:
            blank.append(origin)
            continue
        if fields[key]:
            if not (match := _KEY.fullmatch(fields[key])):
                problem = f"{fields[key][:60]!r} is not a {KEY}; was it edited, or a column moved?"
                raise LipisearchError(f"{origin}: {problem}")
            ids = fields[topic], fields[document]
            if shown.setdefault(fields[key], ids) != ids:
                problem = f"a row above has this {KEY} with other ids; in a new row, leave it empty"
                raise LipisearchError(f"{origin}: {problem}")
            fields[topic], fields[document] = map(unquote, match.groups())
        fields[grade] = _ANSWERS.get(fields[grade].lower(), fields[grade])
        yield origin, fields
    if blank:
        log.warning(
            "%s: left out %s without a grade, the first at %s",
            *(source, counted(len(blank), "row"), blank[0]),
        )


def _key_column(layout: Layout) -> int | None:
    keys = list(map(tables.column_key, layout.names))
    return next((i for i, key in enumerate(keys) if key == tables.column_key(KEY)), None)
