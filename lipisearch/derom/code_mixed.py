"""Decoding code-mixed text: each token's native reading, and its odds of being English."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.decode.lattice import Lattice
from lipisearch.derom.decode.viterbi import context_scores
from lipisearch.derom.digit_words import DigitWords
from lipisearch.derom.langid.background import softmax
from lipisearch.derom.langid.homographs import homograph_shifts
from lipisearch.derom.langid.tagger import Tagger
from lipisearch.derom.langid.word_features import WordFeatures
from lipisearch.derom.wordlists import word_key
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import plain_roman
from lipisearch.text.schemes import everyday_spelling, in_iso
from lipisearch.text.tokens import LINE_BREAK, Tokens

LONGEST_ACRONYM = 3
ACRONYM_ODDS = 2.0
"""The least log odds that a short word in capitals stays, if the words beside it have none."""


class Decoding(NamedTuple):
    tokens: Tokens
    lattice: Lattice
    choices: Array
    """Per token, the index of its best reading."""
    prior: Array
    """Per word: infinite log odds of being English if that is certain, or else NaN."""
    tagged: Array
    """Per word: whether the tagger sees it. It sees Roman words, numbers and line breaks."""


class CodeMixedDecoder:
    """One language's decoder and tagger, with a word list that overrides them, by `word_key`."""

    def __init__(self, root: Path, lang: str, decoder: Decoder, overrides: dict[str, str]) -> None:
        self._root, self._lang, self.decoder, self._overrides = root, lang, decoder, overrides
        self._context_weight = decoder.tuning.context
        self._digit_words = DigitWords(root, LANGUAGES[lang], decoder)
        self._plans = BatchCache(lambda words: map(self._plan, words))

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self._root / self._lang, WordFeatures(self._root, [self._lang]))

    def decode(self, tokens: Tokens) -> Decoding:
        """English words take part through their readings, so that context carries across them."""
        words, priors, tagged = zip(*self._plans(tokens.words), strict=True)
        lattice = self.decoder.lattice(list(words))
        choices, lone = self.decoder.choose(lattice, tokens.ids), _lone(tokens.ids)
        choices[lone] = _alone_scores(lattice.readings[tokens.ids[lone]]).argmax(1)
        return Decoding(tokens, lattice, choices, np.array(priors), np.array(tagged))

    def _plan(self, word: str) -> tuple[str, float, bool]:
        """What the decoder is to read for a word, its prior, and whether it is tagged."""
        listed, is_roman = self._overrides.get(word_key(word)), bool(plain_roman(word))
        listed = self._digit_words.written(word) if listed is None else listed
        if listed is None and is_roman and in_iso(word):
            return word, -np.inf, True
        if listed is None:
            is_context = word == LINE_BREAK or word.isdecimal()
            return word, np.nan if is_roman else np.inf, is_roman or is_context
        return listed or word, -np.inf if listed else np.inf, is_roman

    def english_odds(self, decoding: Decoding) -> Array:
        """Per token, the log odds that it stays as it is."""
        words, ids, _ = decoding.tokens
        odds: Array = decoding.prior[ids]
        if np.isnan(odds).any():
            seen = decoding.tagged[ids]
            logits = self._tagger.logits(list(map(everyday_spelling, words)), ids[seen])
            odds[seen] = np.where(np.isnan(odds[seen]), logits[:, 1] - logits[:, 0], odds[seen])
            model, readings = self.decoder.models.words, decoding.lattice.readings
            odds += homograph_shifts(
                self._root, model, decoding.tokens, readings, decoding.choices, odds
            )
            acronyms = _acronyms(words, ids[seen]) & np.isnan(decoding.prior[ids[seen]])
            odds[seen] = np.where(acronyms, odds[seen].clip(ACRONYM_ODDS), odds[seen])
        return odds

    def probabilities(self, decoding: Decoding) -> Array:
        """By token and reading: its probability, given the line's other best readings."""
        ids, rows = decoding.tokens.ids, np.arange(len(decoding.choices))
        readings = decoding.lattice.readings[ids]
        path, is_word = readings["ids"][rows, decoding.choices], ids > 0
        model = self.decoder.models.words
        in_context = context_scores(ids, path, model, rows[is_word], readings["ids"][is_word])
        scores = readings["scores"].astype(float) + self.decoder.shifts(decoding.lattice, ids)
        scores[is_word] += self._context_weight * in_context
        alone = _alone_scores(readings)
        scores = np.where(_lone(ids)[:, None] | np.isinf(alone), alone, scores)
        # A reading that the search pruned must not outrank the one that is written.
        return softmax((scores - scores[rows, decoding.choices, None]).clip(max=0))


def _acronyms(words: list[str], ids: Array) -> Array:
    """Which tokens are short and in capitals, on a line of several words but not beside another."""
    capitals = np.array([len(word) * (word.isupper() and len(word) > 1) for word in words])[ids]
    beside = np.roll(capitals, 1) + np.roll(capitals, -1)
    found: Array = (capitals > 0) & (capitals <= LONGEST_ACRONYM) & (beside == 0) & ~_lone(ids)
    return found


def _lone(ids: Array) -> Array:
    """Which tokens are a whole line."""
    lone: Array = (np.roll(ids, 1) == 0) & (np.roll(ids, -1) == 0)
    return lone


def _alone_scores(readings: Array) -> Array:
    listed = np.arange(readings["alone"].shape[1]) < readings["listed"].clip(1)[:, None]
    return np.where(listed, readings["alone"], -np.inf)
