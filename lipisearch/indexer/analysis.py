"""What the analyzer makes of a batch of texts, and the letters and terms that follow from it."""

from typing import NamedTuple

import numpy as np

from lipisearch.derom.letters import WORD_START
from lipisearch.indexer.terms import GRAM_FOLD, SOUND_TO_TITLE, fold, grams
from lipisearch.kernel import Array, kernel
from lipisearch.ragged import Ragged


class Analysis(NamedTuple):
    """Rows of words. A row is one text read in one language."""

    texts: Array
    """Per row: which text it is."""
    langs: Array
    """Per row: the language's place in `LANGUAGES`."""
    starts: Array
    """Where each row's words start, and where the last row's end."""
    spellings: Array
    """Per word: its spelling term."""
    readings: Array
    """Per word: its readings as places in `forms`. The best is first; -1 fills the rest."""
    doubts: Array
    """Per word and reading: how many nats it is behind the best."""
    forms: Ragged
    """The canonical letters of each distinct reading."""
    sounds: Array
    """Per form: its sound term, or 0."""


@kernel
def best_letters(analysis: Analysis) -> Ragged:
    """Per row, the letters of its words' best readings, each word's first with `WORD_START`."""
    forms, best = analysis.forms, analysis.readings[:, 0]
    letters = np.empty((forms.starts[best + 1] - forms.starts[best]).sum(), np.uint8)
    word_starts = np.zeros(len(best) + 1, np.int64)
    for w, form in enumerate(best):
        size = word_starts[w]
        for i in range(forms.starts[form], forms.starts[form + 1]):
            letters[size] = forms.values[i]
            size += 1
        letters[word_starts[w]] |= WORD_START
        word_starts[w + 1] = size
    return Ragged(letters, word_starts[analysis.starts])


@kernel
def best_terms(analysis: Analysis, letters: Ragged, title_words: Array, sizes: Array) -> Ragged:
    """Per row, the grams of its `letters`, then each word's terms."""
    terms = np.empty(len(sizes) * len(letters.values) + 3 * len(analysis.spellings), np.int64)
    starts, folded = np.zeros_like(analysis.starts), np.empty_like(letters.values)
    size = 0
    for row in range(len(starts) - 1):
        count = fold(
            letters.values[letters.starts[row] : letters.starts[row + 1]], GRAM_FOLD, folded
        )
        size += grams(folded[:count], sizes, terms[size:])
        for w in range(analysis.starts[row], analysis.starts[row + 1]):
            sound = analysis.sounds[analysis.readings[w, 0]]
            terms[size], terms[size + 1] = analysis.spellings[w], sound
            terms[size + 2] = sound + SOUND_TO_TITLE
            in_title = w - analysis.starts[row] < title_words[row]
            size += 2 + in_title if sound else 1
        starts[row + 1] = size
    return Ragged(terms[:size], starts)
