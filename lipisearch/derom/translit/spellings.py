"""The other direction: from a native word to the Roman spellings that people give it."""

from itertools import islice

import numpy as np

from lipisearch.derom.translit import ctc
from lipisearch.derom.translit.beam import Beam
from lipisearch.derom.translit.candidates import NETWORK, ROMAN, Candidates, letter_numbers
from lipisearch.derom.translit.lexicon import Lexicon, find_words, pair_rows
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_strings
from lipisearch.kernels.ragged import Ragged

TYPED_WEIGHT = 1.5
"""The weight of the log of how often people typed a spelling for the word."""
_WORDS_PER_BATCH = 192
_ALPHABET = np.array([0, *map(ord, ROMAN)], np.uint32)


def spellings(models: ModelSet, natives: list[str], beam: Beam = Beam()) -> list[dict[str, float]]:
    """Per word in `plain_native` form: likely Roman spellings, each with a log score."""
    found: list[dict[str, float]] = []
    lexicon = models.lexicon
    unguided = lexicon._replace(children=np.zeros(2, lexicon.children.dtype))
    for batch in batches(natives, max_items=_WORDS_PER_BATCH):
        letters = letter_numbers(batch, models.alphabet)
        candidates = Candidates.none(len(batch))
        ctc.propose(models.channel.frames(letters), unguided, beam, candidates)
        words, slots = candidates.filled().nonzero()
        romans = candidates.spelled(_ALPHABET, words, slots)
        nodes = find_words(lexicon, *Ragged.of_strings(batch))[words]
        typed = np.log1p(pair_counts(lexicon, hash_strings(romans), nodes)[:, 0])
        scores = candidates.features[words, slots, NETWORK] + TYPED_WEIGHT * typed
        rows = zip(romans, scores.tolist(), strict=True)
        found += [dict(islice(rows, count)) for count in candidates.counts.tolist()]
    return found


@kernel
def pair_counts(lexicon: Lexicon, keys: Array, nodes: Array) -> Array:
    """For each spelling's hash and word's node: their count in running text, and in word lists."""
    counts = np.zeros((len(keys), 2))
    for i, key in enumerate(keys):
        start, end = pair_rows(lexicon, key)
        for row in range(start, end):
            if lexicon.pair_nodes[row] == nodes[i]:
                counts[i, 0], counts[i, 1] = lexicon.pair_counts[row]
    return counts
