"""Which language a text is in, judged by the character n-grams of its Roman words.

Each language has a logistic regression that gives a word's log odds of being in that language and
not English. A shared background model scales these odds. It is the same whichever languages there
are, so adding or retraining one never changes the scores of the others.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES

BUCKETS = 1 << 17
LONGEST_GRAM = 5
DETECTOR_FILE = "detector"
BACKGROUND = ("bn", "hi")
"""The background model tells these languages and English apart. Its last column is for English."""
_NOISE = 0.02
"""The probability that a word says nothing about its text's language, as a name or a typo."""
_MAX_LOG_ODDS = 4.0
"""Limits what one word counts for a language that the background model does not know."""


class Spellings(NamedTuple):
    """A logistic regression on `spelling_features`: a language's, or the background model."""

    weights: Array
    """By hash bucket. The background model has a column for each of its languages."""


@kernel
def _buckets(words: Ragged) -> tuple[Array, Array]:
    buckets = np.empty(len(words.values) * LONGEST_GRAM, np.int64)
    starts = np.zeros_like(words.starts)
    size = 0
    for w in range(len(starts) - 1):
        word = words.values[words.starts[w] : words.starts[w + 1]]
        buckets[size] = hash_values(word, 1) % np.uint64(BUCKETS)
        size += 1
        for n in range(1, LONGEST_GRAM + 1):
            for i in range(len(word) - n + 1):
                buckets[size] = hash_values(word[i : i + n], 0) % np.uint64(BUCKETS)
                size += 1
        starts[w + 1] = size
    return buckets[:size], starts


def spelling_features(romans: Sequence[str]) -> Ragged:
    """Per word: the hash bucket of the whole word, then those of its character n-grams."""
    return Ragged(*_buckets(Ragged.of_strings([f"<{roman}>" for roman in romans])))


def sum_weights(weights: Array, features: Ragged) -> Array:
    """Per word, the sum of its features' rows of `weights`."""
    rows = weights.take(features.values, 0).astype(np.float32)
    sums: Array = np.add.reduceat(rows, features.starts[:-1])
    return sums


def softmax(scores: Array, dtype: type | None = None) -> Array:
    """Each row of log scores as probabilities."""
    probabilities: Array = np.exp(scores - scores.max(1, keepdims=True), dtype=dtype)
    probabilities /= probabilities.sum(1, keepdims=True)
    return probabilities


@cache
def load_background(models: Path) -> Array:
    return modelfiles.load(Spellings, models).weights


class Detector:
    """Chooses among the languages `codes` and plain English, and reads no other's files."""

    def __init__(self, models: Path, codes: Sequence[str]) -> None:
        self._codes, background = codes, load_background(models)
        self._untrained = [not (models / code).is_dir() for code in codes]
        columns = [
            np.zeros_like(background[:, 0])
            if untrained
            else modelfiles.load(Spellings, models / code, DETECTOR_FILE).weights
            for code, untrained in zip(codes, self._untrained, strict=True)
        ]
        self._weights = np.column_stack([background, *columns])

    def evidence(self, romans: list[str], langs: list[str | None]) -> Array:
        """What each word adds to its text's log likelihood: a column per language, then English.

        `romans` and `langs` have each word's `plain_roman` and `language_of`. A text in an Indic
        language is taken to be half English. A language without models is never the likeliest.
        """
        by_script = {x: [x in (code, None) for code in (*self._codes, None)] for x in set(langs)}
        likelihoods = np.array([by_script[lang] for lang in langs], float)
        if rows := [i for i, roman in enumerate(romans) if roman]:
            likelihoods[rows] = self._likelihoods([romans[i] for i in rows])
        logs: Array = np.log(likelihoods + likelihoods[:, -1:] + _NOISE)
        logs[:, np.flatnonzero(self._untrained)] = -np.inf
        return logs

    def _likelihoods(self, romans: list[str]) -> Array:
        """P(word | language), over the sum of that for the background model's languages."""
        sums = sum_weights(self._weights, spelling_features(romans))
        background, odds = sums[:, : len(BACKGROUND) + 1], sums[:, len(BACKGROUND) + 1 :]
        background = background - background.max(1, keepdims=True)
        english = background[:, -1:]
        scores = np.hstack([np.minimum(odds + english, _MAX_LOG_ODDS), english])
        likelihoods: Array = np.exp(scores) / np.exp(background).sum(1, keepdims=True)
        return likelihoods


@cache
def trained_languages(models: Path = modelfiles.BUNDLED) -> tuple[str, ...]:
    """The codes of the languages that have a folder of models."""
    return tuple(code for code in LANGUAGES if (models / code).is_dir())


@cache
def load_detector(codes: tuple[str, ...] = tuple(LANGUAGES)) -> Detector:
    """The process's one detector for these languages, with the bundled models."""
    return Detector(modelfiles.BUNDLED, codes)
