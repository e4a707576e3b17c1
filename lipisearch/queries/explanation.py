"""Showing a user how a query was understood."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.detection import OTHER
from lipisearch.queries.analysis import IndexStatistics, Understanding, understand
from lipisearch.queries.synonyms import Synonyms
from lipisearch.queries.syntax import Query
from lipisearch.queries.translation.entries import load_entries, word_terms
from lipisearch.settings import Settings
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.scripts import language_of
from lipisearch.text.tokens import WORD


class Word(NamedTuple):
    text: str
    label: str  # its language; it is searched by its spelling and its readings in any case
    readings: dict[str, float]  # native words and their probabilities, best first
    translations: dict[str, float]  # and synonyms; a phrase's are listed with its first word
    weight: float  # 1, or less for a word of a question that says little about its topic


class Explanation(NamedTuple):
    words: list[Word]
    required: list[str]  # phrases and filters, written in the query syntax
    excluded: list[str]
    spans: list[tuple[int, int]]  # where each of the `words` starts and ends in the query
    lang: str | None  # the query's likeliest language, or None for an empty index

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {"words": [word._asdict() for word in self.words]}


def explain(
    index: IndexStatistics, query: Query, settings: Settings, synonyms: Synonyms | None = None
) -> Explanation:
    words, lang = _words(index, query.text, settings, synonyms) if index.doc_count else ([], None)
    required, excluded = list(map(str, query.required)), list(map(str, query.excluded))
    spans = [match.span() for match in WORD.finditer(query.text)]
    return Explanation(words, required, excluded, spans[: len(words)], lang)


def _words(
    index: IndexStatistics, text: str, settings: Settings, synonyms: Synonyms | None
) -> tuple[list[Word], str]:
    from lipisearch.derom.deromanizer import label  # slow to import, and a search never needs it

    understood, words = understand([text], index, settings, synonyms), WORD.findall(text)
    (analysis, natives), languages = understood.reading, understood.languages.probabilities
    likeliest, explained = list(LANGUAGES)[languages.argmax()], []
    for i, (word, tag) in enumerate(zip(words, label(" ".join(words), likeliest), strict=True)):
        totals = Counter[str]()
        for lang, w in zip(analysis.langs, analysis.starts[:-1] + i, strict=True):
            forms = analysis.readings[w][analysis.readings[w] >= 0]
            odds = np.exp(-analysis.costs[w, : len(forms)])
            for form, p in zip(forms, languages[0, lang] * odds / odds.sum(), strict=True):
                totals[natives[form]] += p
        native = likeliest if LANGUAGES[likeliest].writes(word) else language_of(word)
        tag = native or (tag if plain_roman(word) or tag != ENGLISH else OTHER)
        explained.append(Word(word, tag, _rounded(totals), *_translated(understood, word, i)))
    return explained, likeliest


def _translated(understood: Understanding, word: str, i: int) -> tuple[dict[str, float], float]:
    """The translations of the query's word `i` that are in its blend, and the word's weight."""
    if not (translated := understood.translated):
        return {}, 1.0
    (analysis, natives), blends = understood.reading, translated.blends
    found, probabilities = dict[str, float](), dict[int, float]()
    for b in np.flatnonzero((blends.words == (i, i + 1)).all(1)):
        span = slice(*blends.members.starts[b : b + 2])
        pairs = blends.members.values[span].tolist(), blends.probabilities[span].tolist()
        probabilities = dict(zip(*pairs, strict=True)) | probabilities
    for lang, w in zip(analysis.langs, analysis.starts[:-1] + i, strict=True):
        entries, own = load_entries(list(LANGUAGES)[lang]), translated.emphasis[w]
        reading = plain_native(natives[analysis.readings[w, 0]])
        others = entries.of_english([word])[0] if own["to_indic"] else []
        if own["to_english"] or own["native_synonyms"]:
            others += entries.of_native([reading])[0]
        texts = [text for text, _ in others]
        for text, (term, _) in zip(texts, word_terms(texts, entries.lang), strict=True):
            if term in probabilities and term not in (
                *analysis.spoken[analysis.readings[w, 0]],
                *analysis.written[w],
            ):
                found[text] = probabilities[term]
    for match in translated.matches.get(0, ()):
        if match.first == i:
            found[match.text] = max(found.get(match.text, 0), match.weight)
    topic = translated.emphasis["topic"][analysis.starts[understood.languages.likeliest[0]] + i]
    return _rounded(found), round(float(topic), 2)


def _rounded(weights: Mapping[str, float]) -> dict[str, float]:
    best = sorted(weights, key=lambda word: -weights[word])
    return {word: round(float(weights[word]), 4) for word in best}
