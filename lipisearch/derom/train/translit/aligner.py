"""Aligning pairs into graphones by expectation maximization (Jiampojamarn et al. 2007).

Each Roman letter takes a chunk of up to `SLOTS` native letters, which may be empty. A graphone's
probability does not depend on its neighbours.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lipisearch.derom.translit.candidates import ROMAN, roman_letters
from lipisearch.derom.translit.ctc import SLOTS
from lipisearch.derom.translit.lexicon_builder import Pair
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged

ITERATIONS = 8
_BASE = 256


def align(pairs: Sequence[Pair]) -> list[list[str]]:
    """Each pair's graphones: a Roman letter, followed by its chunk. A pair whose native word is
    too long for its Roman one has none.
    """
    romans = roman_letters([roman for roman, _ in pairs])
    points, starts = Ragged.of_strings([native + "\n" for _, native in pairs])
    letters = np.unique(points, return_inverse=True)[1] + 1
    keys = np.zeros((len(points), SLOTS + 1), np.int64)
    for size in range(1, SLOTS + 1):
        keys[:, size] = keys[:, size - 1] * _BASE + np.roll(letters, 1 - size)
    distinct, ids = np.unique(keys, return_inverse=True)
    chunks = Ragged(ids.reshape(keys.shape), starts)
    probs, ends = np.ones((len(ROMAN) + 1, len(distinct))), np.zeros(len(romans.values), np.int64)
    for _ in range(ITERATIONS):
        counts = _expected_counts(romans, chunks, probs, ends)
        probs = counts / counts.sum()
    # Short chunks recur more, so as in Phonetisaurus each native letter pays its graphone's cost.
    sizes = sum(distinct >= _BASE**size for size in range(SLOTS))
    _expected_counts(romans, chunks, probs ** np.maximum(sizes, 1), ends)
    aligned = []
    for (roman, native), (first, last) in zip(pairs, pairwise(romans.starts.tolist()), strict=True):
        spans = zip(roman, pairwise([0, *ends[first:last].tolist()]), strict=True)
        aligned.append([letter + native[a:b] for letter, (a, b) in spans] if ends[last - 1] else [])
    return aligned


@kernel
def _expected_counts(romans: Ragged, chunks: Ragged, probs: Array, ends: Array) -> Array:
    """How often each graphone is used, summed over all alignments by their probability.

    `chunks` has a row for each place in a native word, its end included, with the ids of the chunks
    that start there, by size. `probs` is indexed by Roman letter and chunk. `ends` gets, for each
    Roman letter, where its chunk ends in the likeliest alignment.
    """
    counts = np.zeros_like(probs)
    for w in range(len(romans.starts) - 1):
        first, last = romans.starts[w], romans.starts[w + 1]
        roman, places = (
            romans.values[first:last],
            chunks.values[chunks.starts[w] : chunks.starts[w + 1]],
        )
        shape = (len(roman) + 1, len(places))
        before, after, best = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        following = np.zeros(shape, np.int64)
        before[0, 0] = after[-1, -1] = best[-1, -1] = 1
        for i in range(len(roman) - 1, -1, -1):
            for j in range(len(places)):
                for end in range(j, min(j + SLOTS + 1, len(places))):
                    prob = probs[roman[i], places[j, end - j]]
                    after[i, j] += prob * after[i + 1, end]
                    if prob * best[i + 1, end] > best[i, j]:
                        best[i, j], following[i, j] = prob * best[i + 1, end], end
        place = 0
        for i in range(len(roman) if after[0, 0] else 0):
            ends[first + i] = place = following[i, place]
            for j in range(len(places)):
                for end in range(j, min(j + SLOTS + 1, len(places)) if before[i, j] else j):
                    chunk = places[j, end - j]
                    reached = before[i, j] * probs[roman[i], chunk]
                    before[i + 1, end] += reached
                    counts[roman[i], chunk] += reached * after[i + 1, end] / after[0, 0]
    return counts
