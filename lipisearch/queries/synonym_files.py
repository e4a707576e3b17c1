"""Reading a file of synonyms: in Solr's form, or as a table that a spreadsheet saved.

| line | means |
|---|---|
| `tv, television, दूरदर्शन` | each finds the others |
| `nyc, big apple => new york` | those on the left find those on the right |
| `car, vehicle|0.5` | a synonym may have a weight from 0 to 1 |
| `# a comment` | |

Tabs, semicolons or Urdu's own signs may stand for the commas, and `\\,` is a comma inside an entry.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lipisearch.errors import LipisearchError, refuse
from lipisearch.formats import workbooks
from lipisearch.formats.delimited import Row, text_rows
from lipisearch.formats.messages import log
from lipisearch.formats.tables import HEADER_ROWS, column_key, require_values
from lipisearch.formats.textfile import StrPath, name_of, read_lines, suffix_of
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.tokens import WORD

_ARROW = re.compile(r"=>|->|→|⇒")
_WEIGHT = re.compile(r"\|\s*(0?\.\d+|1\.0+)\s*(?=$|[,;،؛|\t])")
_BETWEEN = re.compile(r"(?<!\\)(?:[;،؛\t|=]|(?<!\d),|,(?!\d{2,3}\b))")
"""What separates entries. A comma that groups the digits of a number does not."""
_TYPED = re.compile(r'(?=[^"]*$).*(?:\\|(?:=>|, )[^\n]{0,99}\d,\d)')
"""A line with Solr's escapes, or with commas inside a number, is not cut up as a table's row is."""
_HEADWORD = re.compile(r"[^,;،؛\t|=>→⇒:]+: ")
"""A colon separates only if every line starts like `tv: television`, since a title may have one."""
_DIRECTION_MARKS = re.compile("[\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]")
"""Editors put these around right-to-left words."""
_WEIGHT_MARK = "\0"
_SOURCE_COLUMNS = {"from", "source", "query", "input"}
_TARGET_COLUMNS = {"to", "target", "replacement", "expansion", "output"}
_WORD_COLUMNS = {
    *("word", "words", "term", "terms", "synonym", "synonyms", "translation", "translations"),
    *("alias", "aliases", "variant", "variants", "roman", "native", "english", ENGLISH),
    *(column_key(x) for y in LANGUAGES.values() for x in (y.code, y.name, *y.header_words)),
}
_OTHER_COLUMNS = {
    "",
    "id",
    "no",
    "sno",
    "srno",
    "slno",
    "serial",
    "note",
    "notes",
    "comment",
    "comments",
    "remark",
    "remarks",
}


class Rule(NamedTuple):
    """Each of the `sources` in a query also finds each of the `targets`."""

    origin: str
    sources: tuple[str, ...]
    targets: tuple[tuple[str, float], ...]  # each with its weight


def read_rules(path: StrPath) -> Iterator[Rule]:
    """The rules of a file. What stands above the first may be a title and a header."""
    columns: list[str] = []
    count, title = 0, ""
    for n, (origin, cells, _) in enumerate(_rows(path)):
        require_values(origin, cells)
        names = [column_key(cell).rstrip("0123456789") for cell in cells]
        if not (count or columns) and (unknown := _unknown_column(cells, names)):
            raise LipisearchError(
                f"{origin}: cannot tell whether the column {unknown!r} holds synonyms; "
                "name it `synonym` if so, and `notes` if not"
            )
        if not (count or columns) and _is_header(names):
            columns = names
        elif rule := _rule(origin, _line(cells, columns)):
            if title and not count:
                log.info("%s: taken for a title", title)
            count += 1
            yield rule
        elif not (count or columns) and n < HEADER_ROWS:
            title = origin
        elif not columns:  # in a table, a word's synonyms may just not be filled in yet
            raise LipisearchError(f"{origin}: {_EXPECTED}")
    if not count:
        raise LipisearchError(f"{title or name_of(path)}: {_EXPECTED}")


_EXPECTED = "expected synonyms with commas or tabs between them, as in `tv, television`"


def _rows(path: StrPath) -> Iterator[Row]:
    """The rows that have a word and are no comment."""
    rows: Iterator[Row]
    if suffix_of(path) == ".xlsx":
        rows = (row for _, sheet in workbooks.sheets(path) for row in sheet)
    else:
        lines = [x for x in read_lines(path) if not re.match(r"\s*#(?![,;\t])|sep=.\s*$", x[1])]
        delimiter = max("\t;,", key=lambda d: sum(d in line for _, line in lines))
        filled = [line for _, line in lines if line.strip()]
        if len(filled) > 1 and all(map(_HEADWORD.match, filled)):
            lines = [(n, line.replace(": ", delimiter, 1)) for n, line in lines]
        lines = [(n, f'"{x.strip()}"\n' if _TYPED.match(x) else x) for n, x in lines]
        rows = text_rows(lines, delimiter, name_of(path), refuse)
    return (row for row in rows if any(map(WORD.search, row.cells)))


def _is_header(names: list[str]) -> bool:
    known = _WORD_COLUMNS | _SOURCE_COLUMNS | _TARGET_COLUMNS
    is_pair = len(set(names) & _WORD_COLUMNS) == 2 and any(  # such as `hindi, हिंदी`
        set(names) <= set(map(column_key, (x.name, *x.header_words))) for x in LANGUAGES.values()
    )
    return (
        len(names) > 1
        and set(names) <= known | _OTHER_COLUMNS
        and bool(known & set(names))
        and not is_pair
    )


def _unknown_column(cells: list[str], names: list[str]) -> str | None:
    """The first unknown name in a row that is plainly a header."""
    known = _WORD_COLUMNS | _SOURCE_COLUMNS | _TARGET_COLUMNS | _OTHER_COLUMNS
    if not {"synonym", "synonyms", "to"} & set(names) or sum(x in known for x in names if x) < 2:
        return None
    return next((cell for cell, name in zip(cells, names, strict=True) if name not in known), None)


def _line(cells: list[str], columns: list[str]) -> str:
    """A row as a line in Solr's form, without the columns that hold no synonyms."""
    named = zip(cells, columns + ["word"] * len(cells), strict=False)
    kept = [(cell, name) for cell, name in named if name not in _OTHER_COLUMNS]
    sources = [cell for cell, name in kept if name in _SOURCE_COLUMNS]
    others = [cell for cell, name in kept if name not in _SOURCE_COLUMNS]
    return "\t".join(sources) + " => " * bool(sources and any(others)) + "\t".join(others)


def _rule(origin: str, line: str) -> Rule | None:
    """None if the line has only one entry."""
    line = _DIRECTION_MARKS.sub("", line)
    line = _WEIGHT.sub(rf"{_WEIGHT_MARK}\1", re.sub(r"\s#\s.*", "", line))
    *left, right = (dict(_entries(side)) for side in _ARROW.split(line))
    if len(left) > 1 or (left and not (left[0] and right)):
        raise LipisearchError(f"{origin}: a line may have one `=>`, with words on both sides")
    if not left and len(right) < 2:
        return None
    return Rule(origin, tuple(left[0] if left else right), tuple(right.items()))


def _entries(text: str) -> Iterator[tuple[str, float]]:
    for entry in _BETWEEN.split(text):
        words, _, weight = entry.partition(_WEIGHT_MARK)
        if WORD.search(words):
            yield " ".join(re.sub(r"\\(.)", r"\1", words).split()), float(weight or 1)
