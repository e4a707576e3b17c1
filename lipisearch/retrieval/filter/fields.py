"""Which documents pass a query's filters."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Protocol, Self, TypeVar

from lipisearch.derom.romanizer import usual_spellings
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.indexer.analysis.readings import is_likely
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.shapes import read
from lipisearch.indexer.fields.terms import Scale, field_terms, name_term, word_key
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Range, Value
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_word
from lipisearch.text.tokens import WORD

_SCRIPT, _LANG = "script", "lang"
_READINGS = 3
_SYNONYMS = {
    _SCRIPT: [("roman", "latin"), ("bengali", "bangla")],
    _LANG: [(ENGLISH, "english"), *((code, x.name.lower()) for code, x in LANGUAGES.items())],
}
DETECTED = {_SCRIPT: SCRIPTS, _LANG: LABELS}  # the fields that every document has


class Documents(Protocol):
    """A set of documents: an array of flags in a folder, or a query on a cluster."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


_Set = TypeVar("_Set", bound=Documents, covariant=True)


class FieldLookup(Protocol[_Set]):
    """Finds documents by their fields, in one part of an index."""

    def having(self, terms: Array) -> _Set:
        """The documents with any of these field terms."""

    def in_range(self, field: str, scale: Scale, low: float, high: float) -> _Set:
        """The documents with a number from `low` to `high`, both included, on a field's scale."""

    def detected(self, is_script: bool, numbers: list[int]) -> _Set:
        """The documents whose script or language has one of these indices in `DETECTED`."""


def passing(
    condition: Value | Range, fields: FieldCatalog, parts: Sequence[FieldLookup[_Set]]
) -> list[_Set]:
    """The documents of each part that pass the filter."""
    if isinstance(condition, Range):
        return [part.in_range(condition.field, Scale.NUMBER, *condition[1:]) for part in parts]
    if condition.field in DETECTED and (names := detected_names(condition)):
        return [_with_detected(part, condition.field, names) for part in parts]
    number, words = read(condition.text).number, list(dict.fromkeys(WORD.findall(condition.text)))
    terms = [field_terms((condition.field, key) for key in keys) for keys in _keys(words)]
    equal = condition.field, Scale.NUMBER, number, number
    return [reduce(and_, map(part.having, terms)) | part.in_range(*equal) for part in parts]


def _keys(words: list[str]) -> list[set[str]]:
    """The keys of each word as it was typed, and as the other scripts would write it."""
    checkpoint()
    analysis, natives = read_in(tokenize(words), range(len(LANGUAGES)), _READINGS)
    spellings = [[word, *more] for word, more in zip(words, usual_spellings(words), strict=True)]
    likely = is_likely(analysis)
    for row, word in enumerate(analysis.texts):
        span = slice(*analysis.starts[row : row + 2])
        spellings[word] += (natives[form] for form in analysis.readings[span][likely[span]])
    return [set(map(word_key, variants)) for variants in spellings]


def detected_names(condition: Value) -> tuple[str, ...]:
    """All names of the script or language that a filter gives; or none, if we do not detect it."""
    value = plain_word(condition.text)
    names = next((names for names in _SYNONYMS[condition.field] if value in names), (value,))
    return names if names[0] in DETECTED[condition.field] else ()


def _with_detected(part: FieldLookup[_Set], field: str, names: tuple[str, ...]) -> _Set:
    """A metadata field of this name takes precedence over what was detected."""
    detected = part.detected(field == _SCRIPT, [DETECTED[field].index(names[0])])
    stated = part.having(field_terms((field, word_key(name)) for name in names))
    return stated | ~part.having(name_term(field)) & detected
