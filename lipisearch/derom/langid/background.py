"""The background model: a logistic regression on a word's character n-grams, for the taggers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged

BUCKETS = 1 << 17
LONGEST_GRAM = 5
BACKGROUND = ("bn", "hi")
"""The background model tells these languages and English apart."""


class Spellings(NamedTuple):
    """A logistic regression on `spelling_features`."""

    weights: Array
    """By hash bucket, with a column for each of `BACKGROUND` and one for English."""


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
