"""Showing a user how a query was understood."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.analyzer import read
from lipisearch.indexer.analysis.detection import OTHER
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.queries.analysis import IndexStatistics, language_probabilities
from lipisearch.queries.syntax import Query
from lipisearch.settings import Settings
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_roman
from lipisearch.text.scripts import language_of
from lipisearch.text.tokens import WORD


class Word(NamedTuple):
    text: str
    label: str  # its language; it is searched by its spelling and its readings in any case
    readings: dict[str, float]  # native words and their probabilities, best first


class Explanation(NamedTuple):
    words: list[Word]
    required: list[str]  # phrases and filters, written in the query syntax
    excluded: list[str]
    spans: list[tuple[int, int]]  # where each of the `words` starts and ends in the query
    lang: str | None  # the query's likeliest language, or None for an empty index

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {"words": [word._asdict() for word in self.words]}


def explain(index: IndexStatistics, query: Query, settings: Settings) -> Explanation:
    words, lang = _words(index, query.text, settings) if index.doc_count else ([], None)
    required, excluded = list(map(str, query.required)), list(map(str, query.excluded))
    spans = [match.span() for match in WORD.finditer(query.text)]
    return Explanation(words, required, excluded, spans[: len(words)], lang)


def _words(index: IndexStatistics, text: str, settings: Settings) -> tuple[list[Word], str]:
    from lipisearch.derom.deromanizer import label  # slow to import, and a search never needs it

    tokens, words = tokenize([text]), WORD.findall(text)
    _, languages = language_probabilities(tokens.scores, index, settings)
    analysis, natives = read(tokens, languages > 0, settings.readings, settings.readings > 1)
    likeliest, explained = list(LANGUAGES)[languages.argmax()], []
    for i, (word, tag) in enumerate(zip(words, label(" ".join(words), likeliest), strict=True)):
        totals = Counter[str]()
        for lang, w in zip(analysis.langs, analysis.starts[:-1] + i, strict=True):
            forms = analysis.readings[w][analysis.readings[w] >= 0]
            odds = np.exp(-analysis.costs[w, : len(forms)])
            for form, p in zip(forms, languages[0, lang] * odds / odds.sum(), strict=True):
                totals[natives[form]] += p
        readings = {native: round(float(total), 4) for native, total in totals.most_common()}
        tag = language_of(word) or (tag if plain_roman(word) or tag != ENGLISH else OTHER)
        explained.append(Word(word, tag, readings))
    return explained, likeliest
