"""Selecting the names of a field that a filter means, in whatever spelling and script."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from lipisearch.derom.romanizer import usual_spellings
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.readings import is_likely
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.fields.catalog import FEW_VALUES, FieldCatalog, Values
from lipisearch.indexer.fields.field import Field
from lipisearch.indexer.fields.lists import items_of
from lipisearch.indexer.fields.terms import field_terms, word_key
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.filter.selection import Selection
from lipisearch.retrieval.names.lookup import NameIndex
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import SCRIPTS, Script, needs_models, script_of, scripts_in
from lipisearch.text.tokens import WORD

_READINGS, _MOST_WORDS = 3, 12
_NEAREST_LANGUAGE = "hi"
"""Roman words are read in this language for a script that has none."""
_STRAY = 0.01
"""A surname that stands alone this much more rarely than the first name is not a second person."""


class FieldNames:
    """The distinct values of a field of names, and what finds them."""

    def __init__(self, field: Field, values: Values) -> None:
        self._field, self._values = field, values

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self._values.texts, self._values.counts)

    @cached_property
    def _rows(self) -> dict[Hashable, list[int]]:
        rows = defaultdict(list)
        for row, key in enumerate(self._field.keys(self._values.texts)):
            if key is not None:
                rows[key].append(row)
        return rows

    @cached_property
    def _scripts(self) -> Sequence[Script]:
        return scripts_in("".join(self._values.texts))

    def spelled(self, text: str) -> Selection:
        """The spellings of this one name."""
        return Selection(self._values.terms[self._spellings(text)])

    def has_all(self, words: list[str]) -> bool:
        """Whether one name has all these words."""
        rows = self.index.matching(" ".join(words)).tolist()
        return any(len(WORD.findall(self._values.texts[row])) >= len(words) for row in rows)

    def matching(self, text: str) -> Selection:
        """The names that have these words, or that are short for them.

        In a field of lists, `lata, rafi` and `lata rafi` ask for both people. Otherwise words of
        different names count only if no one name has them all, so `anil kumar` does not find a duet
        of Anil Rao and Hemant Kumar.
        """
        rows, words = self.index.matching(text), WORD.findall(text)
        if self._field.is_split and len(words) > 1:
            if len(names := self._several(text, words, rows)) > 1:
                return Selection(
                    words=([self._values.terms[self.index.matching(x)] for x in names],)
                )
            if len(rows):
                return Selection(self._values.terms[rows])
        if len(rows) and any(map(str.isdecimal, text)):  # by its words, 1.5 kg would be 1 kg
            return Selection(self._values.terms[rows])
        found = _with_words(self._field.name, text, self._scripts)
        return found._replace(terms=self._values.terms[rows])

    def _several(self, text: str, words: list[str], rows: Array) -> list[str]:
        """The names that a text lists. `rows` are what it matches as one name."""
        texts = self._values.texts
        if any(len(WORD.findall(texts[row])) >= len(words) for row in rows.tolist()):
            return [text]
        if len(items := items_of(text)) > 1:
            return items[:_MOST_WORDS]
        for cut in range(1, min(len(words), _MOST_WORDS)):
            halves = [" ".join(words[:cut]), " ".join(words[cut:])]
            fewer, more = sorted(self._values.counts[self._spellings(x)].sum() for x in halves)
            if fewer > _STRAY * more:
                return halves
        return [text]

    def _spellings(self, text: str) -> list[int]:
        (key,) = self._field.keys([text])
        return self._rows.get(key, [])


def with_words(field: str, text: str, fields: FieldCatalog) -> Selection:
    """The documents whose field has all these words, as typed or as another script writes them."""

    def scripts() -> Sequence[Script]:
        values = fields.values_within(field, False, FEW_VALUES)
        return scripts_in("".join(values.texts)) if values else list(SCRIPTS.values())

    return _with_words(field, text, fields.kept((Script, field), scripts))


def _with_words(field: str, text: str, scripts: Sequence[Script]) -> Selection:
    """`scripts` are the native ones that the field may have. No other's models are loaded."""
    if not (words := list(dict.fromkeys(WORD.findall(text)))):
        return Selection()
    keys = [set(map(word_key, each)) for each in _in_other_scripts(words, scripts)]
    return Selection(words=([field_terms((field, key) for key in each) for each in keys],))


def _in_other_scripts(words: list[str], scripts: Sequence[Script]) -> list[list[str]]:
    """Each word, how people type it, and its likely readings in `scripts`."""
    spellings = [[word, *more] for word, more in zip(words, usual_spellings(words), strict=True)]
    for script in scripts:
        checkpoint()
        romans = [
            max(own[:2], key=str.isascii)
            if needs_models(script_of(own[0]), script.name)
            else own[0]
            for own in spellings
        ]
        lang = list(LANGUAGES).index(script.language or _NEAREST_LANGUAGE)
        analysis, natives = read_in(tokenize(romans), [lang], _READINGS)
        likely = is_likely(analysis)
        for row, word in enumerate(analysis.texts):
            span = slice(*analysis.starts[row : row + 2])
            spellings[word] += (natives[form] for form in analysis.readings[span][likely[span]])
    return spellings
