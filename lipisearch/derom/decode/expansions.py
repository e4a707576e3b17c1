"""Query expansion: the native words that a document may hold for a word of the query.

A Roman word may stand for any of its readings. A native word may have been typed in Roman letters
and then read as another: `ये` as `यह`, by way of `yeh`. In the same way, a word of another script
is read as a word of this language: `دل` as `दिल`, which has the vowel that Urdu leaves out.
"""

from collections import defaultdict
from functools import cache, partial
from itertools import islice
from math import exp, log
from typing import cast

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.lattice import Entry, Lattice
from lipisearch.derom.decode.precomputed import (
    Common,
    CommonDecoder,
    ReadingTable,
    load_common_decoder,
)
from lipisearch.derom.ngrams import LOG_UNIT
from lipisearch.derom.translit.beam import Beam
from lipisearch.derom.translit.modelset import ModelSet, load_models
from lipisearch.derom.translit.spellings import spellings
from lipisearch.kernels.batch_cache import BatchCache, packed
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.text.languages import language
from lipisearch.text.normalization import MAX_WORD_LETTERS, plain_native
from lipisearch.text.scripts import language_of

PRIOR_DISCOUNT, RAREST = 0.5, 13.0
"""The decoder prefers common words, but a document that has a rare reading is no less relevant. So
this fraction of a reading's negative log frequency, capped at `RAREST`, is added to its score."""
SPELLINGS = 2
"""Roman spellings tried for a native word. More cost time, and find no more."""
SPELLING_POWER = 0.5
"""Flattens the spellings' probabilities, since people vary more than the romanizer predicts."""
MISREADING_COST = 0.5
"""How far a word's log score is above that of the likeliest word that it may be misread as."""
OWN_LETTERS_COST = 0.5
"""How far the score of a word of another script is below that of its best reading."""
FILE = "rivals"
_MOST, _CACHED_SPELLINGS = 5, 10_000
_BEAM = Beam(6, 3e-3, 1e-3)


class Expansions:
    def __init__(
        self, lang: str, decoder: CommonDecoder, table: ReadingTable | None = None
    ) -> None:
        """`table` has the precomputed expansions of common native words."""
        self._language, self._decoder, self._table = language(lang), decoder, table
        self._entries = BatchCache(self._look_up)

    def lattice(self, words: list[str]) -> Lattice:
        """Like the decoder's lattice, but with the words' expansions as their readings."""
        return Lattice.of(self._entries(words))

    def _look_up(self, words: list[str]) -> list[Entry]:
        if self._table and not all(map(str.isascii, words)):
            return self._table.entries(words, self._expanded)
        return self._expanded(words)

    def _expanded(self, words: list[str]) -> list[Entry]:
        decoded, readings = self._decoder.lattice(words)
        _widen(readings, self._decoder.models.words.ngrams.marginals)
        natives = list(decoded)
        for source, indexes in self._by_source(words).items():
            found = self._read_back([plain_native(words[i]) for i in indexes], source)
            for i, others in zip(indexes, found, strict=True):
                ranked = _ranked(words[i], others, source == self._language.code)
                natives[i], readings["count"][i] = tuple(ranked), len(ranked)
                readings["scores"][i, : len(ranked)] = list(ranked.values())
            if source != self._language.code:
                best = self._decoder.lattice([natives[i][0] for i in indexes])
                readings["ids"][indexes, 0] = best.readings["ids"][:, 0]
        return list(zip(natives, packed(readings), strict=True))

    def _by_source(self, words: list[str]) -> dict[str, list[int]]:
        """The indexes of the native words, by the language whose models romanize them."""
        indexes = defaultdict(list)
        for i, word in enumerate(words):
            if (source := language_of(word)) and len(word) <= MAX_WORD_LETTERS:
                indexes[self._language.code if self._language.writes(word) else source].append(i)
        return {code: x for code, x in indexes.items() if _models_of(code)}

    def _read_back(self, words: list[str], source: str) -> list[dict[str, float]]:
        """Romanize each word as one of the language `source`, and read it back. Returns the words
        that result, best first, each with its log probability relative to the best.
        """
        is_own = source == self._language.code
        models = self._decoder.models if is_own else cast(ModelSet, _models_of(source))
        scores = _speller(models)(words)
        romans = [roman for scored in scores for roman in scored]
        rows = zip(romans, self._decoder.table.find(romans), strict=True)
        common = {roman for roman, row in rows if row >= 0}
        typed = [_likeliest(scored, common) for scored in scores]
        natives, readings = self._decoder.lattice([roman for weights in typed for roman in weights])
        read, found = zip(natives, np.exp(readings["scores"]).tolist(), strict=True), []
        for weights in typed:
            probs = defaultdict[str, float](float)
            for weight, row in zip(weights.values(), islice(read, len(weights)), strict=True):
                for native, prob in zip(*row, strict=False):
                    probs[native] += weight * prob
            order = sorted(probs, key=probs.__getitem__, reverse=True)[:_MOST]
            found.append({x: log(probs[x] / probs[order[0]]) for x in order if probs[x]})
        return found


@kernel
def _widen(readings: Array, marginals: Array) -> None:
    """Let all of each word's readings count, and take back a part of what the rare ones lost."""
    for word in readings:
        word.count = max(word.listed, 1)
        for r, known in enumerate(word.ids):
            rarity = min(-LOG_UNIT * marginals[known], RAREST) if known else RAREST
            word.scores[r] += PRIOR_DISCOUNT * rarity


@cache
def _speller(models: ModelSet) -> BatchCache[dict[str, float]]:
    """A query's word is romanized once, however many languages it is then read in."""
    return BatchCache(partial(spellings, models, beam=_BEAM), _CACHED_SPELLINGS)


@cache
def _models_of(lang: str) -> ModelSet | None:
    return load_models(folder) if (folder := modelfiles.BUNDLED / lang).is_dir() else None


def _ranked(word: str, read_back: dict[str, float], is_own: bool) -> dict[str, float]:
    """A native word's expansions and their scores. One of another script is not its own best."""
    if is_own or not read_back:
        plain = plain_native(word)
        return {word: MISREADING_COST} | {x: p for x, p in read_back.items() if x != plain}
    return read_back | {word: -OWN_LETTERS_COST}


def _likeliest(scores: dict[str, float], common: set[str]) -> dict[str, float]:
    """Spellings and their weights. Any but the best must be `common`, and so cheap to read."""
    best = max(scores.values(), default=0)
    romans = sorted(filter(None, scores), key=scores.__getitem__, reverse=True)
    romans = [*romans[:1], *filter(common.__contains__, romans[1:])][:SPELLINGS]
    return {roman: exp(SPELLING_POWER * (scores[roman] - best)) for roman in romans}


@cache
def load_expansions(lang: str) -> Expansions:
    return Expansions(lang, load_common_decoder(lang), load_native_table(lang))


@cache
def load_native_table(lang: str) -> ReadingTable:
    return ReadingTable(modelfiles.load(Common, modelfiles.BUNDLED / lang, FILE))
