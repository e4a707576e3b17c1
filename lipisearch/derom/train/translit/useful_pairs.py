"""Choosing the pairs that are worth their room in a small lexicon."""

from collections import Counter

import numpy as np

from lipisearch.derom.train.data.corpus import Corpus, native_counts
from lipisearch.derom.translit.candidates import letter_numbers, roman_letters
from lipisearch.derom.translit.ctc import Ctc
from lipisearch.derom.translit.lexicon_builder import MIN_FREQUENCY, Pair
from lipisearch.kernels.batching import batches

_LEAST_GAIN = 0.1
"""Even a pair that the network is sure of tells the ranker that people type it."""
_PAIRS_PER_BATCH = 2_000


def most_useful(
    running: Counter[Pair], listed: Counter[Pair], corpus: Corpus, network: Ctc
) -> tuple[Counter[Pair], Counter[Pair]]:
    """The pairs that people are likeliest to type and the network is likeliest to misread."""
    counts = running + listed
    pairs, totals = list(counts), native_counts(counts)
    logs = [
        network.likelihoods(
            roman_letters([roman for roman, _ in batch]),
            letter_numbers([native for _, native in batch], corpus.alphabet),
            np.arange(len(batch)),
        )
        for batch in batches(pairs, max_items=_PAIRS_PER_BATCH)
    ]
    uses = [corpus.frequencies.get(p[1], MIN_FREQUENCY) * counts[p] / totals[p[1]] for p in pairs]
    gains = (1 + _LEAST_GAIN - np.exp(np.concatenate(logs))) * uses
    kept = {pairs[i] for i in np.argsort(-gains, kind="stable")[: corpus.size.pairs]}
    running, listed = (Counter({p: x[p] for p in x if p in kept}) for x in (running, listed))
    return running, listed
