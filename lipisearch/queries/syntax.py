"""The query language. Anything that is not one of these forms is plain text.

| typed | ranks by | keeps the documents that |
|---|---|---|
| `"dil ki baat"` | its words | have the phrase |
| `title:dil`, `title:"dil ki"` | its words | have it in the title |
| `singer:rafi`, `year:>1990` | | have such a value in that field |
| `singer:rafi OR year:1960` | | pass either filter |
| `-` and a word or any of these | | do not |

What looks like other syntax is an error if it stands beside one of these forms, since the user
then meant it as syntax. Among plain words it stays plain, and the query gets a note that says so.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.indexer.schema import field_name
from lipisearch.limits import MAX_ALTERNATIVES, MAX_CONDITIONS, MAX_QUERY
from lipisearch.queries.clauses import (
    TITLE,
    Clause,
    IsField,
    clauses_of,
    condition_on,
    field_at,
    has_visarga,
)
from lipisearch.queries.conditions import Condition, Filter, Ids, Phrase, Value, exact_filter
from lipisearch.text.tokens import WORD

__all__ = ["Condition", "Filter", "Ids", "Phrase", "Query", "Value", "exact_filter"]

_ANY_SIGN = re.compile('[-:"“”«<>=≤≥*]|OR|AND|NOT')
_QUOTES, _GUILLEMETS = frozenset('"“”'), re.compile("«([^«»]*)»")
"""Urdu keyboards have guillemets for quotes. Beside other quotes they may be part of a value."""
_OR, _AND, _NOT = ("OR", "|", "||"), ("AND", "&&"), ("NOT",)
_ALTERNATIVES = "alternatives are filters, as in singer:rafi|mukesh or singer:rafi OR year:1960"
_NAMED = re.compile(r"(?P<sign>[-+!(]*)(?P<name>[^\W\d][^\s:\"“”/]*):(?!//)(?P<value>.*)")
_FILTER_VALUE = re.compile(r"[<>=≤≥\"“]\S|.*\w\|\w|[-+]?\d+\.\.|\.\.\d")
_PROXIMITY = re.compile(r".*[\"”][~^]\d+")
_WILDCARD = re.compile(r"\w{2,}\*")


class UnknownField(NamedTuple):
    """A name before a colon that is no field's."""

    name: str
    is_meant: bool
    """Whether only a filter is written in that way."""


class Query(NamedTuple):
    """A parsed query: the words to rank by, and the conditions that a hit must pass."""

    text: str  # the syntax is blanked out, so each word stays at the offset where it was typed
    required: tuple[Condition, ...] = ()
    excluded: tuple[Condition, ...] = ()
    prefix: bool = False  # whether the user may still be typing
    notes: tuple[str, ...] = ()  # a sentence for each thing that looks like syntax, but is plain
    unknown: tuple[UnknownField, ...] = ()

    def conditions(self) -> list[tuple[Condition, bool]]:
        """Each distinct condition, and whether it is required."""
        pairs = [(x, True) for x in self.required] + [(x, False) for x in self.excluded]
        return list(dict.fromkeys(pairs))

    def with_filters(self, filters: "Query", prefix: bool) -> "Query":
        required, excluded = self.required + filters.required, self.excluded + filters.excluded
        if required or excluded:
            _check_conditions(required + excluded)
        return Query(self.text, required, excluded, prefix, self.notes, self.unknown)

    @property
    def matches_all(self) -> bool:
        """Whether passing the conditions is enough to be a hit, without sharing any term."""
        if not (self.required or self.excluded):
            return False
        return any(isinstance(x, Phrase | Ids) for x in self.required) or not WORD.search(self.text)

    @property
    def is_unfinished(self) -> bool:
        """Whether the last word is taken for the start of a word."""
        words = WORD.findall(self.text) if self.prefix else []
        return bool(words) and self.text.endswith(words[-1])


def _check_length(text: str) -> None:
    if len(text) > MAX_QUERY:
        raise LipisearchError(f"a query has at most {MAX_QUERY:,} characters, not {len(text):,}")


def _check_conditions(conditions: Sequence[object]) -> None:
    if len(conditions) > MAX_CONDITIONS:
        raise LipisearchError(f"a query has at most {MAX_CONDITIONS} phrases and filters")
    if sum(len(x.values) for x in conditions if isinstance(x, Filter)) > MAX_ALTERNATIVES:
        raise LipisearchError(f"a query's filters have at most {MAX_ALTERNATIVES} values")


def parse(text: str, is_field: IsField, plain: bool = False) -> Query:
    """`is_field` says which names may stand before a colon. `plain` turns all syntax off."""
    _check_length(text)
    if plain or not _ANY_SIGN.search(text):
        return Query(text)
    if "«" in text and _QUOTES.isdisjoint(text):
        text = _GUILLEMETS.sub(r"“\1”", text)
    is_field = cache(is_field)
    clauses = _with_operators(list(clauses_of(text, is_field)))
    required: list[Condition] = []
    excluded: list[Condition] = []
    letters = list(text)
    for start, end, typed, condition, is_negated in clauses:
        if condition:
            (excluded if is_negated else required).append(condition)
            kept = condition.text if isinstance(condition, Phrase) and not is_negated else ""
            letters[start:end] = (" " * max(typed.rfind(kept), 0) + kept).ljust(end - start)
    words = [clause.text for clause in clauses if not clause.condition]
    notes, unknown = _read_plain(words, is_field)
    if any(isinstance(x.condition, Filter) and y.text == "or" for x, y in pairwise(clauses)):
        notes += (f"The word after the filter, or, was searched as a word; {_ALTERNATIVES}.",)
    return Query("".join(letters), tuple(required), tuple(excluded), False, notes, unknown)


