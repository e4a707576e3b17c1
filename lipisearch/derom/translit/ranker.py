"""The ranker, which combines the candidates' features into one probability each."""

from typing import NamedTuple

import numpy as np

from lipisearch.derom.translit.candidates import FEATURES, FREQUENCY, UNKNOWN, Candidates
from lipisearch.kernels.compiler import Array, argmax, inner, kernel

RUNNING, ALONE = SETTINGS = range(2)
"""A word is either in running text or alone on its line. Words given alone tend to be rarer, so
each of these two settings has its own weights."""
INPUTS, _SETTING_COUNT = FEATURES + 2, len(SETTINGS)
_FLOOR = -15.0
_SCALE = 0.25


class Ranker(NamedTuple):
    """A linear model and one small hidden layer over `inputs`, and weights for letter pairs."""

    linear: Array
    """By setting and input."""
    hidden: Array
    """By unit and input; the last column is the bias."""
    output: Array
    """By setting and unit."""
    bigrams: Array
    """By setting, letter and next letter; 0 is the word's edge."""


@inner
def inputs(features: Array, chosen: Array, out: Array) -> None:
    """Write the ranker's inputs for one word: how far each feature is below its best value among
    the `chosen` candidates, then two features as they are. A missing score gets `_FLOOR`.
    """
    for f in range(FEATURES):
        best = -np.inf
        for c in range(len(features)):
            if chosen[c] and features[c, f] > best:
                best = features[c, f]
        for c in range(len(features)):
            gap = features[c, f] - best if best > -np.inf else 0
            out[c, f] = _SCALE * (gap if gap > _FLOOR else _FLOOR)
    for c in range(len(features)):
        out[c, FEATURES] = _SCALE * (features[c, FREQUENCY] + 14)
        out[c, FEATURES + 1] = features[c, UNKNOWN]


@inner
def _score(ranker: Ranker, row: Array, letters: Array, out: Array) -> None:
    for setting in range(len(out)):
        out[setting] = 0
    for unit in range(len(ranker.hidden)):
        level = ranker.hidden[unit, INPUTS]
        for i in range(INPUTS):
            level += ranker.hidden[unit, i] * row[i]
        for setting in range(len(out)):
            out[setting] += ranker.output[setting, unit] * level / (1 + abs(level))
    for setting in range(len(out)):
        total, last = 0.0, 0
        for i in range(INPUTS):
            total += ranker.linear[setting, i] * row[i]
        for letter in letters:
            total, last = total + ranker.bigrams[setting, last, letter], letter
        out[setting] += total + ranker.bigrams[setting, last, 0]


@kernel
def even_odds(counts: Array, room: int) -> tuple[Array, Array]:
    """What `rerank` starts from: all candidates are chosen, and are equally likely."""
    chosen = np.empty((len(counts), room), np.bool_)
    probs = np.empty((len(counts), room, _SETTING_COUNT), np.float32)
    for w, count in enumerate(counts):
        for c in range(room):
            chosen[w, c] = c < count
            for setting in range(_SETTING_COUNT):
                probs[w, c, setting] = 1 / count if c < count else 1e-30
    return chosen, probs


@kernel
def rerank(ranker: Ranker, candidates: Candidates, chosen: Array, probs: Array) -> None:
    """Redistribute the `chosen` candidates' total probability among them, by the ranker's scores.

    `probs` is indexed by word, candidate and setting.
    """
    rows = np.empty((probs.shape[1], INPUTS), np.float32)
    scores = np.empty(probs.shape[1:], np.float32)
    for w, count in enumerate(candidates.counts):
        inputs(candidates.features[w, :count], chosen[w], rows)
        for c in range(count):
            if chosen[w, c]:
                letters = candidates.letters[w, c, : candidates.lengths[w, c]]
                _score(ranker, rows[c], letters, scores[c])
        for setting in range(probs.shape[2]):
            best, mass, total = -np.inf, 0.0, 0.0
            for c in range(count):
                if chosen[w, c]:
                    best, mass = max(best, scores[c, setting]), mass + probs[w, c, setting]
            for c in range(count):
                if chosen[w, c]:
                    scores[c, setting] = np.exp(scores[c, setting] - best)
                    total += scores[c, setting]
            for c in range(count):
                if chosen[w, c]:
                    probs[w, c, setting] = max(scores[c, setting] * mass / total, 1e-30)


@kernel
def shortlist(probs: Array, counts: Array, most: int, ratio: float) -> Array:
    """Per word, the `most` likeliest candidates, if within `ratio` of the best in some setting."""
    chosen, odds = np.zeros(probs.shape[:2], np.bool_), np.empty(probs.shape[1])
    for w, count in enumerate(counts):
        for c in range(len(odds)):
            odds[c] = 0
        for setting in range(probs.shape[2] if count else 0):
            best = probs[w, argmax(probs[w, :count, setting]), setting]
            for c in range(count):
                odds[c] = max(odds[c], probs[w, c, setting] / best)
        for _ in range(most):
            c = argmax(odds)
            if odds[c] < ratio:
                break
            chosen[w, c], odds[c] = True, 0
    return chosen
