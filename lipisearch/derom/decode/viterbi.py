"""The Viterbi search for the best sequence of readings, under a word n-gram model."""

import numpy as np

from lipisearch.derom.decode.lattice import MARGIN, MAX_READINGS
from lipisearch.derom.ngrams import LOG_UNIT, NO_CONTEXT, LanguageModel, advance
from lipisearch.kernels.bits import width_of
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.kernels.hash_table import first_slot

_LONGEST_LINE = 500
"""Longer lines are decoded in pieces of this many words, which bounds memory."""
_MAX_PATHS = MAX_READINGS**2
_WINDOW = 2
"""How many words on each side `context_scores` looks at."""
_MEMO_BITS = 15

_PATH = np.dtype(
    [("reading", np.int32), ("state", np.int32), ("before", np.int32), ("score", np.float32)]
)
_MEMO = np.dtype([("key", np.uint64), ("score", np.float32), ("after", np.int32)])


@inner
def _transition(model: LanguageModel, state: int, word: int) -> tuple[float, int]:
    """log P(word | state) / P(word), and the next state. Reading scores include P(word)."""
    log_prob, after = advance(model, state, word)
    return log_prob - LOG_UNIT * model.ngrams.marginals[word] if state >= 0 else 0.0, after


@inline
def _memoized(model: LanguageModel, state: int, word: int, memo: Array) -> tuple[float, int]:
    """`_transition`, through a cache in which a new entry replaces the one in its slot."""
    key = np.uint64(state + 2 << 32 | word)
    known = memo[first_slot(memo, key)]
    if known.key != key:
        known.key, (known.score, known.after) = key, _transition(model, state, word)
    return known.score, known.after


@inner
def _decode_line(
    line: Array,
    readings: Array,
    shifts: Array,
    model: LanguageModel,
    weight: float,
    margin: float,
    scratch: tuple[Array, Array],
    choices: Array,
) -> None:
    """Viterbi over one line. Paths that reach the same state of the language model are merged."""
    paths, memo = scratch
    paths[0].state, paths[0].score = NO_CONTEXT, 0
    first, end, best = 0, 1, 0
    for t, word in enumerate(line):
        here, floor, size = readings[word], paths[best].score - MARGIN, end
        best = end
        for r in range(here.count):
            if here.scores[r] < here.scores[0] - margin:
                break
            first_new, emission = size, here.scores[r] + shifts[t, r]
            for p in range(first, end):
                if paths[p].score < floor:
                    continue
                transition, state = _memoized(model, paths[p].state, here.ids[r], memo)
                score, q = paths[p].score + emission + weight * transition, first_new
                while q < size and paths[q].state != state:
                    q += 1
                if q < end + _MAX_PATHS and (q == size or score > paths[q].score):
                    paths[q].reading, paths[q].state = r, state
                    paths[q].before, paths[q].score = p, score
                    size = max(size, q + 1)
                    best = q if score > paths[best].score else best
        first, end = end, size
    for t in range(len(line) - 1, -1, -1):
        choices[t], best = paths[best].reading, paths[best].before


@kernel
def decode(
    ids: Array, readings: Array, shifts: Array, model: LanguageModel, weight: float, margin: float
) -> Array:
    """Each token's best reading. `ids` index `readings`; id 0 ends a line.

    A path scores its readings and `shifts`, plus `weight` times log P(word | context) / P(word).
    A reading that is more than `margin` below its word's best is not tried.
    """
    choices = np.zeros(len(ids), np.int64)
    paths = np.empty(1 + min(len(ids), _LONGEST_LINE) * _MAX_PATHS, _PATH)
    scratch = paths, np.zeros(1 << min(width_of(len(ids)), _MEMO_BITS), _MEMO)
    start, has_choice = 0, False
    for t, word in enumerate(ids):
        if word == 0 or t - start == _LONGEST_LINE:
            if has_choice:
                line = slice(start, t)
                _decode_line(
                    ids[line], readings, shifts[line], model, weight, margin, scratch, choices[line]
                )
            start, has_choice = t + (word == 0), False
        has_choice |= readings[word].count > 1
    return choices


@kernel
def context_scores(
    ids: Array, path: Array, model: LanguageModel, positions: Array, words: Array
) -> Array:
    """The n-gram score of each of `words[i]`, if it replaces token `positions[i]` of `path`.

    `path` and `words` hold the language model's numbers.
    """
    out = np.zeros(words.shape)
    for i, t in enumerate(positions):
        start, end, before = t, t + 1, NO_CONTEXT
        while start > max(t - _WINDOW, 0) and ids[start - 1]:
            start -= 1
        while end <= t + _WINDOW and ids[end]:
            end += 1
        for u in range(start, t):
            before = advance(model, before, path[u])[1]
        for j, word in enumerate(words[i]):
            state = before
            for u in range(t, end):
                transition, state = _transition(model, state, word if u == t else path[u])
                out[i, j] += transition
    return out
