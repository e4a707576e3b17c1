"""Choosing the pairs that the lexicon stores."""

from collections import Counter
from itertools import compress

import numpy as np

from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.candidates import letter_numbers, roman_letters
from lipisearch.derom.translit.ctc import Ctc
from lipisearch.derom.translit.lexicon_builder import Pair

MIN_LOG_PROB = -6.0
"""A pair whose log P(roman | native) is lower is taken to be misaligned."""


def known_pairs(corpus: Corpus, channel: Ctc, alphabet: str) -> tuple[Counter[Pair], Counter[Pair]]:
    """The pairs that people typed freely, and the pairs of word lists.

    The `typed` files have many misaligned pairs, so only their `plausible` ones are kept. A mined
    pair is kept only if its native word occurs in the text.
    """
    common = corpus.common_words()
    typed = corpus.pairs("typed", common)
    running = typed & corpus.running_pairs
    doubtful = list(typed - running)
    running.update(compress(doubtful, plausible(channel, alphabet, doubtful)))
    mined = {p: n for p, n in corpus.pairs("mined", common).items() if p[1] in corpus.frequencies}
    return running, corpus.pairs("careful", common) + Counter(mined)


def plausible(channel: Ctc, alphabet: str, pairs: list[Pair]) -> list[bool]:
    """For each pair, whether the reverse model finds its Roman spelling likely enough."""
    if not pairs:
        return []
    natives = letter_numbers([native for _, native in pairs], alphabet)
    romans = roman_letters([roman for roman, _ in pairs])
    return list(channel.likelihoods(natives, romans, np.arange(len(pairs))) > MIN_LOG_PROB)
