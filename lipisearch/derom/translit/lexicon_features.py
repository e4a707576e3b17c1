"""Candidates and features that come from the lexicon and the letter n-gram model."""

import numpy as np

from lipisearch.derom.ngrams import LanguageModel, word_log_prob
from lipisearch.derom.translit import candidates as columns
from lipisearch.derom.translit.candidates import MAX_NATIVE_LETTERS, Candidates, find_or_add
from lipisearch.derom.translit.lexicon import (
    COST_UNIT,
    UNKNOWN_COST,
    Lexicon,
    child,
    pair_rows,
    spell,
)
from lipisearch.kernels.compiler import Array, inner, kernel

_HIGH_FREQUENCY = -11.0
_COMMON_PAIR = 1.4
_ODD_PAIR = -9.0
"""A floor on the network's score for a known pair, since people type `h` for है."""


@kernel
def propose(keys: Array, lexicon: Lexicon, candidates: Candidates) -> None:
    """Add the words that people have spelled as the Roman words whose hashes are `keys`."""
    letters = np.empty(MAX_NATIVE_LETTERS, np.uint8)
    for w, key in enumerate(keys):
        start, end = pair_rows(lexicon, key)
        for row in range(start, end):
            c = find_or_add(candidates, w, spell(lexicon, lexicon.pair_nodes[row], letters))
            if c >= 0:
                features = candidates.features[w, c]
                features[columns.TYPED_PAIR] = np.log1p(np.float32(lexicon.pair_counts[row, 0]))
                features[columns.LISTED_PAIR] = np.log1p(np.float32(lexicon.pair_counts[row, 1]))
                features[columns.KNOWN_PAIR] = 1


@inner
def _find(lexicon: Lexicon, letters: Array) -> tuple[int, int]:
    """The node of a candidate, or -1, and its cost."""
    node = 0
    for letter in letters:
        node = child(lexicon.letters, lexicon.children, node, letter)
    return node, lexicon.costs[node] if node >= 0 else UNKNOWN_COST


@inner
def _set_frequency(features: Array, log: float, is_unknown: bool) -> None:
    features[columns.FREQUENCY], features[columns.UNKNOWN] = log, is_unknown
    features[columns.HIGH_FREQUENCY] = max(log - _HIGH_FREQUENCY, 0)


@kernel
def describe(lexicon: Lexicon, model: LanguageModel, candidates: Candidates) -> None:
    """Give new candidates their nodes and lexical features. Call after the network's scoring."""
    for w, count in enumerate(candidates.counts):
        for c in range(count):
            features = candidates.features[w, c]
            if not np.isnan(features[columns.LENGTH]):
                continue
            letters = candidates.letters[w, c, : candidates.lengths[w, c]]
            node, cost = _find(lexicon, letters)
            candidates.nodes[w, c] = node
            features[columns.LETTERS] = word_log_prob(model, letters)
            _set_frequency(features, -COST_UNIT * cost, cost == UNKNOWN_COST)
            features[columns.LENGTH] = candidates.lengths[w, c]
            if features[columns.KNOWN_PAIR] == 1:
                features[columns.NETWORK] = max(features[columns.NETWORK], _ODD_PAIR)
            else:
                features[columns.TYPED_PAIR] = features[columns.LISTED_PAIR] = 0
                features[columns.KNOWN_PAIR] = 0
            typed, pair = lexicon.typed_totals[max(node, 0)], features[columns.TYPED_PAIR]
            features[columns.COMMON_PAIR] = max(pair - _COMMON_PAIR, 0)
            features[columns.TYPED_SHARE] = pair - np.log1p(np.float32(typed)) if typed else 0


@kernel
def add_frequencies(lexicon: Lexicon, supplement: Lexicon, candidates: Candidates) -> None:
    """Give the candidates that `supplement` has the sum of their frequencies in both."""
    for w, count in enumerate(candidates.counts):
        for c in range(count):
            extra = _find(supplement, candidates.letters[w, c, : candidates.lengths[w, c]])[1]
            if extra < UNKNOWN_COST:
                node, log = candidates.nodes[w, c], -COST_UNIT * extra
                if node >= 0 and lexicon.costs[node] < UNKNOWN_COST:
                    log = np.logaddexp(log, -COST_UNIT * lexicon.costs[node])
                _set_frequency(candidates.features[w, c], log, False)
