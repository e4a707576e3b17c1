"""Reranking the readings of a word that is written in ISO 15919, IAST or ITRANS.

The models see only the word's everyday spelling. Its marks, such as the macron of `ā`, then decide
among their readings.
"""

import numpy as np

from lipisearch.derom.decode.lattice import READINGS, Entry, entry_of
from lipisearch.derom.translit.lexicon import Lexicon
from lipisearch.derom.translit.transliterator import MAX_NBEST
from lipisearch.kernels.batch_cache import unpacked
from lipisearch.text.normalization import plain_native
from lipisearch.text.schemes import disagreement, literal_reading
from lipisearch.text.scripts import script_of

MARK_COST = 4.0
"""The log probability that a reading loses for each letter that contradicts the marks."""
LITERAL_COST, UNKNOWN_LITERAL_COST = 4.0, 9.0
"""The letter-for-letter reading's negative log probability, if it is a known word and if not."""


def rerank_by_marks(entry: Entry, iso: str, lengths: bool, lexicon: Lexicon) -> Entry:
    """Add the letter-for-letter reading of `iso`, the word in ISO 15919, and sort all again.

    `lengths` says whether the word marks its long vowels.
    """
    natives, (readings,) = list(entry[0]), unpacked([entry[1]], READINGS)
    literal = plain_native(literal_reading(iso, natives[0][0])) if script_of(natives[0]) else ""
    if literal and literal not in natives:
        natives[(last := min(len(natives), MAX_NBEST - 1)) :] = [literal]
        readings["ids"][last] = known = lexicon.word_ids([literal])[0]
        cost = LITERAL_COST if known else UNKNOWN_LITERAL_COST
        readings["scores"][last] = readings["alone"][last] = -cost
    size = len(natives)
    costs = MARK_COST * np.array([disagreement(iso, native, lengths) for native in natives])
    scores, alone = (readings[name][:size] - costs for name in ("scores", "alone"))
    scores, alone = (x - np.logaddexp.reduce(x) for x in (scores, alone))
    return entry_of(natives, readings["ids"], scores, alone, readings["nativeness"])
