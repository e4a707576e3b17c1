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
from lipisearch.kernels.compiler import Array, argmax, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.settings_record import record_of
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


TRAITS = np.dtype(
    [
        ("letters", np.int64),  # how many it has in its likeliest language
        ("is_native", np.bool_),  # whether it is mostly in an Indic script
        ("native_script", np.int64),  # the index in `SCRIPTS` of its main Indic script, or -1
        ("english", np.float64),  # the probability that it is plain English, for English documents
        ("translated", np.float64),  # 0, or up to 1 if most words have translations or synonyms
    ],
    align=True,
)
"""What the ranking knows about a query as a whole."""


class QueryBatch(NamedTuple):
    """Analyzed queries. A query has one row of `analysis` for each language that it may be in."""

    texts: Texts
    analysis: Analysis
    langs: frozenset[int]  # of all rows
    letters: Ragged  # of each row's best readings
    rows: Array  # by (query, language): the row to align with that language's documents
    terms: WeightedTerms  # what the first stage searches for
    highlight_terms: Ragged  # the default preset's terms, whichever preset the index has
    traits: Array  # each query's `TRAITS`


class Understanding(NamedTuple):
    """A batch of queries, read and translated, before its terms are weighed."""

    tokens: Texts
    reading: Reading
    letters: Ragged
    languages: Languages
    traits: Array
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
    rows, likeliest = _rows(reading.analysis.texts, reading.analysis.langs, odds)
    traits = _traits(letters.starts, likeliest, tokens.scripts, tokens.native_scripts, english)
    # Where English is translated, its own documents must not outweigh the others by their stems.
    as_english = english * max(1 - reach.to_indic, 0.0) if reach.to_indic else english
    languages = Languages(rows, likeliest, odds, as_english)
    found = None
    if has_words:
        found = translate(texts, tokens, reading, languages, reach, settings, synonyms)
    return Understanding(tokens, reading, letters, languages, traits, found)


def analyze(
    texts: Sequence[str],
    index: IndexStatistics,
    settings: Settings,
    complete: bool = False,
    synonyms: Synonyms | None = None,
) -> QueryBatch:
    """With `complete`, each text ends in an unfinished word, whose completions are added."""
    understood, preset = understand(texts, index, settings, synonyms), PRESETS[index.preset]
    tokens, reading, letters, languages, traits, translated = understood
    analysis, (rows, likeliest, odds, _) = reading.analysis, languages
    emphasis, plain = NO_EMPHASIS, traits["english"].copy()
    if translated:
        starts, emphasis = translated.blends.starts, translated.emphasis
        plain = np.where(starts[1:] > starts[:-1], languages.english, plain)
        traits["translated"] = translated.fractions
    shares = term_shares(odds) if len(analysis.texts) > len(rows) else odds
    terms = WeightedTerms(
        *weigh_by_kind(
            analysis, letters, rows, likeliest, shares, plain, emphasis, record_of(settings)
        )
    )
    if complete:
        terms = with_completions(terms, texts, letters, rows, odds, settings)
    shown = terms
    if translated and len(translated.blends.weights):
        shown = with_terms(
            terms, translated.highlighted, np.zeros(len(translated.highlighted.values))
        )
        terms = with_blends(terms, translated.blends)
    if not preset.has_word_terms:
        terms = WeightedTerms(*weigh_by_count(preset.terms(*reading), likeliest))
    langs, highlighted = frozenset(analysis.langs.tolist()), Ragged(shown.values, shown.starts)
    return QueryBatch(tokens, analysis, langs, letters, rows, terms, highlighted, traits)


@kernel
def _rows(queries: Array, langs: Array, languages: Array) -> tuple[Array, Array]:
    """`QueryBatch.rows`, and each query's row in its likeliest language.

    The likeliest row stands in for the languages that the query was not read in, unless its script
    leaves sounds out and another's does not.
    """
    rows, likeliest = np.zeros(languages.shape, np.int64), np.empty(len(languages), np.int64)
    for row, query in enumerate(queries):
        rows[query, langs[row]] = row
    for query, odds in enumerate(languages):
        other = 0
        for lang in range(len(odds)):
            if odds[lang] * _AS_STAND_IN[lang] > odds[other] * _AS_STAND_IN[other]:
                other = lang
        likeliest[query] = rows[query, argmax(odds)]
        for lang in range(len(odds)):
            rows[query, lang] = rows[query, lang if odds[lang] else other]
    return rows, likeliest


@kernel
def _traits(starts: Array, rows: Array, scripts: Array, natives: Array, english: Array) -> Array:
    traits: Array = np.zeros(len(rows), TRAITS)
    for query, own in enumerate(traits):
        own.letters, own.english = starts[rows[query] + 1] - starts[rows[query]], english[query]
        own.is_native, own.native_script = IS_NATIVE[scripts[query]], natives[query]
    return traits
