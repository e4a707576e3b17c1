"""Translating a batch of queries: the steps in order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.analyzer import Reading
from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.tokenized import Texts
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.settings_record import record_of
from lipisearch.queries.blends import Blends
from lipisearch.queries.synonyms import Synonyms
from lipisearch.queries.translation import additions
from lipisearch.queries.translation.emphasis import LookedUp, emphases
from lipisearch.queries.translation.entries import load_entries
from lipisearch.queries.translation.members import Languages, blends_of
from lipisearch.queries.translation.reach import Reach, wanted_words
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.tokens import WORD

_CODE = re.compile("[A-Za-z](?=[0-9])")
_NONE = np.zeros(0, np.int64)


class Translated(NamedTuple):
    emphasis: Array  # an `EMPHASIS` for each word of the analysis
    blends: Blends
    highlighted: Ragged  # each query's terms of alternatives that are likely enough to show
    fractions: Array  # of each query, as in its `TRAITS`
    matches: additions.Matches


def translate(
    queries: Sequence[str],
    texts: Texts,
    reading: Reading,
    languages: Languages,
    reach: Reach,
    settings: Settings,
    synonyms: Synonyms | None,
) -> Translated | None:
    """None if no query needs a translation or has a synonym, and none is a question."""
    analysis = reading.analysis
    matches = additions.synonym_matches(synonyms, reading) if synonyms else {}
    forced = np.array(list(matches)) if matches else _NONE
    words, starts = wanted_words(analysis, Ragged(*texts.tokens[1:]), texts.evidence, reach, forced)
    if not len(words):
        return None
    _skip_codes(queries, analysis, languages.rows, words)
    looked_up = _looked_up(words, starts.tolist(), ["", *texts.tokens.words[1:]], reading.natives)
    has_synonyms = np.zeros(len(analysis.written), bool)
    for query, found in matches.items():
        for start in analysis.starts[languages.rows[query]].tolist():
            for match in found:
                has_synonyms[start + match.first : start + match.end] = True
    emphasis, numbers = emphases(analysis, looked_up, has_synonyms, reach, record_of(settings))
    for query, match in additions.joined_numbers(reading, numbers):
        matches.setdefault(query, []).append(match)
    added = additions.additions_of(matches, len(languages.rows))
    blends, highlighted, fractions = blends_of(
        analysis, languages, looked_up, emphasis, added, record_of(settings)
    )
    return Translated(emphasis, blends, highlighted, fractions, matches)


def _skip_codes(queries: Sequence[str], analysis: Analysis, rows: Array, words: Array) -> None:
    """The parts of a code such as `mp3` are no words, and are not looked up."""
    for query, text in enumerate(queries):
        if joints := {match.end() for match in _CODE.finditer(text)}:
            parts = [i for i, x in enumerate(WORD.finditer(text)) if joints & set(x.span())]
            skipped = np.add.outer(analysis.starts[rows[query]], parts)
            words["token"][np.isin(words["word"], skipped)] = 0


def _looked_up(words: Array, starts: list[int], typed: list[str], natives: list[str]) -> LookedUp:
    tokens, forms = words["token"].tolist(), words["form"].tolist()
    as_typed, as_read = [], []
    for code, start, end in zip(LANGUAGES, starts, starts[1:], strict=False):
        if start < end:
            entries = load_entries(code)
            as_typed.append(entries.as_typed([typed[token] for token in tokens[start:end]]))
            as_read.append(
                entries.as_read([natives[x] if x >= 0 else "" for x in forms[start:end]])
            )
    return LookedUp(words, *(np.concatenate(x) if x[1:] else x[0] for x in (as_typed, as_read)))
