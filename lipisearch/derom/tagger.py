"""Telling English words from one Indic language's, in context, with a linear-chain CRF."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.cache import BatchCache
from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.detector import LABELS, Detector, spelling_features, sum_weights
from lipisearch.derom.spelling import plain_roman
from lipisearch.derom.tokens import Tokens
from lipisearch.hashing import hash_strings
from lipisearch.kernel import Array, kernel
from lipisearch.ragged import Ragged

RAREST_ENGLISH = -18.0
"""The log frequency given to words that are not in the English list."""
_STEPS = 24
_MEASURES = 6
SUMMARY_FEATURES = _MEASURES * _STEPS


class English(NamedTuple):
    keys: Array
    """Sorted word hashes."""
    log_frequencies: Array


class Crf(NamedTuple):
    """With two labels only differences matter: each weight favours English over Indic."""

    spelling: Array
    """Per bucket of `spelling_features`."""
    summary: Array
    """Per summary feature: for the word itself, for the word after it, for the word before."""
    transitions: Array
    """By (label, next label); Indic is 0."""


class WordFeatures:
    """What the CRF knows about a word, in training and in use."""

    def __init__(self, models: Path, lang: str, decoder: Decoder, detector: Detector) -> None:
        self._english = modelfiles.load(English, models)
        self._column = LABELS.index(lang)
        self._decoder, self._detector = decoder, detector

    def __call__(self, romans: list[str]) -> tuple[Ragged, Array]:
        """Spelling features, and a matrix of summary features: measures cut into steps."""
        spelling = spelling_features(romans)
        chances = np.log(self._detector.word_chances(spelling) + 1e-9)
        looks = chances[:, -1] - chances[:, self._column]
        native = self._decoder.lattice(romans).readings["nativeness"]
        english = self._log_frequencies(romans)
        lengths = np.array([len(roman) for roman in romans])
        measures = [
            looks,
            native + 14,
            english + 11,
            english - native,
            (english - native) / 3,
            lengths - 8,
        ]
        steps = np.arange(_STEPS) - _STEPS // 2
        summary = np.stack(measures, 1)[:, :, None] > steps
        return spelling, summary.reshape(len(romans), SUMMARY_FEATURES)

    def _log_frequencies(self, romans: Sequence[str]) -> Array:
        keys, (known, log_frequencies) = hash_strings(romans), self._english
        rows = np.searchsorted(known[:-1], keys)
        return np.where(known[rows] == keys, log_frequencies[rows], RAREST_ENGLISH)


@kernel
def english_chances(ids: Array, scores: Array, transitions: Array) -> Array:
    """Each token's marginal probability of being English, by forward-backward in log odds.

    `scores` has a row per word, laid out like `Crf.summary`. Id 0 ends a line; its row is zero.
    """
    own, forward = np.zeros(len(ids)), np.zeros(len(ids))
    for t in range(len(ids) - 1):
        before = ids[t - 1] if t else 0
        own[t] = scores[ids[t], 0] + scores[before, 1] + scores[ids[t + 1], 2]
        forward[t] = own[t] + (_message(forward[t - 1], transitions) if before else 0)
    backward = 0.0
    for t in range(len(ids) - 2, -1, -1):
        backward = _message(own[t + 1] + backward, transitions.T) if ids[t + 1] else 0
        forward[t] += backward
    chances: Array = 1 / (1 + np.exp(-forward))
    return chances


@kernel
def _message(odds: float, transitions: Array) -> float:
    """The log odds that a neighbour with log odds `odds` lends to a token."""
    english: float = np.logaddexp(transitions[0, 1], odds + transitions[1, 1])
    indic: float = np.logaddexp(transitions[0, 0], odds + transitions[1, 0])
    return english - indic


class Tagger:
    def __init__(self, crf: Crf, features: WordFeatures) -> None:
        self._crf, self._features = crf, features
        self._scores = BatchCache(self._score)

    def english(self, tokens: Tokens) -> Array:
        """Each Roman word's probability of being English; 0 for the other tokens."""
        romans = [plain_roman(word) for word in tokens.words]
        is_roman = np.array([bool(roman) for roman in romans])
        scores = np.zeros((len(romans), 3))
        scores[is_roman] = np.reshape(self._scores([roman for roman in romans if roman]), (-1, 3))
        chain = is_roman[tokens.ids] | (tokens.ids == 0)
        chances = np.zeros(len(tokens.ids))
        chances[chain] = english_chances(tokens.ids[chain], scores, self._crf.transitions)
        chances[tokens.ids == 0] = 0
        return chances

    def _score(self, romans: list[str]) -> list[list[float]]:
        spelling, summary = self._features(romans)
        scores = summary @ self._crf.summary
        scores[:, 0] += sum_weights(self._crf.spelling, spelling)
        rows: list[list[float]] = scores.tolist()
        return rows
