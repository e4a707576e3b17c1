"""The query language. Whatever is not one of its forms is plain text, so no query is an error.

| typed | ranks by | keeps the documents that |
|---|---|---|
| `"dil ki baat"` | its words | have the phrase |
| `title:dil`, `title:"dil ki"` | its words | have it in the title |
| `singer:rafi`, `singer:"lata ji"` | | have these words in that field |
| `year:1960..1969`, `year:1960..` | | have a number of the range in that field |
| `-` and a word or any of these | | do not |
"""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lipisearch.derom.tokens import WORD
from lipisearch.indexer.metadata import NUMBER, field_name, number_of

TITLE = "title"

_CLAUSE = re.compile(
    r"""(?<!\S) (?P<minus>-)? (?: (?P<field>[^\s:"“”]+): )?
        (?: ["“”] (?P<quoted>[^"“”]*) ["“”] (?=[\s.,;?!]|$) | (?P<bare>\S+) )""",
    re.VERBOSE,
)
_ANY_SIGN = re.compile('[-:"“”]')
_RANGE = re.compile(rf"({NUMBER})?\.\.({NUMBER})?")
_REPEAT_MARK = re.compile(r"-\d\)?")
"""Lyrics mark a line that is sung twice with `-2`."""


class Phrase(NamedTuple):
    text: str
    in_title: bool = False


class Value(NamedTuple):
    field: str
    text: str


class Range(NamedTuple):
    field: str
    low: float
    high: float


Test = Phrase | Value | Range


class Query(NamedTuple):
    text: str
    """The words to rank by."""
    required: tuple[Test, ...] = ()
    excluded: tuple[Test, ...] = ()

    def tests(self) -> list[tuple[Test, bool]]:
        """Each distinct one, and whether it is required."""
        pairs = [(x, True) for x in self.required] + [(x, False) for x in self.excluded]
        return list(dict.fromkeys(pairs))


def parse(text: str, is_field: Callable[[str], bool]) -> Query:
    """`is_field` says which names may stand before a colon."""
    if not _ANY_SIGN.search(text):
        return Query(text)
    is_field = cache(is_field)
    required: list[Test] = []
    excluded: list[Test] = []

    def ranked_by(clause: re.Match[str]) -> str:
        test = _test(clause, is_field)
        if test is None:
            return clause[0]
        (excluded if clause["minus"] else required).append(test)
        return test.text if isinstance(test, Phrase) and not clause["minus"] else ""

    return Query(_CLAUSE.sub(ranked_by, text), tuple(required), tuple(excluded))


def _test(clause: re.Match[str], is_field: Callable[[str], bool]) -> Test | None:
    value = clause["quoted"] or clause["bare"] or ""
    if not WORD.search(value) or _REPEAT_MARK.fullmatch(clause[0]):
        return None
    if not clause["field"]:
        is_excluded = clause["minus"] and WORD.match(value) and not value.endswith("-")
        return Phrase(value) if clause["quoted"] or is_excluded else None
    name = field_name(clause["field"])
    if name == TITLE:
        return Phrase(value, in_title=True)
    if not is_field(name):
        return None
    if ends := _RANGE.fullmatch(value):
        low = number_of(ends[1]) if ends[1] else -math.inf
        high = number_of(ends[2]) if ends[2] else math.inf
        return Range(name, min(low, high), max(low, high))
    return Value(name, value)
