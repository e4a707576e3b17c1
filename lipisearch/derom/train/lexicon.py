"""Building a language's lexicon."""

import math
from collections import Counter

import numpy as np

from lipisearch.derom.lexicon import COST_UNIT, UNKNOWN_COST, Lexicon
from lipisearch.derom.train.corpus import MIN_FREQUENCY, Corpus, Pair
from lipisearch.hashing import hash_strings


def known_pairs(corpus: Corpus) -> tuple[Counter[Pair], Counter[Pair]]:
    """Pairs seen in running text, and in word lists. Mined pairs need a word seen in text.

    The typed lists are left to the network: they have many misaligned pairs, and no counts.
    """
    common = corpus.common_words()
    running = corpus.pairs("typed", common) & corpus.running_pairs
    mined = {p: n for p, n in corpus.pairs("mined", common).items() if p[1] in corpus.frequencies}
    return running, corpus.pairs("careful", common) + Counter(mined)


def build_lexicon(
    alphabet: str,
    frequencies: dict[str, float],
    running: Counter[Pair],
    listed: Counter[Pair],
    model_ids: dict[str, int],
) -> Lexicon:
    """The trie of every word with a frequency or a pair that the sorted `alphabet` can spell."""
    letters = {letter: number for number, letter in enumerate(alphabet, 1)}
    words = (
        dict.fromkeys((native for _, native in running + listed), MIN_FREQUENCY / 2) | frequencies
    )
    words = {word: p for word, p in words.items() if letters.keys() >= set(word)}
    prefixes = sorted(
        {word[:end] for word in words for end in range(len(word) + 1)}, key=lambda p: (len(p), p)
    )
    nodes = {prefix: node for node, prefix in enumerate(prefixes)}
    parents = np.array([nodes[prefix[:-1]] for prefix in prefixes[1:]])

    costs = np.full(len(nodes), UNKNOWN_COST, np.uint8)
    ids = np.zeros(len(nodes), np.uint16)
    for word, frequency in words.items():
        costs[nodes[word]] = round(-math.log(frequency) / COST_UNIT)
        ids[nodes[word]] = model_ids.get(word, 0)
    best_costs = costs.copy()
    for node in range(len(nodes) - 1, 0, -1):
        best_costs[parents[node - 1]] = min(best_costs[parents[node - 1]], best_costs[node])

    # Frequent pairs go first, as a word has room for few candidates.
    pairs = [pair for pair, _ in (running + listed).most_common() if pair[1] in words]
    keys = hash_strings([roman for roman, _ in pairs])
    order = keys.argsort(kind="stable")
    pair_nodes = np.array([nodes[native] for _, native in pairs], np.int32)
    counts = np.array([(running[pair], listed[pair]) for pair in pairs])
    totals = np.bincount(pair_nodes, counts[:, 0], len(nodes))
    return Lexicon(
        alphabet=np.array([0, *map(ord, alphabet)], np.uint32),
        letters=np.array([0, *(letters[prefix[-1]] for prefix in prefixes[1:])], np.uint8),
        children=1 + np.searchsorted(parents, np.arange(len(nodes) + 1)).astype(np.int32),
        costs=costs,
        best_costs=best_costs,
        model_ids=ids,
        typed_totals=totals.clip(max=65535).astype(np.uint16),
        pair_keys=keys[order],
        pair_nodes=pair_nodes[order],
        pair_counts=counts.clip(max=65535).astype(np.uint16)[order],
    )
