"""Which documents pass a query's filters."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Protocol, Self, TypeVar

import numpy as np

from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.derom.romanizer import usual_spellings
from lipisearch.derom.spelling import plain_word
from lipisearch.derom.tokens import WORD
from lipisearch.indexer.analyzer import read
from lipisearch.indexer.metadata import field_terms, name_term, number_of, word_key
from lipisearch.indexer.texts import tokenize
from lipisearch.indexer.traits import LABELS, SCRIPTS
from lipisearch.kernel import Array
from lipisearch.queries.syntax import Range, Value
from lipisearch.retrieval.phrases import LIKELY

_SCRIPT, _LANG = "script", "lang"
_READINGS = 3
_SYNONYMS = {
    _SCRIPT: [("roman", "latin"), ("bengali", "bangla")],
    _LANG: [(ENGLISH, "english"), *((code, x.name.lower()) for code, x in LANGUAGES.items())],
}
TRAITS = tuple(_SYNONYMS)


class Documents(Protocol):
    """A set of them: flags, or a query."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


_Set = TypeVar("_Set", bound=Documents, covariant=True)


class Sets(Protocol[_Set]):
    def having(self, terms: Array) -> _Set:
        """Any of these field terms."""

    def in_range(self, test: Range) -> _Set: ...

    def detected(self, is_script: bool, numbers: list[int]) -> _Set:
        """Any of these places in `SCRIPTS`, or else in `LABELS`."""


def passed(test: Value | Range, parts: Sequence[Sets[_Set]]) -> list[_Set]:
    """For each part of an index."""
    if isinstance(test, Range):
        return [part.in_range(test) for part in parts]
    if test.field in TRAITS:
        return [_with_trait(part, test) for part in parts]
    number, words = number_of(test.text), dict.fromkeys(WORD.findall(test.text))
    terms = [field_terms((test.field, key) for key in _keys(word)) for word in words]
    return [
        reduce(and_, map(part.having, terms)) | part.in_range(Range(test.field, number, number))
        for part in parts
    ]


def _keys(word: str) -> set[str]:
    """The word as it is, and as it would be written in the other scripts."""
    analysis, natives = read(tokenize([word]), np.ones((1, len(LANGUAGES)), bool), _READINGS)
    likely = analysis.readings[(analysis.readings >= 0) & (analysis.doubts <= LIKELY)]
    (romans,) = usual_spellings([word])
    return set(map(word_key, [word, *romans, *(natives[form] for form in likely)]))


def _with_trait(part: Sets[_Set], test: Value) -> _Set:
    """A document's own field of this name overrules what was detected."""
    value, is_script = plain_word(test.text), test.field == _SCRIPT
    names = next((names for names in _SYNONYMS[test.field] if value in names), (value,))
    numbers = [i for i, name in enumerate(SCRIPTS if is_script else LABELS) if name in names]
    own = part.having(field_terms((test.field, word_key(name)) for name in names))
    return own | ~part.having(name_term(test.field)) & part.detected(is_script, numbers)
