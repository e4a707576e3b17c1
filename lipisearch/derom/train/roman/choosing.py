"""Training the model that chooses among the spellings of a convention."""

import numpy as np

from lipisearch.derom.roman import choosing
from lipisearch.derom.roman.conventions import Choices, Convention
from lipisearch.derom.roman.distance import TYPING, nearest
from lipisearch.derom.translit.lexicon_builder import Pair
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged, ranges

BUCKETS = 1 << 17
MAX_DISTANCE = 1.0
"""A pair that is further from the convention, per Roman letter, is a loan or is misaligned."""
_EPOCHS, _RATE, _DECAY = 3, 0.1, 1e-5


def fit_choices(convention: Convention, pairs: dict[Pair, float]) -> Array:
    """The weights for `likely_spellings`. People do not keep to the convention, so the right
    choices for a pair are those that come nearest to its spelling.
    """
    natives = {native: w for w, native in enumerate(dict.fromkeys(x for _, x in pairs))}
    choices, words = convention.choices(list(natives)), np.array([natives[x] for _, x in pairs])
    romans = Ragged.of_bytes([roman.encode() for roman, _ in pairs])
    distances, paths = nearest(choices, words, romans, TYPING)
    starts = np.append(0, np.diff(choices.sounds.starts)[words].cumsum())
    usable = np.flatnonzero(distances <= MAX_DISTANCE * np.diff(romans.starts))
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(usable) for _ in range(_EPOCHS)])
    counts = np.zeros(len(words))
    counts[usable] = np.array([*pairs.values()])[usable]
    favoured = counts * np.exp(
        np.add.reduceat(_log_odds(convention, choices, words, paths), starts[:-1])
    )
    favoured *= (np.bincount(words, counts) / np.bincount(words, favoured).clip(1e-9))[words]
    weights = _descend(choices, words, Ragged(paths, starts), favoured, order)
    return weights.round().clip(-127, 127).astype(np.int8)


def _log_odds(convention: Convention, choices: Choices, words: Array, paths: Array) -> Array:
    """The convention's `odds` for each choice of `paths`, with a 0 at the end.

    A silent vowel counts only where speech can drop one: at the end of a word, or between two
    consonants that have a vowel on their other sides. Elsewhere it is an abbreviation.
    """
    starts, ends = choices.sounds.starts[words], choices.sounds.starts[words + 1]
    sounds = ranges(starts, ends)
    rows, width = choices.rows[sounds], choices.spellings.shape[2]
    chosen = choices.spellings[rows, paths].view(f"S{width}")[:, 0]
    is_vowel = np.isin(chosen.astype("S1"), [b"a", b"e", b"i", b"o", b"u"])
    is_inside = np.roll(is_vowel, 2) & np.roll(is_vowel, -2)
    is_last = sounds == (ends - 1).repeat(ends - starts)
    counts = (choices.counts[rows] > 1) & ((chosen != b"") | is_inside | is_last)
    logs = np.zeros(len(chosen) + 1)
    for spelling, odds in convention.odds.items():
        logs[:-1][counts & (chosen == spelling.encode())] = np.log(odds)
    return logs


@kernel
def _descend(choices: Choices, words: Array, paths: Ragged, counts: Array, order: Array) -> Array:
    """AdaGrad on the log likelihood of each open choice, given the right ones before it."""
    weights, squares = np.zeros(BUCKETS), np.ones(BUCKETS)
    all_shapes, edges = choosing.shapes_of(choices), choices.sounds.starts
    features, logs = np.empty(choosing.FEATURES, np.uint64), np.empty(choices.spellings.shape[1])
    for step, n in enumerate(order):
        start, end = edges[words[n]], edges[words[n] + 1]
        sounds, shapes = choices.sounds.values[start:end], all_shapes[start:end]
        word, past = hash_values(sounds, 0), np.uint64(0)
        rate = _RATE * (1 - step / len(order)) / choosing.WEIGHT_UNIT
        for i, row in enumerate(choices.rows[start:end]):
            spellings = choices.spellings[row, : choices.counts[row]]
            right = paths.values[paths.starts[n] + i]
            if len(spellings) > 1:
                choosing.static_features(sounds, shapes, word, i, features)
                choosing.history_features(sounds, shapes, past, i, features)
                choosing.log_probabilities(weights, features, spellings, logs)
            for c in range(1, len(spellings)):
                key = choosing.appended(np.uint64(0), spellings[c])
                error = counts[n] * (np.exp(logs[c]) - (c == right))
                for feature in features:
                    b = choosing.bucket(feature, key, BUCKETS)
                    slope = error + _DECAY * weights[b]
                    squares[b] += slope * slope
                    weights[b] -= rate * slope / np.sqrt(squares[b])
            past = choosing.appended(past, spellings[right])
    return weights
