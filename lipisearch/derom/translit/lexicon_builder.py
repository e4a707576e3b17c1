"""Building a language's `Lexicon` from word frequencies and transliteration pairs."""

import math
from collections import Counter

import numpy as np

from lipisearch.derom.arpa import id_type
from lipisearch.derom.translit.lexicon import COST_UNIT, UNKNOWN_COST, Lexicon
from lipisearch.kernels.hashing import hash_strings

MIN_FREQUENCY = 5e-8
"""Words that are rarer than this in the training text are left out of the lexicon."""
MAX_TRAINED_LETTERS = 24
"""The models do not learn from words with more letters."""

Pair = tuple[str, str]
"""A Roman spelling and its native word."""
KeyedPair = tuple[int, str]
"""A pair with a hash in place of its Roman spelling, as the lexicon stores it."""


def keyed(pairs: Counter[Pair]) -> Counter[KeyedPair]:
    keys = hash_strings([roman for roman, _ in pairs]).tolist()
    return Counter({(key, p[1]): n for key, (p, n) in zip(keys, pairs.items(), strict=True)})


def words_of(lexicon: Lexicon) -> list[str]:
    """The string that each trie node stands for."""
    parents = np.arange(len(lexicon.letters)).repeat(np.diff(lexicon.children)).tolist()
    words = [""]
    for parent, point in zip(parents, lexicon.alphabet[lexicon.letters[1:]].tolist(), strict=True):
        words.append(words[parent] + chr(point))
    return words


def build_lexicon(
    alphabet: str,
    frequencies: dict[str, float],
    running: Counter[KeyedPair],
    listed: Counter[KeyedPair],
    model_ids: dict[str, int],
) -> Lexicon:
    """`running` counts pairs in running text and `listed` in word lists. `alphabet` is sorted,
    and words with other letters are left out. `model_ids` are the words' ids in the word model.
    """
    letters = {letter: number for number, letter in enumerate(alphabet, 1)}
    words = {native: MIN_FREQUENCY / 2 for _, native in running + listed} | frequencies
    words = {word: p for word, p in words.items() if letters.keys() >= set(word)}
    prefixes = sorted({word[:end] for word in ["", *words] for end in range(len(word) + 1)})
    prefixes.sort(key=len)  # nodes are numbered breadth first
    nodes = {prefix: node for node, prefix in enumerate(prefixes)}
    parents = np.array([nodes[prefix[:-1]] for prefix in prefixes[1:]])

    costs = np.full(len(nodes), UNKNOWN_COST, np.uint8)
    ids = np.zeros(len(nodes), id_type(max(model_ids.values(), default=0)))
    for word, frequency in words.items():
        costs[nodes[word]] = min(round(-math.log(frequency) / COST_UNIT), UNKNOWN_COST - 1)
        ids[nodes[word]] = model_ids.get(word, 0)

    # Frequent pairs go first, as a word has room for few candidates.
    pairs = [pair for pair, _ in (running + listed).most_common() if pair[1] in words]
    keys = np.array([key for key, _ in pairs], np.uint64)
    order = keys.argsort(kind="stable")
    pair_nodes = np.array([nodes[native] for _, native in pairs], np.int32)
    counts = np.array([(running[pair], listed[pair]) for pair in pairs]).reshape(-1, 2)
    totals = np.bincount(pair_nodes, counts[:, 0], len(nodes))
    return Lexicon(
        alphabet=np.array([0, *map(ord, alphabet)], np.uint32),
        letters=np.array([0, *(letters[prefix[-1]] for prefix in prefixes[1:])], np.uint8),
        children=1 + np.searchsorted(parents, np.arange(len(nodes) + 1)).astype(np.int32),
        costs=costs,
        best_costs=costs[:0],
        model_ids=ids,
        typed_totals=totals.clip(max=65535).astype(np.uint16),
        pair_keys=keys[order],
        pair_nodes=pair_nodes[order],
        pair_counts=counts.clip(max=65535).astype(np.uint16)[order],
    ).completed()
