"""Selecting the names of a field that a filter means, in whatever spelling and script."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from lipisearch.derom.romanizer import usual_spellings
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.readings import is_likely
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.fields.catalog import Field, FieldCatalog, Values
from lipisearch.indexer.fields.terms import field_terms, word_key
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.retrieval.filter.selection import Selection
from lipisearch.retrieval.names.lookup import NameIndex
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.tokens import WORD

_READINGS = 3


class FieldNames:
    """The distinct values of a field of names, and what finds them."""

    def __init__(self, field: Field, values: Values, fields: FieldCatalog) -> None:
        self._field, self._values, self._keys_of = field, values, fields.keys

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self._values.texts, self._values.counts)

    @cached_property
    def _rows(self) -> dict[Hashable, list[int]]:
        rows = defaultdict(list)
        for row, key in enumerate(self._keys_of(self._field.name, self._values.texts)):
            if key is not None:
                rows[key].append(row)
        return rows

    @cached_property
    def _are_roman(self) -> bool:
        return all(map(str.isascii, self._values.texts))

    def spelled(self, text: str) -> Selection:
        """The spellings of this one name."""
        (key,) = self._keys_of(self._field.name, [text])
        return Selection(self._values.terms[self._rows.get(key, [])])

    def matching(self, text: str) -> Selection:
        """The names that have these words, or that are short for them.

        In a list, the words of different names count only if no one name has them all. So
        `lata rafi` finds their duets, but `anil kumar` not those of Anil Rao and Hemant Kumar.
        """
        terms = self._values.terms[self.index.matching(text)]
        if len(terms) and self._field.is_split and len(WORD.findall(text)) > 1:
            return Selection(terms)
        words = with_words(self._field.name, text, not (self._are_roman and text.isascii()))
        return words._replace(terms=terms)


def with_words(field: str, text: str, across_scripts: bool = True) -> Selection:
    """The documents whose field has all these words, as typed or as another script writes them."""
    if not (words := list(dict.fromkeys(WORD.findall(text)))):
        return Selection()
    spellings = _spellings(words) if across_scripts else [[word] for word in words]
    keys = [set(map(word_key, each)) for each in spellings]
    return Selection(words=([field_terms((field, key) for key in each) for each in keys],))


def _spellings(words: list[str]) -> list[list[str]]:
    checkpoint()
    analysis, natives = read_in(tokenize(words), range(len(LANGUAGES)), _READINGS)
    spellings = [[word, *more] for word, more in zip(words, usual_spellings(words), strict=True)]
    likely = is_likely(analysis)
    for row, word in enumerate(analysis.texts):
        span = slice(*analysis.starts[row : row + 2])
        spellings[word] += (natives[form] for form in analysis.readings[span][likely[span]])
    return spellings
