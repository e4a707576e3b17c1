"""Which queries need the table at all, and which of their words. A line of a song needs nothing."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import ENGLISH_STEM, KIND_SHIFT, LAST_DIGIT
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.settings import Settings

FEWEST_DOCS, ENOUGH_DOCS = 0.005, 0.02
"""Words are translated into a language that more than the first fraction of the documents are in,
and at full weight from the second. Fewer are most often documents whose language was mistaken."""
SHORT_WORDS, LONG_WORDS = 5, 8
"""Between these lengths, a query turns from a line or a few keywords into a question."""
LEAST_ENGLISH = 0.25
"""A word of a short query is looked up if its spelling is English with this probability."""
_MOST_DIGITS = 2

WORD = np.dtype(
    [
        ("word", np.int64),  # its index in the `Analysis`
        ("token", np.int64),  # its index among the distinct words, or 0 if that is not looked up
        ("form", np.int64),  # its best reading, or -1 if that is not looked up
        ("spelling_odds", np.float64),  # the log odds that its spelling is English
    ]
)


class Reach(NamedTuple):
    """The weights, from 0, of the kinds of alternatives that suit an index and the settings."""

    to_indic: float
    to_english: float
    questions_to_english: float  # these are worth translating for a single English document
    native_synonyms: float
    english_docs: float  # the fraction of the documents that are in English
    topic_power: float

    @classmethod
    def of(cls, lang_counts: Array, settings: Settings) -> "Reach":
        *langs, count = lang_counts.tolist()
        english, weight = count / max(sum(langs), 1), settings.translation_weight
        synonyms = settings.native_synonym_weight * _enough(1 - english)
        directions = weight * _enough(1 - english), weight * _enough(english), weight * (count > 0)
        return cls(*directions, synonyms, english, settings.topic_power)


def _enough(fraction: float) -> float:
    return min(max(fraction - FEWEST_DOCS, 0.0) / (ENOUGH_DOCS - FEWEST_DOCS), 1.0)


@inline
def longness(words: int) -> float:
    """From 0 for a short query to 1 for a question."""
    return min(max((words - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS), 0.0), 1.0)


@inline
def is_small_number(analysis: Analysis, word: int) -> bool:
    form = analysis.readings[word, 0]
    start, end = analysis.forms.starts[form], analysis.forms.starts[form + 1]
    return bool(end - start <= _MOST_DIGITS and 0 < analysis.forms.values[start] <= LAST_DIGIT)


@kernel
def wanted_words(
    analysis: Analysis, tokens: Ragged, evidence: Array, reach: Reach, forced: Array
) -> tuple[Array, Array]:
    """A `WORD` for each word of the queries that need the table, or that are `forced`; and where
    the words of each language start among them. `tokens` has each query's distinct words' indices.
    """
    words, needed = (
        np.empty(len(analysis.written), WORD),
        np.zeros(len(tokens.starts) - 1, np.bool_),
    )
    for query in forced:
        needed[query] = True
    for row, query in enumerate(analysis.texts):
        w, lang = analysis.starts[row], analysis.langs[row]
        is_long = longness(analysis.starts[row + 1] - w) > 0
        is_long &= reach.to_indic + reach.to_english + reach.native_synonyms + reach.topic_power > 0
        for token in tokens.values[tokens.starts[query] : tokens.starts[query + 1]]:
            if token == 0:
                continue
            # The evidence for a language is that of a text which is half English.
            english = min(max(np.exp(evidence[token, -1] - evidence[token, lang]) / 2, 0.02), 0.98)
            is_roman = analysis.written[w, 1] >> KIND_SHIFT == ENGLISH_STEM
            is_typed = (is_roman and (is_long or english >= LEAST_ENGLISH)) or is_small_number(
                analysis, w
            )
            is_typed &= is_long or reach.to_indic > 0 or reach.to_english > 0
            is_read = is_long or (reach.to_english > 0 and not (is_roman and english > 0.95))
            word = words[w]
            word.word, word.token, word.form = (
                w,
                token * is_typed,
                analysis.readings[w, 0] if is_read else -1,
            )
            word.spelling_odds = np.log(english / (1 - english))
            needed[query] |= is_read or (is_typed and reach.to_indic > 0)
            w += 1
    size, starts = 0, np.zeros(evidence.shape[1], np.int64)
    for row, query in enumerate(analysis.texts):
        for w in (
            range(analysis.starts[row], analysis.starts[row + 1]) if needed[query] else range(0)
        ):
            words[size], size = words[w], size + 1
        for lang in range(analysis.langs[row] + 1, len(starts)):
            starts[lang] = size
    return words[:size], starts
