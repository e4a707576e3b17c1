"""Language profiles: how likely a word is in a language, as a sum of weights of its n-grams.

A profile is a back-off model of letters, mixed with the frequencies of common words. Its weights
are differences: that of `<tum` is how much likelier `m` is after `<tu` than after `tu`. So one
look-up of an n-gram serves all languages, though each is trained without the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.hash_table import find_slot
from lipisearch.kernels.hashing import hash_strings, hash_values
from lipisearch.kernels.ragged import Ragged

ORDER = 5
UNIT = 0.25
"""Weights are stored as multiples of this many nats."""
_KEY_SHIFT = np.uint64(41)
_SLOT = np.dtype([("key", np.int32), ("row", np.int32)])


class Profile(NamedTuple):
    gaps: Array
    """The differences between the sorted hashes of the n-grams and words, which compress well."""
    units: Array
    """The weight of each."""

    @classmethod
    def of(cls, weights: dict[str, float]) -> "Profile":
        """From weights in nats. Of strings with the same hash, the first is kept."""
        keys, first = np.unique(hash_strings(list(weights)) >> _KEY_SHIFT, return_index=True)
        units = np.rint(np.array(list(weights.values()))[first] / UNIT).clip(-127, 127)
        gaps = np.diff(keys[units != 0].astype(np.int64), prepend=0)
        return cls(gaps.astype(np.min_scalar_type(gaps.max())), units[units != 0].astype(np.int8))


def marked(word: str) -> str:
    """The word with marks for its start and end, which n-grams include.

    Roman and native words have marks of their own, so that they share no weight.
    """
    return f"<{word}>" if word.isascii() else f"[{word}]"


class Profiles:
    """Several profiles in one hash table, with a column of weights for each."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        size = sum(len(profile.gaps) for profile in profiles) + 1
        self._slots = np.zeros(3 * size // 2, _SLOT)
        self._weights, rows = np.zeros((size, len(profiles)), np.int8), 0
        for column, (gaps, weights) in enumerate(profiles):
            keys = gaps.cumsum(dtype=np.int64)
            rows = _insert(keys, weights, column, rows, self._slots, self._weights)

    def log_likelihoods(self, words: Sequence[str]) -> Array:
        """By word and profile: log P(word), plus a term that is the same for all profiles."""
        return _sums(Ragged.of_strings(list(map(marked, words))), self._slots, self._weights)


@kernel
def _insert(keys: Array, weights: Array, column: int, rows: int, slots: Array, out: Array) -> int:
    """Fill a column, given how many rows are taken; return how many are then. Row 0 stays zero."""
    for i, key in enumerate(keys):
        slot = slots[find_slot(slots, key + 1)]
        if slot.row == 0:
            rows += 1
            slot.key, slot.row = key + 1, rows
        out[slot.row, column] = weights[i]
    return rows


@inline
def _add(string: Array, slots: Array, weights: Array, sums: Array) -> None:
    key = int(np.int64(hash_values(string, 0) >> _KEY_SHIFT))
    row = slots[find_slot(slots, key + 1)].row
    for column in range(len(sums)):
        sums[column] += weights[row, column]


@kernel
def _sums(words: Ragged, slots: Array, weights: Array) -> Array:
    sums = np.zeros((len(words.starts) - 1, weights.shape[1]), np.int32)
    for w in range(len(sums)):
        word = words.values[words.starts[w] : words.starts[w + 1]]
        for start in range(len(word)):
            for end in range(start + 1, min(start + ORDER, len(word)) + 1):
                _add(word[start:end], slots, weights, sums[w])
        if len(word) > ORDER:
            _add(word, slots, weights, sums[w])
    return sums * UNIT
