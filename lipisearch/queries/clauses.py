"""Cutting a query into clauses: words, phrases and filters, each of which may be negated."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.indexer.schema import field_name
from lipisearch.queries.conditions import Filter, Phrase, Value
from lipisearch.text.tokens import WORD

TITLE = "title"
IsField = Callable[[str], bool]

_EXACT, _QUOTED = r'="(?:[^"]|"")*+"', r'["“”][^"“”]*+["“”]'
_SINGLE_QUOTED = r"['‘][^'‘’]++['’](?!\w)"
_COMPARISON = r"(?:[<>]=?|=[<>]|[≤≥])"
_START = re.compile(r"(?<!\S)\S")
_BARE = re.compile(r"\S*")
_PHRASE = re.compile(rf"(?P<sign>[-+!]?)(?P<quoted>{_QUOTED})(?=[\s.,;?!]|$)")
_HEAD = re.compile(r'(?P<sign>[-+!]?)(?P<names>(?:[^\s:"“”]{1,200}:){1,3})')
_OPERATOR_HEAD = re.compile(
    rf'(?P<sign>[-+!]?)(?P<name>[^\s:"“”<>=!≤≥]{{1,200}})'
    rf"(?:(?P<equal>==?|!=)(?=[^\s<>])| ?(?={_COMPARISON} ?[-+]?\d)| (?P<spaced>==?|!=) (?=\d))"
)
_VALUE = re.compile(
    rf"""[\[{{] \S+ \ (?i:to) \ \S+ [\]}}]
    | (?: \ ? {_COMPARISON} \ ? (?=[-+]?\d) )?
      (?: {_EXACT} | {_QUOTED} | (?<=[:|=]) {_SINGLE_QUOTED} | \S )*
      (?: (?<=[\ds]) \ (?: (?i:to) | [-–—] | \.\. | से | থেকে ) \ \d\S* )?""",
    re.VERBOSE,
)
"""A value ends at a space outside of quotes, except in a range such as `1960 to 1969`."""
_ALTERNATIVE = re.compile(
    rf"\s*(?:(?:{_EXACT}|{_COMPARISON}?=?{_QUOTED})\s*(?=\||OR\s|$)|(?:(?!\sOR\s)[^|])*)"
)
_SEPARATOR = re.compile(r"\|\|?|\s*OR\s")
_QUOTES = re.compile('["“”]')
_CLOSED = re.compile(rf'(?:{_EXACT}|{_QUOTED}|[^"“”]|(?<=\w)["”](?!\w))*+')
_END_MARKS = re.compile(r"(?:(?<![,;।،؛۔])[,;।،؛۔]++|(?<!\.)\.|(?<=[\"”])[?!؟]++)$")
_REPEAT_MARK = re.compile(r"-\d\)?")
"""Lyrics mark a line that is sung twice with `-2`."""


class Clause(NamedTuple):
    start: int
    end: int
    text: str
    condition: Phrase | Filter | None = None
    """None for plain text."""
    is_negated: bool = False


def clauses_of(query: str, is_field: IsField) -> Iterator[Clause]:
    end = 0
    while found := _START.search(query, end):
        start = found.start()
        clause = _filter_at(query, start, is_field) or _words_at(query, start)
        end = clause.end
        yield clause


def _words_at(query: str, start: int) -> Clause:
    if (found := _PHRASE.match(query, start)) and WORD.search(found[0]):
        phrase = Phrase(found["quoted"][1:-1])
        return Clause(start, found.end(), found[0], phrase, found["sign"] in ("-", "!"))
    text = _matched(_BARE, query, start)
    word, end = text[1:], start + len(text)
    is_negated = text[0] == "-" and WORD.match(word) and not _REPEAT_MARK.fullmatch(text)
    if is_negated and not word.endswith("-") and (":" not in word or has_visarga(word)):
        return Clause(start, end, text, Phrase(word), True)
    return Clause(start, end, text)


def has_visarga(text: str) -> bool:
    """Whether the first colon is part of a word, as in दु:ख."""
    return bool((word := WORD.match(text)) and ":" in word[0])


def _filter_at(query: str, start: int, is_field: IsField) -> Clause | None:
    if head := _HEAD.match(query, start):
        name, at = field_at(query, head.end("sign"), head.end(), is_field)
        is_negated = head["sign"] in ("-", "!")
        if has_visarga(query[head.end("sign") : head.end() + 1]):
            return None
    elif (head := _OPERATOR_HEAD.match(query, start)) and is_field(field_name(head["name"])):
        name, at = field_name(head["name"]), head.end()
        is_negated = (head["sign"] in ("-", "!")) != ("!=" in (head["equal"], head["spaced"]))
    else:
        return None
    if not (name and (typed := _matched(_VALUE, query, at))):
        return None
    end, value = at + len(typed), _END_MARKS.sub("", typed.strip())
    if name == TITLE and not WORD.search(value):
        return None
    if not _CLOSED.fullmatch(value):
        raise LipisearchError(f"{query[start:end][:60]!r} has a quote that is not closed")
    return Clause(start, end, query[start:end], condition_on(name, value, is_field), is_negated)


def field_at(text: str, start: int, end: int, is_field: IsField) -> tuple[str, int]:
    """The field that `text` names before a colon, and where its value starts; or an empty name.

    A name may have a colon itself, as `og:title` does.
    """
    while (end := text.rfind(":", start, end)) >= 0:
        if (name := field_name(text[start:end])) == TITLE or is_field(name):
            return name, end + 1
    return "", start


def condition_on(field: str, text: str, is_field: IsField) -> Phrase | Filter:
    """The condition that all of `text` puts on a field. It may have alternatives."""
    values, at = list[Value](), 0
    while True:
        typed = _matched(_ALTERNATIVE, text, at)
        at, typed = at + len(typed), typed.strip()
        if values and (head := _HEAD.match(typed)):  # as in singer:rafi|singer:mukesh
            name, start = field_at(typed, 0, head.end(), is_field)
            field, typed = name or field, typed[start:]
        values.append(_value(field, typed))
        if not (separator := _SEPARATOR.match(text, at)):
            break
        at = separator.end()
    if not all(value.text for value in values):
        raise LipisearchError(f"{f'{field}:{text}'[:60]!r} lacks a value")
    if all(value.field != TITLE for value in values):
        return Filter(tuple(values))
    if len(values) > 1:
        raise LipisearchError("title: takes one word or phrase, and no alternatives")
    if not values[0].is_quoted and re.search(r"^[<>=(]|\*", text):
        raise LipisearchError("title: takes words, and no comparison, bracket or wildcard")
    return Phrase(values[0].text, in_title=True)


def _value(field: str, typed: str) -> Value:
    if re.fullmatch(_EXACT, typed):
        return Value(field, typed[2:-1].replace('""', '"'), True, True)
    is_exact = typed.startswith("=") and not re.match(_COMPARISON, typed)
    text = typed.lstrip("= ") if is_exact else typed
    if re.fullmatch(f"{_QUOTED}|{_SINGLE_QUOTED}", text):
        return Value(field, text[1:-1].strip(), True, is_exact)
    return Value(field, text if is_exact else _QUOTES.sub("", text), is_exact, is_exact)


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    """What a pattern that cannot fail matches at `start`."""
    found = pattern.match(text, start)
    assert found
    return found[0]
