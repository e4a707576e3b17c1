"""The native words that a batch of Roman words may stand for, with each model's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged, starts_of
from lipisearch.text.normalization import MAX_WORD_LETTERS

MAX_CANDIDATES = 32
MAX_NATIVE_LETTERS = MAX_WORD_LETTERS + 8
"""The array size for a candidate or a search's prefix. No candidate that is kept is this long."""
ROMAN = "abcdefghijklmnopqrstuvwxyz"

FEATURES = 15
(
    NETWORK,  # log P(native | roman), by CTC
    ATTENTION,  # the same, by the encoder-decoder
    CHANNEL,  # log P(roman | native), by CTC
    REVERSE_ATTENTION,  # the same, by an encoder-decoder
    JOINT,  # log P(roman, native)
    LETTERS,  # log P(native), by the model of letters
    FREQUENCY,  # log P(native), by the word list
    HIGH_FREQUENCY,  # how far that lies above a threshold
    UNKNOWN,  # 1 if the lexicon lacks the word
    LENGTH,
    TYPED_PAIR,  # log count of this spelling of this word in running text
    COMMON_PAIR,  # how far that lies above a threshold
    LISTED_PAIR,  # log count of the pair in word lists
    KNOWN_PAIR,  # 1 if the pair was seen at all, and less if it was seen but for a typo
    TYPED_SHARE,  # log P(roman | native), by the counts in running text
) = range(FEATURES)
IMPOSSIBLE = -60.0
"""Stands for the log of 0. No model's score is lower."""


class Candidates(NamedTuple):
    """Each array is indexed by word, then by candidate."""

    counts: Array
    letters: Array
    """Letter numbers of the lexicon's alphabet."""
    lengths: Array
    features: Array
    """NaN where a model has not scored the candidate."""
    nodes: Array
    """The candidate's node in the lexicon's trie, or -1."""

    @classmethod
    def none(cls, words: int, room: int = MAX_CANDIDATES) -> "Candidates":
        shape = (words, room)
        return cls(
            np.zeros(words, np.int64),
            np.zeros((*shape, MAX_NATIVE_LETTERS), np.uint8),
            np.zeros(shape, np.int64),
            np.full((*shape, FEATURES), np.nan, np.float32),
            np.full(shape, -1, np.int64),
        )

    def filled(self) -> Array:
        """A mask of the slots that hold a candidate."""
        mask: Array = np.arange(self.lengths.shape[1]) < self.counts[:, None]
        return mask

    def rows(self, chosen: Array) -> tuple[Ragged, Array]:
        """The letters of the `chosen` candidates, and the word of each."""
        letters, starts, words = _rows(self.letters, self.lengths, chosen)
        return Ragged(letters, starts), words

    def spelled(self, alphabet: Array, words: Array, slots: Array) -> list[str]:
        """Candidate `slots[i]` of word `words[i]`, as a string, for each `i`."""
        points = alphabet.take(self.letters[words, slots])
        strings: list[str] = points.view(f"U{points.shape[1]}").ravel().tolist()
        return strings


@kernel
def _rows(letters: Array, lengths: Array, chosen: Array) -> tuple[Array, Array, Array]:
    values, starts = np.empty(letters.size, np.uint8), np.zeros(chosen.size + 1, np.int64)
    words, count = np.empty(chosen.size, np.int64), 0
    for w in range(len(chosen)):
        for c in range(chosen.shape[1]):
            if chosen[w, c]:
                for i in range(lengths[w, c]):
                    values[starts[count] + i] = letters[w, c, i]
                words[count], starts[count + 1] = w, starts[count] + lengths[w, c]
                count += 1
    return values[: starts[count]], starts[: count + 1], words[:count]


@inner
def find_or_add(candidates: Candidates, word: int, letters: Array) -> int:
    """The slot of `letters` among a word's candidates, added if new; -1 if they do not fit."""
    count = candidates.counts[word]
    for c in range(count):
        same = 0
        if candidates.lengths[word, c] == len(letters):
            while same < len(letters) and candidates.letters[word, c, same] == letters[same]:
                same += 1
            if same == len(letters):
                return c
    if count == candidates.lengths.shape[1] or not 0 < len(letters) <= MAX_WORD_LETTERS:
        return -1
    for i, letter in enumerate(letters):
        candidates.letters[word, count, i] = letter
    candidates.lengths[word, count], candidates.counts[word] = len(letters), count + 1
    return int(count)


def roman_letters(words: Sequence[str]) -> Ragged:
    """Words in `plain_roman` form as letter numbers, from 1."""
    return Ragged(
        np.frombuffer("".join(words).encode(), np.uint8) - (ord("a") - 1), starts_of(words)
    )


def letter_numbers(words: Sequence[str], alphabet: str) -> Ragged:
    """Native words as letter numbers, from 1. Letters outside the alphabet are dropped."""
    numbers = {letter: number for number, letter in enumerate(alphabet, 1)}
    return Ragged.of_bytes([bytes(numbers[c] for c in word if c in numbers) for word in words])
