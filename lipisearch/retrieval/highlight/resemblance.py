"""Words that only resemble a word of the query.

Across scripts a word seldom has exactly the query's sound: Urdu leaves out short vowels, Tamil has
one letter for k and g, and Roman spellings vary. Resemblance alone would mark many unrelated
words, so it counts only for a word of the query that nothing has matched yet. Words are compared by
the longest common subsequence of their folded letters.
"""

import numpy as np

from lipisearch.indexer.analysis.terms import GRAM_FOLD, LAST_DIGIT, SOUND_FOLD, fold
from lipisearch.kernels.bits import count_ones
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.highlight.layout import BY_CHANCE, MATCHED
from lipisearch.text.letters import LETTERS

WORD_FOLD = np.where(GRAM_FOLD > 0, GRAM_FOLD, SOUND_FOLD)
"""Folds letters as grams do, but keeps the vowel a, without which short words look alike."""
_MOST_WORDS, _MOST_LETTERS = 16, 62
_BESIDE_A_MATCH, _ALONE = 0.66, 0.8
"""The least fraction of two words' letters that they have in common. It is lower for a word that
stands beside the match of the query's next or previous word."""
_FEWEST_ALONE = 4
"""Any other word needs so many common letters too."""
_FAIRLY_ALIGNED, _KEYWORDS = 0.6, 2
"""A query of more words than the second resembles some word of any text by chance, so it must have
aligned with the first as its similarity."""
_HELD = 0.75
"""A matched word stands for each query word of whose letters it has this fraction."""


@kernel
def reading_masks(readings: Array, letters: Array, starts: Array) -> Array:
    """By query word, reading and folded letter: a bit for each place that has this letter.

    No folded letter is 0, so that entry holds the reading's length. A number has no readings here,
    since one that is nearly the same is no match.
    """
    masks = np.zeros((min(len(readings), _MOST_WORDS), readings.shape[1], LETTERS), np.int64)
    folded = np.empty(_MOST_LETTERS, np.uint8)
    for w in range(len(masks)):
        for r in range(readings.shape[1]):
            form = readings[w, r]
            if form >= 0 and letters[starts[form]] > LAST_DIGIT:
                masks[w, r, 0] = _folded(letters, starts[form], starts[form + 1], folded)
                for i in range(masks[w, r, 0]):
                    masks[w, r, folded[i]] |= 1 << i
    return masks


@inner
def common_letters(word: Array, masks: Array) -> int:
    """The length of the longest common subsequence with one reading, bit-parallel as by Hyyrö."""
    unmatched = everything = (1 << masks[0]) - 1
    for letter in word:
        matches = unmatched & masks[letter]
        unmatched = (unmatched + matches | unmatched - matches) & everything
    return int(count_ones(np.uint64(everything - unmatched)))


@kernel
def word_similarities(letters: Array, starts: Array, masks: Array) -> Array:
    """By word and query word: the fraction of letters in common with the closest reading."""
    found, spare = np.zeros((len(starts) - 1, len(masks))), np.empty(_MOST_LETTERS, np.uint8)
    for i in range(len(found)):
        word = spare[: _folded(letters, starts[i], starts[i + 1], spare)]
        for w in range(len(masks)):
            for reading in masks[w]:
                similarity = 2 * common_letters(word, reading) / max(len(word) + reading[0], 1)
                found[i, w] = max(found[i, w], similarity)
    return found


@inner
def _folded(letters: Array, start: int, end: int, out: Array) -> int:
    return fold(letters[start : min(end, start + _MOST_LETTERS)], WORD_FOLD, out)


@inner
def _compared(
    letters: Array, start: int, end: int, masks: Array, spare: Array
) -> tuple[int, int, int]:
    """Three sets of query words, as bits: those that the word holds, perhaps joined to others;
    those that it starts as and is a little like; and those that it is much like.
    """
    folded = spare[: _folded(letters, start, end, spare)]
    held = similar = close = 0
    for w in range(len(masks)):
        for r in range(masks.shape[1]):
            if masks[w, r, 0]:
                common, size = common_letters(folded, masks[w, r]), masks[w, r, 0]
                similarity = 2 * common / (len(folded) + size)
                held |= (common >= _HELD * size) << w
                starts_alike = common > 1 and masks[w, r, folded[0]] & 1 != 0
                similar |= (similarity >= _BESIDE_A_MATCH and starts_alike) << w
                close |= (similarity >= _ALONE and common >= _FEWEST_ALONE) << w
    return held, similar, close


@kernel
def mark_resembling(
    letters: Array, starts: Array, masks: Array, similarity: float, states: Array
) -> None:
    """Match more of the words of a title or of some lines. `starts` bounds their letters.

    `similarity` is what alignment found there, even if it was too low for its span to be kept.
    """
    if similarity == BY_CHANCE or (similarity < _FAIRLY_ALIGNED and len(masks) > _KEYWORDS):
        return
    count, missing, spare = len(states), (1 << len(masks)) - 1, np.empty(_MOST_LETTERS, np.uint8)
    held = np.zeros(count + 2, np.int64)  # with room for a neighbour at each end
    for i in range(count):
        if states[i] <= MATCHED:
            held[i + 1] = _compared(letters, starts[i], starts[i + 1], masks, spare)[0]
            missing &= ~held[i + 1]
    for i in range(count if missing else 0):
        _, similar, close = _compared(letters, starts[i], starts[i + 1], masks, spare)
        if (close | similar & (held[i] << 1 | held[i + 2] >> 1)) & missing:
            states[i] = min(states[i], MATCHED)
