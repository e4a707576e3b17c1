"""The query language. Anything that is not one of these forms is plain text.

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
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.indexer.schema import field_name
from lipisearch.limits import MAX_CONDITIONS, MAX_QUERY
from lipisearch.text.tokens import WORD

TITLE = "title"

_CLAUSE = re.compile(
    r"""(?<!\S) (?P<minus>-)? (?: (?P<field>[^\s:"“”]+): )?
        (?: ["“”] (?P<quoted>[^"“”]*) ["“”] (?=[\s.,;?!]|$) | (?P<bare>\S+) )""",
    re.VERBOSE,
)
_ANY_SIGN = re.compile('[-:"“”]')
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\.\.({_NUMBER})?")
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


Condition = Phrase | Value | Range


class Query(NamedTuple):
    """A parsed query: the words to rank by, and the conditions that a hit must pass."""

    text: str  # the syntax is blanked out, so each word stays at the offset where it was typed
    required: tuple[Condition, ...] = ()
    excluded: tuple[Condition, ...] = ()
    prefix: bool = False  # whether the user may still be typing

    def conditions(self) -> list[tuple[Condition, bool]]:
        """Each distinct condition, and whether it is required."""
        pairs = [(x, True) for x in self.required] + [(x, False) for x in self.excluded]
        return list(dict.fromkeys(pairs))

    def with_filters(self, filters: "Query", prefix: bool) -> "Query":
        required, excluded = self.required + filters.required, self.excluded + filters.excluded
        _check_limits(self.text, len(required) + len(excluded))
        return Query(self.text, required, excluded, prefix)

    @property
    def matches_all(self) -> bool:
        """Whether passing the conditions is enough to be a hit, without sharing any term."""
        if not (self.required or self.excluded):
            return False
        return any(isinstance(x, Phrase) for x in self.required) or not WORD.search(self.text)

    @property
    def is_unfinished(self) -> bool:
        """Whether the last word is taken for the start of a word."""
        words = WORD.findall(self.text) if self.prefix else []
        return bool(words) and self.text.endswith(words[-1])


def _check_limits(text: str, conditions: int = 0) -> None:
    if len(text) > MAX_QUERY:
        raise LipisearchError(f"a query has at most {MAX_QUERY:,} characters, not {len(text):,}")
    if conditions > MAX_CONDITIONS:
        raise LipisearchError(f"a query has at most {MAX_CONDITIONS} phrases and filters")


def parse(text: str, is_field: Callable[[str], bool], plain: bool = False) -> Query:
    """`is_field` says which names may stand before a colon. `plain` turns all syntax off."""
    _check_limits(text)
    if plain or not _ANY_SIGN.search(text):
        return Query(text)
    is_field = cache(is_field)
    required: list[Condition] = []
    excluded: list[Condition] = []

    def ranked_by(clause: re.Match[str]) -> str:
        if (condition := _condition(clause, is_field)) is None:
            return clause[0]
        (excluded if clause["minus"] else required).append(condition)
        kept = condition.text if isinstance(condition, Phrase) and not clause["minus"] else ""
        return (kept + " " * bool(clause["quoted"])).rjust(len(clause[0]))

    return Query(_CLAUSE.sub(ranked_by, text), tuple(required), tuple(excluded))


def _condition(clause: re.Match[str], is_field: Callable[[str], bool]) -> Condition | None:
    value = clause["quoted"] or clause["bare"] or ""
    if not WORD.search(value) or _REPEAT_MARK.fullmatch(clause[0]):
        return None
    if clause["field"] and (word := WORD.match(clause[0].removeprefix("-"))) and ":" in word[0]:
        value = clause[0].removeprefix("-")  # the colon stands for a visarga, as in दु:ख
    elif clause["field"]:
        return _on_field(field_name(clause["field"]), value, is_field)
    is_excluded = clause["minus"] and WORD.match(value) and not value.endswith("-")
    return Phrase(value) if clause["quoted"] or is_excluded else None


def parse_filters(texts: Sequence[str], is_field: Callable[[str], bool]) -> Query:
    """Each text is `field:value` or `-field:value`. The value runs to the end, without quotes."""
    _check_limits(" ".join(texts), len(texts))
    required: list[Condition] = []
    excluded: list[Condition] = []
    for text in texts:
        field, _, value = text.strip().removeprefix("-").partition(":")
        if not WORD.search(value):
            raise LipisearchError(f"a filter is field:value, and not {text[:60]!r}")
        if (condition := _on_field(field_name(field), value.strip(), is_field)) is None:
            raise LipisearchError(f"no document has the field {field[:60]!r} to filter by")
        (excluded if text.lstrip().startswith("-") else required).append(condition)
    return Query("", tuple(required), tuple(excluded))


def _on_field(name: str, value: str, is_field: Callable[[str], bool]) -> Condition | None:
    if name == TITLE:
        return Phrase(value, in_title=True)
    if not is_field(name):
        return None
    if ends := _RANGE.fullmatch(value):
        low = float(ends[1]) if ends[1] else -math.inf
        high = float(ends[2]) if ends[2] else math.inf
        return Range(name, min(low, high), max(low, high))
    return Value(name, value)