def _with_operators(clauses: list[Clause]) -> list[Clause]:
    """Make each OR, AND and NOT that stands beside a condition part of that condition's clause."""
    done: list[Clause] = []
    used, rest = set(), clauses[::-1]
    while rest:
        clause = rest.pop()
        before, after = done[-1] if done else None, rest[-1] if rest else None
        word, sides = clause.text, [x.condition if x else None for x in (before, after)]
        if all(isinstance(side, Filter) for side in sides) and word in ("or", "and", "not"):
            word = word.upper()
        if word in ("|", "||") and not all(sides):  # lyrics have these for a danda
            sides = [side if isinstance(side, Filter) else None for side in sides]
        if clause.condition or not any(sides) or word not in (*_OR, *_AND, *_NOT):
            done.append(clause)
            continue
        used.add(word)
        if word in _OR:
            rest[-1:] = [_either(done.pop() if done else None, after)]
        elif word in _NOT:
            if not (after and after.condition) or after.is_negated:
                raise LipisearchError(
                    "NOT goes before a filter or a phrase; exclude a word as -word"
                )
            rest[-1] = _from(clause.start, after)._replace(is_negated=True)
        elif before and before.condition and after:
            done[-1] = before._replace(end=clause.end)
        elif before and after:
            rest[-1] = _from(clause.start, after)
        else:
            raise LipisearchError("AND needs something on both sides, and can be left out")
    if used.intersection(_OR) and used.intersection(_AND):
        raise LipisearchError("AND beside OR is ambiguous; leave AND out, and OR binds first")
    return done


def _from(start: int, clause: Clause) -> Clause:
    return clause._replace(start=start, text=clause.text.rjust(clause.end - start))


def _either(first: Clause | None, second: Clause | None) -> Clause:
    if not (first and second) or not (
        isinstance(first.condition, Filter) and isinstance(second.condition, Filter)
    ):
        has_bracket = first and first.text.startswith("(")
        raise LipisearchError(
            f"{'brackets' if has_bracket else 'OR'} cannot stand there; {_ALTERNATIVES}"
        )
    if first.is_negated or second.is_negated:
        raise LipisearchError("OR cannot join an exclusion; to exclude several, write -singer:a|b")
    both = Filter(first.condition.values + second.condition.values)
    return first._replace(end=second.end, condition=both)


def _read_plain(
    words: list[str], is_field: IsField
) -> tuple[tuple[str, ...], tuple[UnknownField, ...]]:
    """Notes on the plain words that look like syntax, and the unknown fields that they name."""
    notes, unknown = [], []
    is_shouted = all(word == word.upper() for word in words) and " ".join(words).isascii()
    for word in words:
        if word in ("OR", "AND", "NOT") and not is_shouted:
            notes.append(
                f'{word} was searched as a word. Write "dil" to require a word, and -dil to '
                "exclude one."
            )
        elif _PROXIMITY.fullmatch(word):
            raise LipisearchError(f"{word[-60:]!r}: a phrase takes no distance or boost")
        elif _WILDCARD.fullmatch(word):
            notes.append(f"There are no wildcards, so {word[:60]} was searched without its star.")
        elif (named := _NAMED.fullmatch(word)) and not has_visarga(word[named.end("sign") :]):
            name, value = field_name(named["name"]), named["value"]
            if name != TITLE and not is_field(name):
                if WORD.search(value):
                    is_meant = "-" in named["sign"] or bool(_FILTER_VALUE.match(value))
                    unknown.append(UnknownField(name, is_meant))
            elif "(" in named["sign"] and value:
                raise LipisearchError(f"brackets do not group; {_ALTERNATIVES}")
            elif not value:
                notes.append(
                    f"{word} was searched as a word. A filter has no space after its colon."
                )
    return tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(unknown))


def parse_filters(
    texts: Sequence[str], is_field: IsField, advice: Callable[[str], str] = str
) -> Query:
    """Each text is `field:value` or `-field:value`. The value runs to the end, without quotes.

    `advice` says what to tell a user who named a field that does not exist.
    """
    _check_length(" ".join(texts))
    _check_conditions(texts)
    required: list[Condition] = []
    excluded: list[Condition] = []
    for text in texts:
        rest = text.strip().removeprefix("-")
        name, start = field_at(rest, 0, 600, is_field)
        typed, _, value = (rest[: start - 1], "", rest[start:]) if name else rest.partition(":")
        if not (WORD.search(value) or (name != TITLE and value.strip(" ."))):
            raise LipisearchError(f"a filter is field:value, and not {text[:60]!r}")
        if not name:
            problem = f"no document has the field {typed[:60]!r} to filter by"
            raise LipisearchError(f"{problem}; {advice(field_name(typed))}")
        condition = condition_on(name, value.strip(), is_field)
        (excluded if text.lstrip().startswith("-") else required).append(condition)
    return Query("", tuple(required), tuple(excluded))
