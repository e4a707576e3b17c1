"""Choosing among the spellings that a convention allows, by a model of each sound's context.

The model is a logistic regression. Its features are the sounds around the open choice, and the
Roman letters before it. It decides what a script leaves unwritten, such as Hindi's silent vowels.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.derom.roman.conventions import Choices
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.hashing import MIX, hash_values
from lipisearch.kernels.ragged import Ragged

WEIGHT_UNIT = 1 / 16
BEAM_WIDTH = 12
BEAM_MARGIN = 7.0
"""Spellings whose log probability is this far below the best one's are dropped."""

CLUSTER_COST = 3.0
"""In nats, for two silent vowels in a row within a word. Their three consonants are hard to say."""

_SOUND_WINDOWS = np.array(
    [
        *((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (1, 2), (2, 1), (2, 2), (3, 0), (0, 3)),
        *((3, 1), (1, 3), (3, 3), (4, 0), (5, 0), (0, 4), (0, 5), (5, 1), (1, 5), (7, 0), (7, 2)),
    ]
)
"""How many sounds a feature sees before and after the choice."""
_SHAPE_WINDOWS = np.array([(1, 2), (2, 3), (3, 3), (3, 5), (5, 3), (5, 5), (7, 7), (0, 7), (7, 0)])
"""The same, for features that only tell consonants, vowels and silent letters apart."""
_HISTORIES = np.array([(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2), (4, 1), (4, 3), (6, 0)])
"""How many Roman letters a feature sees before the choice, and how many sounds after it."""
_WORD_FEATURES = 6
"""The whole word counts several times, so that a few uses can make it an exception."""
_STATIC = len(_SOUND_WINDOWS) + len(_SHAPE_WINDOWS) + _WORD_FEATURES
FEATURES = _STATIC + 2 * len(_HISTORIES)
_SILENT_VOWEL = 3
"""The shape of a sound that may be a vowel or silent."""
_VOWELS = sum(1 << ord(letter) - ord("a") for letter in "aeiou")


class Spellings(NamedTuple):
    """Roman spellings of a batch of words. Those of one word are together."""

    letters: Ragged
    """ASCII codes."""
    words: Array
    scores: Array
    """Log probabilities."""

    def strings(self) -> list[str]:
        text, edges = self.letters.values.tobytes().decode(), self.letters.starts.tolist()
        return [text[start:end] for start, end in pairwise(edges)]


@inner
def _is_vowel(letter: int) -> int:
    return (_VOWELS >> letter - 97) & 1 if letter else 0


@kernel
def shapes_of(choices: Choices) -> Array:
    """Per sound: a bit for whether it may be a vowel, and one for whether it may be silent."""
    shapes = np.zeros(len(choices.rows), np.uint32)
    for i, row in enumerate(choices.rows):
        for first in choices.spellings[row, : choices.counts[row], 0]:
            shapes[i] |= _is_vowel(first) + 2 * (first == 0)
    return shapes


@inner
def _window(values: Array, i: int, before: int, after: int, seed: int) -> np.uint64:
    """A hash of the values around the `i`th, and of the word's edges if they are in reach."""
    start = max(i - before, 0)
    return hash_values(values[start : i + after + 1], 16 * seed + i - start)


@inner
def static_features(sounds: Array, shapes: Array, word: np.uint64, i: int, out: Array) -> None:
    """Write the hashes of sound `i`'s features, as far as they do not depend on earlier choices."""
    for f, (before, after) in enumerate(_SOUND_WINDOWS):
        out[f] = _window(sounds, i, before, after, f)
    for f, (before, after) in enumerate(_SHAPE_WINDOWS, len(_SOUND_WINDOWS)):
        out[f] = _window(shapes, i, before, after, f) + np.uint64(sounds[i])
    for f in range(_WORD_FEATURES):
        out[_STATIC - 1 - f] = word + np.uint64(i * _WORD_FEATURES + f) * MIX


@inner
def history_features(sounds: Array, shapes: Array, past: np.uint64, i: int, out: Array) -> None:
    """Write the other features. `past` holds the last Roman letters, a byte each."""
    for f, (before, after) in enumerate(_HISTORIES):
        letters, vowels = past & np.uint64((1 << 8 * before) - 1), 0
        for back in range(before + 1):
            letter = int(np.int64(past >> np.uint64(8 * back)) & 255)
            vowels = 3 * vowels + _is_vowel(letter) + (letter > 0)
        out[_STATIC + 2 * f] = _window(sounds, i, 0, after, 64 + f) ^ letters * MIX
        shape = _window(shapes, i, 0, after + 2, 128 + f) + np.uint64(sounds[i])
        out[_STATIC + 2 * f + 1] = shape ^ np.uint64(vowels) * MIX


@inner
def appended(past: np.uint64, spelling: Array) -> np.uint64:
    for letter in spelling:
        if letter:
            past = past << np.uint64(8) | np.uint64(letter)
    return past


@inner
def bucket(feature: np.uint64, spelling: np.uint64, buckets: int) -> int:
    """Where the weight is that a feature gives to a spelling."""
    mixed = (feature ^ (spelling + np.uint64(1)) * np.uint64(0xBF58476D1CE4E5B9)) * MIX
    return int((mixed >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32))


@inner
def log_probabilities(weights: Array, features: Array, spellings: Array, out: Array) -> None:
    """Of each of a sound's spellings. Without any weights, the usual one is the likeliest."""
    total = 0.0
    for c in range(len(spellings)):
        key, score = appended(np.uint64(0), spellings[c]), 0.0
        for feature in features if c else features[:0]:
            score += weights[bucket(feature, key, len(weights))]
        out[c] = WEIGHT_UNIT * score - 0.01 * c
        total += np.exp(out[c])
    for c in range(len(spellings)):
        out[c] -= np.log(total)


@kernel
def _search(choices: Choices, weights: Array, shapes: Array, w: int) -> tuple[Array, Array]:
    """A beam search. Returns the scores of word `w`'s spellings, and each one's choices."""
    start, end = choices.sounds.starts[w], choices.sounds.starts[w + 1]
    sounds, shapes = choices.sounds.values[start:end], shapes[start:end]
    word, features = hash_values(sounds, 0), np.empty(FEATURES, np.uint64)
    scores, pasts = np.zeros(1), np.zeros(1, np.uint64)
    steps = np.zeros((len(sounds), BEAM_WIDTH), np.int64)  # the row before × choices + the choice
    for i, row in enumerate(choices.rows[start:end]):
        spellings = choices.spellings[row, : choices.counts[row]]
        if len(spellings) == 1:
            for b in range(len(pasts)):
                steps[i, b], pasts[b] = b, appended(pasts[b], spellings[0])
            continue
        static_features(sounds, shapes, word, i, features)
        longer = np.empty((len(scores), len(spellings)))
        for b in range(len(scores)):
            history_features(sounds, shapes, pasts[b], i, features)
            log_probabilities(weights, features, spellings, longer[b])
            for c in range(len(spellings)):
                longer[b, c] += scores[b]
        scores, before = _take_best(longer.ravel(), steps[i]), pasts
        pasts = np.empty(len(scores), np.uint64)
        for b in range(len(scores)):
            parent, c = divmod(steps[i, b], len(spellings))
            pasts[b] = appended(before[parent], spellings[c])
    paths = np.empty((len(scores), len(sounds)), np.int64)
    for last in range(len(scores)):
        b = last
        for i in range(len(sounds) - 1, -1, -1):
            b, paths[last, i] = divmod(steps[i, b], choices.counts[choices.rows[start + i]])
    return scores, paths


@kernel
def _take_best(scores: Array, places: Array) -> Array:
    """The scores that stay in the beam, highest first. Their indices are written to `places`."""
    best = np.empty(min(len(scores), BEAM_WIDTH))
    for b in range(len(best)):
        places[b] = scores.argmax()
        best[b], scores[places[b]] = scores[places[b]], -np.inf
        if best[b] < best[0] - BEAM_MARGIN:
            return best[:b]
    return best


@kernel
def _spell(choices: Choices, weights: Array) -> tuple[Array, Array, Array, Array]:
    shapes, most = shapes_of(choices), BEAM_WIDTH * (len(choices.sounds.starts) - 1)
    letters = np.empty(BEAM_WIDTH * len(choices.rows) * choices.spellings.shape[2], np.uint8)
    starts, words, scores = np.zeros(most + 1, np.int64), np.empty(most, np.int64), np.empty(most)
    count = size = 0
    for w, start in enumerate(choices.sounds.starts[:-1]):
        found, paths = _search(choices, weights, shapes, w)
        for b, path in enumerate(paths):
            silent = -3
            for i, choice in enumerate(path):
                spelling = choices.spellings[choices.rows[start + i], choice]
                if shapes[start + i] == _SILENT_VOWEL and not spelling[0]:
                    found[b] -= CLUSTER_COST * (silent == i - 2 and i < len(path) - 1)
                    silent = i
                for letter in spelling:
                    if letter:
                        letters[size], size = letter, size + 1
            words[count], scores[count], starts[count + 1] = w, found[b], size
            count += 1
    return letters[:size], starts[: count + 1], words[:count], scores[:count]


def likely_spellings(choices: Choices, weights: Array) -> Spellings:
    """At least one spelling of each word, by a model's `weights` in `WEIGHT_UNIT`."""
    letters, starts, words, scores = _spell(choices, weights)
    return Spellings(Ragged(letters, starts), words, scores)
