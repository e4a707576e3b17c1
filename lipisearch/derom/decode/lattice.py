"""The lattice: each word's readings (the native words that it may stand for), with their scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.derom.translit.candidates import FREQUENCY, NETWORK, TYPED_PAIR
from lipisearch.derom.translit.ranker import ALONE, RUNNING
from lipisearch.derom.translit.transliterator import MAX_NBEST, Ranked
from lipisearch.kernels.batch_cache import packed, unpacked
from lipisearch.kernels.compiler import Array, argmax, kernel

MAX_READINGS = 6
"""The most readings of one word that take part in the Viterbi search."""
MARGIN = 6.0
"""Readings and paths whose log probability is this far below the best are dropped."""
EVERYDAY = 5.0
"""A word alone on its line is scored by a mix of the ranker's two settings. The mix is even for a
spelling that was seen this often in running text, and favours running text above that."""

READINGS = np.dtype(
    [
        ("count", np.int32),  # how many take part in the search
        ("listed", np.int32),  # how many there are
        ("nativeness", np.float32),  # the highest log P(native word) P(native word | spelling)
        ("ids", np.int32, MAX_NBEST),  # their numbers in the word n-gram model
        ("scores", np.float32, MAX_NBEST),  # log probabilities in running text, best first
        ("alone", np.float32, MAX_NBEST),  # log probabilities if the word is a whole line
    ]
)
Entry = tuple[tuple[str, ...], bytes]
"""One word as the caches hold it: its readings, and its `READINGS` record as bytes."""


class Lattice(NamedTuple):
    """The readings of a batch of distinct words. A word that is not Roman has one: itself."""

    natives: Sequence[tuple[str, ...]]
    readings: Array
    """A `READINGS` record per word."""

    @classmethod
    def of(cls, entries: list[Entry]) -> "Lattice":
        return cls([x for x, _ in entries], unpacked([x for _, x in entries], READINGS))


def entry_of(
    natives: Sequence[str], ids: Array, scores: Array, alone: Array, nativeness: float
) -> Entry:
    """The entry with the best of these readings, which may come in any order."""
    order = (-scores).argsort(kind="stable")[:MAX_NBEST]
    (readings,) = records = np.zeros(1, READINGS)
    for name, values in (("ids", ids), ("scores", scores), ("alone", alone)):
        readings[name][: len(order)] = values[order]
    readings["count"] = np.count_nonzero(scores[order[:MAX_READINGS]] >= scores.max() - MARGIN)
    readings["listed"], readings["nativeness"] = len(order), nativeness
    return tuple(natives[r] for r in order), packed(records)[0]


@kernel
def list_readings(ranked: Ranked, model_ids: Array, readings: Array) -> Array:
    """Fill each word's zeroed record with its best candidates, and return their indexes.

    The last reading is the best one for the word alone, unless that is listed already.
    """
    candidates, probs = ranked
    chosen = np.zeros((len(readings), MAX_NBEST), np.int64)
    left, alone = np.empty(probs.shape[1]), np.empty(probs.shape[1])
    for w, count in enumerate(candidates.counts):
        out, typed = readings[w], 0.0
        out.count, out.listed, out.nativeness = 1, min(count, MAX_NBEST), -np.inf
        for c in range(count):
            left[c], features = probs[w, c, RUNNING], candidates.features[w, c]
            if features[NETWORK] + features[FREQUENCY] > out.nativeness:
                out.nativeness = features[NETWORK] + features[FREQUENCY]
            typed += np.expm1(features[TYPED_PAIR])
        everyday = typed**2 / (typed**2 + EVERYDAY**2)
        for c in range(count):
            alone[c] = everyday * probs[w, c, RUNNING] + (1 - everyday) * probs[w, c, ALONE]
        for r in range(out.listed):
            c = argmax(left[:count])
            if r == MAX_NBEST - 1 and left[argmax(alone[:count])] >= 0:
                c = argmax(alone[:count])
            chosen[w, r], left[c], node = c, -1, candidates.nodes[w, c]
            out.ids[r] = model_ids[node] if node >= 0 else 0
            out.scores[r] = np.log(probs[w, c, RUNNING])
            out.alone[r] = np.log(alone[c])
            if r < MAX_READINGS and out.scores[r] >= out.scores[0] - MARGIN:
                out.count = r + 1
    return chosen
