"""Analyzing queries: choosing their languages, reading their words, and weighing their terms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis.analyzer import Reading, read
from lipisearch.indexer.analysis.detection import IS_NATIVE
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.readings import Analysis, best_letters
from lipisearch.indexer.analysis.tokenized import Texts, tokenize
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.completion import with_completions
from lipisearch.queries.languages import choice_of, term_shares
from lipisearch.queries.synonyms import Synonyms
from lipisearch.queries.translation.members import Languages
from lipisearch.queries.translation.reach import Reach
from lipisearch.queries.translation.translator import Translated, translate
from lipisearch.queries.weights import (
    NO_EMPHASIS,
    WeightedTerms,
    weigh_by_count,
    weigh_by_kind,
    with_blends,
    with_terms,
)
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import SCRIPTS

_AS_STAND_IN = np.array(
    [1e-9 if SCRIPTS[x.scripts[0]].is_defective else 1 for x in LANGUAGES.values()]
)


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
    translated: Array  # 0, or up to 1 if most of its words have sure translations or synonyms


class Understanding(NamedTuple):
    """A batch of queries, read and translated, before its terms are weighed."""

    tokens: Texts
    reading: Reading
    letters: Ragged
    languages: Languages
    english: Array
    likeliest: Array  # each query's row in its likeliest language
    letter_counts: Array
    translated: Translated | None


def understand(
    texts: Sequence[str], index: IndexStatistics, settings: Settings, synonyms: Synonyms | None
) -> Understanding:
    """Only a preset with word terms can search for translations."""
    choice, has_words = choice_of(index.lang_counts), PRESETS[index.preset].has_word_terms
    if synonyms and not has_words:
        raise LipisearchError(f"synonyms need the default preset, but the index has {index.preset}")
    reach = Reach.of(index.lang_counts, settings)
    to_english = has_words and reach.to_english > 0
    tokens = tokenize(texts, choice.codes)
    english, odds = choice.probabilities(tokens, settings, to_english)
    reading = read(tokens, odds > 0, settings.readings, expand=settings.readings > 1)
    letters = best_letters(reading.analysis)
    rows, likeliest, lengths = _rows(reading.analysis, letters, odds)
    # Where English is translated, its own documents must not outweigh the others by their stems.
    as_english = english * max(1 - reach.to_indic, 0.0) if reach.to_indic else english
    languages = Languages(rows, odds, as_english)
    found = None
    if has_words:
        found = translate(texts, tokens, reading, languages, reach, settings, synonyms)
    return Understanding(tokens, reading, letters, languages, english, likeliest, lengths, found)


def analyze(
    texts: Sequence[str],
    index: IndexStatistics,
    settings: Settings,
    complete: bool = False,
    synonyms: Synonyms | None = None,
) -> QueryBatch:
    """With `complete`, each text ends in an unfinished word, whose completions are added."""
    understood, preset = understand(texts, index, settings, synonyms), PRESETS[index.preset]
    tokens, reading, letters, languages, english, likeliest, lengths, translated = understood
    analysis, (rows, odds, _) = reading.analysis, languages
    emphasis, plain = NO_EMPHASIS, english
    if translated:
        starts, emphasis = translated.blends.starts, translated.emphasis
        plain = np.where(starts[1:] > starts[:-1], languages.english, english)
    shares = term_shares(odds) if len(analysis.texts) > len(rows) else odds
    terms = WeightedTerms(
        *weigh_by_kind(analysis, letters, rows, shares, plain, emphasis, settings)
    )
    if complete:
        terms = with_completions(terms, texts, letters, rows, odds, settings)
    shown, fractions = terms, translated.fractions if translated else np.zeros(len(rows))
    if translated and len(translated.blends.weights):
        shown = with_terms(
            terms, translated.highlighted, np.zeros(len(translated.highlighted.values))
        )
        terms = with_blends(terms, translated.blends)
    if not preset.has_word_terms:
        terms = WeightedTerms(*weigh_by_count(preset.terms(*reading), likeliest))
    by_query = lengths, IS_NATIVE[tokens.scripts], tokens.native_scripts, english, fractions
    return QueryBatch(analysis, letters, rows, terms, Ragged(shown.values, shown.starts), *by_query)


@kernel
def _rows(analysis: Analysis, letters: Ragged, languages: Array) -> tuple[Array, Array, Array]:
    """`QueryBatch.rows`, each query's row in its likeliest language, and that row's length.

    The likeliest row stands in for the languages that the query was not read in, unless its script
    leaves sounds out and another's does not.
    """
    rows = np.zeros(languages.shape, np.int64)
    likeliest, lengths = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for row, query in enumerate(analysis.texts):
        rows[query, analysis.langs[row]] = row
    for query, probabilities in enumerate(languages):
        likeliest[query] = row = rows[query, probabilities.argmax()]
        lengths[query] = letters.starts[row + 1] - letters.starts[row]
        row = rows[query, (probabilities * _AS_STAND_IN).argmax()]
        for lang in range(len(probabilities)):
            rows[query, lang] = rows[query, lang] if probabilities[lang] else row
    return rows, likeliest, lengths
