"""A batch of queries, analyzed and turned into weighted terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis import Analysis
from lipisearch.indexer.analyzer import Analyzer
from lipisearch.indexer.terms import KIND_SHIFT, SOUND_TO_TITLE
from lipisearch.kernel import Array, kernel
from lipisearch.ragged import Ragged
from lipisearch.retrieval.settings import Settings


class Queries(NamedTuple):
    analysis: Analysis
    letters: Ragged
    """Per row of the analysis."""
    rows: Array
    """By (query, language): the row to align that language's documents with."""
    terms: Ragged
    """Per query: its distinct terms, sorted."""
    weights: Array
    """Per term."""


def prepare(
    texts: Sequence[str], analyzer: Analyzer, lang_counts: Array, settings: Settings
) -> Queries:
    """Read each query in every language that is likely, given the words and the documents."""
    tokens = analyzer.tokenize(texts)
    chances = np.tile(lang_counts.astype(np.float64), (len(texts), 1))
    if np.count_nonzero(lang_counts) > 1:
        scores = np.where(lang_counts > 0, analyzer.language_scores(tokens), -np.inf)
        chances = chances**settings.language_prior * np.exp(scores - scores.max(1, keepdims=True))
        chances[chances < settings.least_language * chances.max(1, keepdims=True)] = 0
    analysis = analyzer.read(tokens, chances > 0, settings.readings)
    letters, best = analyzer.letters_and_terms(analysis, np.diff(analysis.starts))
    rows = np.zeros(chances.shape, np.int64)
    rows[analysis.texts, analysis.langs] = np.arange(len(analysis.texts))
    likeliest = rows[np.arange(len(texts)), chances.argmax(1)]
    rows = np.where(chances > 0, rows, likeliest[:, None])
    chances /= chances.sum(1, keepdims=True)
    terms, starts, weights = _weigh(analysis, best, rows, chances, settings)
    return Queries(analysis, letters, rows, Ragged(terms, starts), weights)


@kernel
def _other_readings(
    analysis: Analysis, row: int, scale: float, terms: Array, chances: Array
) -> int:
    """Write the word terms of a row's less likely readings, with their chances; return how many."""
    size = 0
    for w in range(analysis.starts[row], analysis.starts[row + 1]):
        for r in range(1, analysis.readings.shape[1]):
            form, first = analysis.readings[w, r], size
            if form >= 0 and analysis.sounds[form] != analysis.sounds[analysis.readings[w, 0]]:
                terms[size] = analysis.sounds[form]
                terms[size + 1] = terms[size] + SOUND_TO_TITLE
                size += 2
                chances[first:size] = np.exp(-scale * analysis.doubts[w, r])
    return size


@kernel
def _weigh(
    analysis: Analysis, best: Ragged, rows: Array, chances: Array, settings: Settings
) -> tuple[Array, Array, Array]:
    """Terms, starts and weights. A term's weight sums over its occurrences and languages."""
    room = len(best.values) + 2 * analysis.readings.size
    terms, weights = np.empty(room, np.int64), np.empty(room)
    starts = np.zeros(len(rows) + 1, np.int64)
    for query in range(len(rows)):
        first = size = starts[query]
        words = analysis.starts[rows[query, 0] + 1] - analysis.starts[rows[query, 0]]
        scale = max(words / settings.short_query_words, 1) ** settings.long_query_words
        by_kind = (
            1.0,
            scale * settings.sound_weight,
            scale * settings.spelling_weight,
            settings.title_weight,
        )
        for lang in np.flatnonzero(chances[query]):
            row, own = rows[query, lang], size
            for term in best.values[best.starts[row] : best.starts[row + 1]]:
                terms[size], weights[size] = term, 1
                size += 1
            size += _other_readings(
                analysis, row, settings.other_reading_scale, terms[size:], weights[size:]
            )
            weights[own:size] *= chances[query, lang]
        order = first + np.argsort(terms[first:size], kind="mergesort")
        sorted_terms, sorted_weights, size = terms[order], weights[order], first
        for i, term in enumerate(sorted_terms):
            if i == 0 or term != sorted_terms[i - 1]:
                terms[size], weights[size] = term, 0
                size += 1
            weights[size - 1] += sorted_weights[i] * by_kind[term >> KIND_SHIFT]
        starts[query + 1] = size
    return terms[: starts[-1]], starts, weights[: starts[-1]]
