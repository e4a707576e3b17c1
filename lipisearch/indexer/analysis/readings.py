"""What the analyzer makes of a batch of texts, and the letters and terms that follow from it."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.terms import last_grams, letter_terms, title_term
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.letters import LINE_START, WORD_START

WORD_TERMS = 5
"""The most terms that one word has."""
LIKELY = 3.0
"""Filters, phrases and completion accept a reading that is within this many nats of the best."""


class Analysis(NamedTuple):
    """The words of a batch of texts, and their readings.

    A *row* is one text read in one language. Rows are sorted by language, and the per-word arrays
    hold their words one row after another. A *form* is a distinct reading, which words share.
    """

    texts: Array
    """Per row: the index of its text in the batch."""
    langs: Array
    """Per row: the index of its language in `LANGUAGES`."""
    starts: Array
    """Where each row's words start, and where the last row's end."""
    written: Array
    """Per word: its `written_terms`."""
    line_starts: Array
    """Per word: whether it is the first of its line."""
    rarities: Array
    """Per word: the negative log frequency of its best reading in the language at large."""
    readings: Array
    """Per word: its readings as indexes into `forms`, best first, padded with -1."""
    costs: Array
    """Per word and reading: how many nats less likely it is than the best."""
    forms: Ragged
    """Per form: its canonical letters."""
    spoken: Array
    """Per form: its sound and stem terms, or 0."""


def is_likely(analysis: Analysis) -> Array:
    """Per word and reading: whether there is such a reading, and it is within `LIKELY`."""
    return (analysis.readings >= 0) & (analysis.costs <= LIKELY)


@kernel
def best_letters(analysis: Analysis) -> Ragged:
    """Each row's letters, from its words' best readings. Word and line starts are flagged."""
    forms, best = analysis.forms, analysis.readings[:, 0]
    word_starts, total = np.zeros(len(best) + 1, np.int64), 0
    for form in best:
        total += forms.starts[form + 1] - forms.starts[form]
    letters = np.empty(total, np.uint8)
    for w, form in enumerate(best):
        size = word_starts[w]
        for i in range(forms.starts[form], forms.starts[form + 1]):
            letters[size] = forms.values[i]
            size += 1
        letters[word_starts[w]] += LINE_START if analysis.line_starts[w] else WORD_START
        word_starts[w + 1] = size
    starts = np.empty(len(analysis.starts), np.int64)
    for row, w in enumerate(analysis.starts):
        starts[row] = word_starts[w]
    return Ragged(letters, starts)


@inline
def _append(terms: Array, size: int, term: int) -> int:
    """Write `term` after the first `size`, unless it is 0; return the new size."""
    terms[size] = term
    return size + (term != 0)


@inline
def append_written(analysis: Analysis, word: int, terms: Array, size: int) -> int:
    size = _append(terms, size, analysis.written[word, 0])
    return _append(terms, size, analysis.written[word, 1])


@inline
def append_spoken(analysis: Analysis, form: int, in_title: bool, terms: Array, size: int) -> int:
    sound, stem = analysis.spoken[form, 0], analysis.spoken[form, 1]
    size = _append(terms, _append(terms, size, sound), stem)
    return _append(terms, size, title_term(sound)) if in_title and sound else size


@kernel
def best_terms(analysis: Analysis, letters: Ragged, title_words: Array) -> Ragged:
    """Each row's default terms: the grams and skeletons of its `letters`, then its words'."""
    terms = np.empty(3 * len(letters.values) + WORD_TERMS * len(analysis.written), np.int64)
    starts, size = np.zeros(len(analysis.starts), np.int64), 0
    for row in range(len(starts) - 1):
        text = letters.values[letters.starts[row] : letters.starts[row + 1]]
        size += letter_terms(text, terms[size:])
        size += last_grams(text, terms[size:])
        for w in range(analysis.starts[row], analysis.starts[row + 1]):
            in_title = w - analysis.starts[row] < title_words[row]
            size = append_written(analysis, w, terms, size)
            size = append_spoken(analysis, analysis.readings[w, 0], in_title, terms, size)
        starts[row + 1] = size
    return Ragged(terms[:size], starts)
