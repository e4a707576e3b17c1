"""Presets: the sets of terms that an index can be built with.

The default preset makes the kinds of terms in `terms`. The others are baselines: the four runs of
Jain (FIRE 2015), and plain words.

| preset | `दुखी लड़के` has n-grams of | n |
|---|---|---|
| fire-run1 | the stems `दुख`, `लड़क` | 1 |
| fire-run2 | the characters of `दखलड़क` | 2 to 6 |
| fire-run3 | the characters of `दउखईलड़कए` | 2 to 6 |
| fire-run4 | the stems | 2 to 6 |
| plain | the words as they were written | 1 |
"""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis, best_letters, best_terms
from lipisearch.indexer.analysis.terms import GRAM, term_of
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_strings, hash_values
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.normalization import plain_word
from lipisearch.text.stems import native_stems

DEFAULT = "default"
"""The name of the preset that an index gets unless the user chooses one."""

_Terms = Callable[[Analysis, list[str], Ragged, Array], Ragged]
_Units = Callable[[Analysis, list[str]], tuple[Ragged, Array]]
"""Returns lists of the units that n-grams are made of, and which list belongs to each word."""


class Preset(NamedTuple):
    """How a preset makes its terms, and what a search can do with them."""

    make_terms: _Terms
    """It takes a reading, each row's letters, and how many of its first words are a title."""
    scorer: str
    """The name of the default scorer."""
    scorer_parameters: Mapping[str, float] = {}
    """Those that differ from the scorer's own defaults."""
    aligns: bool = False
    """Whether a search reranks its candidates by alignment, unless the user says otherwise."""
    has_word_terms: bool = False
    """Whether words have sound, stem and spelling terms, which a query weighs by their kind."""
    has_skeletons: bool = False
    """Whether skeleton terms can rule out the documents that cannot contain a phrase."""
    completes: bool = False
    """Whether prefix terms can find a word that is still being typed."""

    def terms(self, analysis: Analysis, natives: list[str]) -> Ragged:
        """The terms of each row, if none has a title."""
        no_titles = np.zeros(len(analysis.texts), np.int64)
        return self.make_terms(analysis, natives, best_letters(analysis), no_titles)


def _default_terms(analysis: Analysis, _: list[str], letters: Ragged, titles: Array) -> Ragged:
    return best_terms(analysis, letters, titles)


def _ngrams_of(units_of: _Units, shortest: int, longest: int) -> _Terms:
    def terms(analysis: Analysis, natives: list[str], letters: Ragged, titles: Array) -> Ragged:
        units, rows = units_of(analysis, natives)
        units = Ragged(units.values.astype(np.uint64), units.starts)
        return _ngrams(units, rows.copy(), analysis.starts, shortest, longest)

    return terms


@kernel
def _ngrams(units: Ragged, rows: Array, starts: Array, shortest: int, longest: int) -> Ragged:
    """Each text's n-grams, across word boundaries. Word `w` has the units of `rows[w]`."""
    joined = np.empty((units.starts[rows + 1] - units.starts[rows]).sum(), np.uint64)
    terms = np.empty((longest - shortest + 1) * len(joined), np.int64)
    term_starts, size = np.zeros_like(starts), 0
    for text in range(len(starts) - 1):
        count = 0
        for row in rows[starts[text] : starts[text + 1]]:
            for i in range(units.starts[row], units.starts[row + 1]):
                joined[count] = units.values[i]
                count += 1
        for n in range(shortest, longest + 1):
            for i in range(count - n + 1):
                terms[size] = term_of(hash_values(joined[i : i + n], n), GRAM)
                size += 1
        term_starts[text + 1] = size
    return Ragged(terms[:size], term_starts)


def _singly(values: Array) -> Ragged:
    return Ragged(values, np.arange(len(values) + 1))


def _stems(analysis: Analysis, natives: list[str]) -> tuple[Ragged, Array]:
    stems = native_stems(list(map(plain_word, natives)))
    return _singly(hash_strings(stems)), analysis.readings[:, 0]


def _spellings(analysis: Analysis, natives: list[str]) -> tuple[Ragged, Array]:
    return _singly(analysis.written[:, 0]), np.arange(len(analysis.written))


@cache
def _vowels() -> dict[int, str]:
    """Maps each vowel sign of the Indic scripts to the independent vowel of the same name."""
    names = {unicodedata.name(chr(point), ""): chr(point) for point in range(0x900, 0xD80)}
    return {
        ord(sign): names.get(name.replace("VOWEL SIGN", "LETTER"), sign)
        for name, sign in names.items()
        if "VOWEL SIGN" in name
    }


def _characters(keep_vowels: bool) -> _Units:
    def units(analysis: Analysis, natives: list[str]) -> tuple[Ragged, Array]:
        table = _vowels() if keep_vowels else dict.fromkeys(_vowels(), "")
        words = [plain_word(word).translate(table) for word in natives]
        return Ragged.of_strings(words), analysis.readings[:, 0]

    return units


PRESETS = {
    DEFAULT: Preset(
        _default_terms, "bm25", aligns=True, has_word_terms=True, has_skeletons=True, completes=True
    ),
    "fire-run1": Preset(_ngrams_of(_stems, 1, 1), "dfr"),
    "fire-run2": Preset(_ngrams_of(_characters(keep_vowels=False), 2, 6), "dfr"),
    "fire-run3": Preset(_ngrams_of(_characters(keep_vowels=True), 2, 6), "dfr"),
    "fire-run4": Preset(_ngrams_of(_stems, 2, 6), "dfr"),
    "plain": Preset(_ngrams_of(_spellings, 1, 1), "bm25", {"k1": 1.2, "b": 0.75}),
}
