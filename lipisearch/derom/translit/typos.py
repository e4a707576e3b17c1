"""Candidates for a mistyped word: the common words whose known spellings are one edit away.

No model was trained on typos, so none would read `maabharat` as महाभारत. An edit adds, drops or
replaces a letter, or swaps two neighbours.
"""

from collections.abc import Sequence

import numpy as np

from lipisearch.derom.translit import candidates as columns
from lipisearch.derom.translit.candidates import MAX_NATIVE_LETTERS, Candidates, find_or_add
from lipisearch.derom.translit.lexicon import COST_UNIT, Lexicon, pair_rows, spell
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged

TYPO_COST = 9.0
"""The negative log probability of one particular typo."""
MAX_CORRECTIONS = 3
MIN_LETTERS = 4
"""A shorter word is one edit away from too many others."""
DOUBTFUL = -14.0
"""A word may be mistyped if no reading's log of P(word) P(word | spelling) is above this."""
MIN_GAIN = 3.0
"""A correction's log frequency must exceed the best of those scores by this much."""
RAREST = -15.0
"""The lowest log frequency of a correction."""
NEAR_PAIR = 0.5
"""A correction's `KNOWN_PAIR` feature."""
_NODES = 1 << 32
_FIRST, _LAST = ord("a"), ord("z")


@inner
def _look_up(lexicon: Lexicon, points: Array, kept: Array) -> None:
    """Keep the commonest words that are spelled `points`, each as cost × `_NODES` + node."""
    start, end = pair_rows(lexicon, hash_values(points, 0))
    for node in lexicon.pair_nodes[start:end]:
        key, worst = lexicon.costs[node] * _NODES + node, kept.argmax()
        if key < kept[worst] and key not in kept:
            kept[worst] = key


@kernel
def _look_up_edits(lexicon: Lexicon, word: Array, kept: Array) -> None:
    """`_look_up` each spelling that is one edit away from `word`, which holds code points."""
    size = len(word)
    edited = np.empty(size + 1, word.dtype)
    for at in range(size + 1):
        for added, dropped in ((1, 0), (1, 1), (0, 1), (2, 2)):
            if at + dropped > size:
                continue
            for i in range(at + dropped, size):
                edited[i + added - dropped] = word[i]
            if added == 2:
                edited[at], edited[at + 1] = word[at + 1], word[at]
            for point in range(_FIRST, (_LAST if added == 1 else _FIRST) + 1):
                if added == 1:
                    edited[at] = point
                _look_up(lexicon, edited[: size + added - dropped], kept)
        if at < size:
            edited[at] = word[at]


@kernel
def _corrections(words: Ragged, lexicon: Lexicon, limits: Array, candidates: Candidates) -> Array:
    """Add each word's corrections that cost less than its limit, and return a mask of them."""
    added = np.zeros(candidates.lengths.shape, np.bool_)
    kept, letters = np.empty(MAX_CORRECTIONS, np.int64), np.empty(MAX_NATIVE_LETTERS, np.uint8)
    for w, limit in enumerate(limits):
        word = words.values[words.starts[w] : words.starts[w + 1]]
        if limit and len(word) >= MIN_LETTERS:
            kept[:] = limit * _NODES
            _look_up_edits(lexicon, word, kept)
            for key in kept:
                node = int(key % _NODES)
                if node:
                    c = find_or_add(candidates, w, spell(lexicon, node, letters))
                    added[w, c] |= c >= 0
    return added


def propose(words: Sequence[str], lexicon: Lexicon, candidates: Candidates) -> Array:
    """Add corrections for the words that have no likely candidate yet.

    Returns a mask of the corrections, some of which may have been candidates before.
    """
    scores = candidates.features[..., columns.NETWORK] + candidates.features[..., columns.FREQUENCY]
    best = np.fmax.reduce(scores, 1, initial=columns.IMPOSSIBLE)
    rarest = np.maximum(best + MIN_GAIN, RAREST)
    limits = np.where(best < DOUBTFUL, -rarest / COST_UNIT, 0).astype(np.int64)
    return _corrections(Ragged.of_strings(words), lexicon, limits, candidates)


def mark(candidates: Candidates, corrections: Array) -> None:
    """Record which candidates are corrections. Call once they have their lexical features."""
    known = candidates.features[..., columns.KNOWN_PAIR]
    known[corrections & (known == 0)] = NEAR_PAIR


def forgive(candidates: Candidates, models: list[int]) -> None:
    """Raise these models' scores for each correction to what a typo explains.

    The correction is taken to fit its own spelling as well as the best candidate fits the typo.
    """
    features = candidates.features
    words, slots = (features[..., columns.KNOWN_PAIR] == NEAR_PAIR).nonzero()
    for model in models:
        floors = np.fmax.reduce(features[words, :, model], 1) - TYPO_COST
        features[words, slots, model] = np.maximum(features[words, slots, model], floors)
