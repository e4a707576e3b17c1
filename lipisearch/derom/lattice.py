"""Ranked readings of each word, and the Viterbi search for the best sequence of them."""

from typing import NamedTuple

import numpy as np

from lipisearch.derom.transliterator import Candidates
from lipisearch.derom.trigrams import LOG_UNIT, Trigrams, advance
from lipisearch.kernel import Array, inner, kernel

MAX_READINGS = 6
MARGIN = 6.0
"""Readings and paths this many nats behind the best are dropped."""

_LONGEST_LINE = 500
"""Longer lines are decoded in pieces of this many words, which bounds memory."""

READINGS = np.dtype(
    [
        ("count", np.int32),
        ("alone", np.int32),  # the best reading when the word is a whole line
        ("nativeness", np.float32),  # log P(native word) P(native word | spelling), at best
        ("ids", np.int32, MAX_READINGS),  # in the language model
        ("scores", np.float32, MAX_READINGS),  # in running text; the best comes first, at 0
    ]
)
_PATH = np.dtype(
    [("reading", np.int32), ("bigram", np.int32), ("before", np.int32), ("score", np.float32)]
)


class Weights(NamedTuple):
    """What `lipisearch train` tunes: one weight per candidate feature, and the context's."""

    running: Array
    alone: Array
    """A word given alone is rarer than one met in running text, so frequency counts less."""
    context: Array


@kernel
def rank(candidates: Candidates, weights: Weights, model_ids: Array, readings: Array) -> Array:
    """Fill each word's `readings`; return which candidate each reading is, or -1."""
    chosen = np.full((len(readings), MAX_READINGS), -1)
    for w, count in enumerate(candidates.counts):
        if count == 0:
            continue
        features, out = candidates.features[w, :count], readings[w]
        scores, alone = np.zeros(count), np.zeros(count)
        for i in range(count):
            for f, value in enumerate(features[i]):
                scores[i] += weights.running[f] * value
                alone[i] += weights.alone[f] * value
        best, best_alone = scores.max(), alone.argmax()
        scores[best_alone] = max(scores[best_alone], best - MARGIN)
        out.count, missing = 0, True
        while out.count < MAX_READINGS and scores.max() >= best - MARGIN:
            c = best_alone if missing and out.count == MAX_READINGS - 1 else scores.argmax()
            if c == best_alone:
                out.alone, missing = out.count, False
            node = candidates.nodes[w, c]
            out.ids[out.count] = model_ids[node] if node >= 0 else 0
            out.scores[out.count], scores[c] = scores[c] - best, -np.inf
            chosen[w, out.count] = c
            out.count += 1
        out.nativeness = (features[:, 0] + features[:, 1]).max()
    return chosen


@inner
def _decode_line(
    line: Array, readings: Array, model: Trigrams, weight: float, paths: Array, choices: Array
) -> None:
    """Viterbi over one line. A state is a reading and the known bigram that it ends, if any."""
    paths[0].reading, paths[0].bigram, paths[0].score = -1, -1, 0
    first, end, best = 0, 1, 0
    for t, word in enumerate(line):
        here, floor, size = readings[word], paths[best].score - MARGIN, end
        best = end
        for r in range(here.count):
            own, unigram = size, here.ids[r]
            base = here.scores[r] - weight * LOG_UNIT * model.marginals[unigram]
            for p in range(first, end):
                if paths[p].score < floor:
                    continue
                last = readings[line[t - 1]].ids[paths[p].reading] if t else -1
                log_prob, bigram = advance(model, last, paths[p].bigram, unigram)
                score = paths[p].score + (base + weight * log_prob if t else here.scores[r])
                q = own
                while q < size and paths[q].bigram != bigram:
                    q += 1
                if q == size or score > paths[q].score:
                    paths[q].reading, paths[q].bigram = r, bigram
                    paths[q].before, paths[q].score = p, score
                    size = max(size, q + 1)
                    best = q if score > paths[best].score else best
        first, end = end, size
    for t in range(len(line) - 1, -1, -1):
        choices[t], best = paths[best].reading, paths[best].before


@kernel
def decode(ids: Array, readings: Array, model: Trigrams, weight: float) -> Array:
    """Each token's best reading. `ids` index `readings`; id 0 ends a line.

    A path scores its readings plus `weight` times log P(word | context) / P(word).
    """
    choices = np.zeros(len(ids), np.int64)
    paths = np.empty(1 + _LONGEST_LINE * MAX_READINGS**2, _PATH)
    start, doubtful = 0, False
    for t, word in enumerate(ids):
        if word == 0 or t - start == _LONGEST_LINE:
            if t - start == 1 and (start == 0 or ids[start - 1] == 0):
                choices[start] = readings[ids[start]].alone
            elif doubtful:
                _decode_line(ids[start:t], readings, model, weight, paths, choices[start:t])
            start, doubtful = t + (word == 0), False
        doubtful |= readings[word].count > 1
    return choices
