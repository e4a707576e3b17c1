"""Analyzing queries: choosing their languages, reading their words, and weighing their terms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from lipisearch.indexer.analysis.analyzer import read
from lipisearch.indexer.analysis.detection import IS_NATIVE
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.readings import Analysis, best_letters
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.completion import with_completions
from lipisearch.queries.weights import WeightedTerms, weigh_by_count, weigh_by_kind
from lipisearch.settings import Settings


class IndexStatistics(Protocol):
    """What query analysis needs to know about an index."""

    preset: str
    doc_count: int
    lang_counts: Array


class QueryBatch(NamedTuple):
    """Analyzed queries. A query has one row of `analysis` for each language that it may be in."""

    analysis: Analysis
    letters: Ragged  # of each row's best readings
    rows: Array  # by (query, language): the row to align with that language's documents
    terms: WeightedTerms  # what the first stage searches for
    highlight_terms: Ragged  # the default preset's terms, whichever preset the index has
    # The others have one value per query.
    letter_counts: Array
    is_native: Array  # whether it is mostly in an Indic script
    native_scripts: Array  # the index in `SCRIPTS` of its main Indic script, or -1
    english: Array  # the probability that it is plain English, meant for English documents


def analyze(
    texts: Sequence[str], index: IndexStatistics, settings: Settings, complete: bool = False
) -> QueryBatch:
    """With `complete`, each text ends in an unfinished word, whose completions are added."""
    tokens, preset = tokenize(texts), PRESETS[index.preset]
    english, languages = language_probabilities(tokens.scores, index, settings)
    reading = read(tokens, languages > 0, settings.readings, expand=settings.readings > 1)
    analysis, letters = reading.analysis, best_letters(reading.analysis)
    rows, likeliest, lengths = _rows(analysis, letters, languages)
    terms = WeightedTerms(*weigh_by_kind(analysis, letters, rows, languages, english, settings))
    if complete:
        terms = with_completions(terms, texts, letters, rows, languages, settings)
    highlight_terms = Ragged(terms.values, terms.starts)
    if not preset.has_word_terms:
        terms = WeightedTerms(*weigh_by_count(preset.terms(*reading), likeliest))
    scripts = IS_NATIVE[tokens.scripts], tokens.native_scripts
    return QueryBatch(analysis, letters, rows, terms, highlight_terms, lengths, *scripts, english)


def language_probabilities(
    scores: Array, index: IndexStatistics, settings: Settings
) -> tuple[Array, Array]:
    """Each query's probability of being plain English and, if it is not, of each language.

    `scores` are the log likelihoods of its words. The index's documents give the priors, so a
    language that the index does not hold is never loaded.
    """
    with np.errstate(divide="ignore"):
        priors = settings.language_prior * np.log(index.lang_counts)
    return _normalized(scores + priors, settings.min_language_odds)


@kernel
def _normalized(scores: Array, min_odds: float) -> tuple[Array, Array]:
    """A softmax over each row, whose last column is English. Unlikely languages get 0."""
    english, languages = np.empty(len(scores)), np.empty((len(scores), scores.shape[1] - 1))
    for query, row in enumerate(scores):
        best, total, kept = row[:-1].max(), 0.0, 0.0
        for lang in range(len(row) - 1):
            odds = np.exp(row[lang] - best)
            languages[query, lang] = odds * (odds >= min_odds)
            total, kept = total + odds, kept + languages[query, lang]
        english[query] = 1 / (1 + total * np.exp(best - row[-1]))
        for lang in range(len(row) - 1):
            languages[query, lang] /= kept
    return english, languages


@kernel
def _rows(analysis: Analysis, letters: Ragged, languages: Array) -> tuple[Array, Array, Array]:
    """`QueryBatch.rows`, each query's row in its likeliest language, and that row's length.

    The likeliest row stands in for the languages that the query was not read in.
    """
    rows = np.zeros(languages.shape, np.int64)
    likeliest, lengths = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for row, query in enumerate(analysis.texts):
        rows[query, analysis.langs[row]] = row
    for query, probabilities in enumerate(languages):
        likeliest[query] = row = rows[query, probabilities.argmax()]
        lengths[query] = letters.starts[row + 1] - letters.starts[row]
        for lang in range(len(probabilities)):
            rows[query, lang] = rows[query, lang] if probabilities[lang] else row
    return rows, likeliest, lengths
