"""A language's native words as a trie, and the Roman spellings that people gave them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array, bisect, inner, kernel
from lipisearch.kernels.ragged import Ragged

COST_UNIT = 0.1
"""A word's cost is its negative log frequency, in these units."""
UNKNOWN_COST = 200
"""The cost of a string that is not a word; every word costs less."""


class Lexicon(NamedTuple):
    """Trie nodes are numbered breadth first from the root, 0. A word's id is its node."""

    alphabet: Array
    """The code point of each letter number; 0 is no letter."""
    letters: Array
    """The letter that leads to each node."""
    children: Array
    """Node `i`'s children are `children[i]` to `children[i + 1]`."""
    costs: Array
    best_costs: Array
    """The lowest cost at or below each node."""
    model_ids: Array
    """Per node: its word's number in the word n-gram model, or 0."""
    typed_totals: Array
    """How often each word was seen romanized in running text."""
    pair_keys: Array
    """Sorted hashes of Roman spellings, one per known pair of a spelling and a native word."""
    pair_nodes: Array
    pair_counts: Array
    """Per pair: its count in running text, and in word lists."""

    def stored(self) -> "Lexicon":
        """Without `best_costs`, which would take a third of the file."""
        return self._replace(best_costs=self.best_costs[:0])

    def completed(self) -> "Lexicon":
        """With `best_costs`, worked out level by level from the deepest if they are missing."""
        if len(self.best_costs):
            return self
        best, levels = self.costs.copy(), [0]
        while levels[-1] < len(best):
            levels.append(max(int(self.children[levels[-1]]), 1))
        for start, end in reversed(list(pairwise(levels[:-1]))):
            parents = start + np.flatnonzero(np.diff(self.children[start : end + 1]))
            below = np.minimum.reduceat(best[: self.children[end]], self.children[parents])
            best[parents] = np.minimum(best[parents], below)
        return self._replace(best_costs=best)

    def word_ids(self, natives: list[str]) -> Array:
        """Each word's number in the word n-gram model, or 0 if that lacks it."""
        ids: Array = self.model_ids[find_words(self, *Ragged.of_strings(natives)).clip(0)]
        return ids


@inner
def child(letters: Array, children: Array, node: int, letter: int) -> int:
    """The node that `letter` leads to, or -1. From -1 every letter leads to -1."""
    if node >= 0:
        for candidate in range(children[node], children[node + 1]):
            if letters[candidate] == letter:
                return candidate
    return -1


@kernel
def spell(lexicon: Lexicon, node: int, out: Array) -> Array:
    """A node's word as letter numbers: the end of `out`, which is written to."""
    start = len(out)
    while node > 0:
        start -= 1
        out[start] = lexicon.letters[node]
        node = bisect(lexicon.children, 0, node, node + 1) - 1
    return out[start:]


@inner
def pair_rows(lexicon: Lexicon, key: np.uint64) -> tuple[int, int]:
    """The range of the known pairs whose Roman spelling has the hash `key`."""
    start = end = bisect(lexicon.pair_keys, 0, len(lexicon.pair_keys), key)
    while end < len(lexicon.pair_keys) and lexicon.pair_keys[end] == key:
        end += 1
    return start, end


@kernel
def find_words(lexicon: Lexicon, points: Array, starts: Array) -> Array:
    """The node of each word, given as ragged code points, or -1."""
    nodes = np.zeros(len(starts) - 1, np.int64)
    for i in range(len(nodes)):
        for point in points[starts[i] : starts[i + 1]]:
            letter = bisect(lexicon.alphabet, 0, len(lexicon.alphabet) - 1, point)
            known = lexicon.alphabet[letter] == point
            nodes[i] = child(lexicon.letters, lexicon.children, nodes[i], letter) if known else -1
    return nodes
