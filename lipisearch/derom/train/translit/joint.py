"""Training the joint n-gram model over graphones, which pair a Roman letter with native ones."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lipisearch.derom.ngrams import Ngrams
from lipisearch.derom.train.lmplz import letter_model
from lipisearch.derom.train.translit.aligner import align
from lipisearch.derom.translit.candidates import ROMAN
from lipisearch.derom.translit.ctc import SLOTS
from lipisearch.derom.translit.joint import Graphones
from lipisearch.derom.translit.lexicon_builder import Pair

PRUNING = (0, 0, 0, 0, 1, 1)
"""For each order, the highest count that is dropped."""
WORDS_PER_RAREST_GRAPHONE = 60_000
"""A graphone that occurs less than once in this many words comes from misaligned pairs."""


def train_joint(
    pairs: Sequence[tuple[Pair, int]], alphabet: str, arpa: Path
) -> tuple[Ngrams, Graphones]:
    """A pair weighs the square root of its count, as it does for the networks.

    If each weighed the same, `me` would be मे like the start of many a rare word, and not में.
    """
    aligned = align([pair for pair, _ in pairs])
    counts = Counter(graphone for word in aligned for graphone in word)
    kept = {g for g, count in counts.items() if count > len(aligned) // WORDS_PER_RAREST_GRAPHONE}
    graphones = sorted(kept)
    natives = np.zeros((len(graphones) + 1, SLOTS + 1), np.uint8)
    for row, graphone in enumerate(graphones, 1):
        natives[row, : len(graphone) - 1] = [alphabet.index(c) + 1 for c in graphone[1:]]
    letters = [ROMAN.index(graphone[0]) + 1 for graphone in graphones]
    firsts = 1 + np.searchsorted(letters, np.arange(len(ROMAN) + 2))
    rows = zip(aligned, (round(count**0.5) for _, count in pairs), strict=True)
    words = (word for word, times in rows if word and kept.issuperset(word) for _ in range(times))
    return letter_model(words, graphones, PRUNING, arpa), Graphones(firsts, natives)
