"""Correcting the tagger's odds for homographs, by the words that they stand beside.

The tagger knows which language a word's neighbours are in, but not which words go together. In
`main road` and `mere pass paise`, only that tells the English word from the Hindi one.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.viterbi import context_scores
from lipisearch.derom.langid.word_features import load_english
from lipisearch.derom.ngrams import LanguageModel
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.hashing import hash_strings
from lipisearch.text.tokens import Tokens

SURE = 6.0
"""Log odds beyond these, either way, are left as they are."""
STOCK_PHRASE = 6.0
"""What the word model scores above this for a homograph's reading counts against English."""
FUNCTION_WORD = -7.1
"""The log frequency from which an English word is part of the grammar, as `had` and `are` are."""
STRANDED = 1.5
"""What such a word loses between two Indic ones, since it is seldom borrowed alone."""
ONLY_ENGLISH = 6.0
"""A spelling whose log frequency is this much higher in English is no homograph."""


class Collocations(NamedTuple):
    """Pairs of English words that occur together more often than by chance."""

    keys: Array
    """The `pair_keys`, sorted."""
    scores: Array
    """Pointwise mutual information, in nats."""

    def of(self, pairs: list[str]) -> Array:
        """The score of each pair, given with a space between its words; or 0."""
        keys = pair_keys(pairs)
        rows = np.searchsorted(self.keys[:-1], keys)
        scores: Array = np.where(self.keys[rows] == keys, self.scores[rows], 0).astype(float)
        return scores


def pair_keys(pairs: list[str]) -> Array:
    return (hash_strings(pairs) >> np.uint64(33)).astype(np.int32)


@cache
def _load_collocations(root: Path) -> Collocations:
    """A folder of models needs no copy of its own."""
    is_there = (root / "collocations.npz").exists()
    return modelfiles.load(Collocations, root if is_there else modelfiles.BUNDLED)


def homograph_shifts(
    root: Path, native: LanguageModel, tokens: Tokens, readings: Array, choices: Array, odds: Array
) -> Array:
    """What to add to each token's log `odds` of being English.

    `root` is the folder of models, and `native` is the Indic language's word model. `readings` has
    a record for each word, and `choices` the best reading of each token.
    """
    ids, shifts = tokens.ids, np.zeros(len(odds))
    if not len(rows := np.flatnonzero(abs(odds) < SURE)):
        return shifts
    words = [word.lower() for word in tokens.words]
    own = [words[word] for word in ids[rows].tolist()]
    frequency = load_english(root).look_up(own)[0]
    lead = frequency - readings["nativeness"][ids[rows]]
    may_be_stranded = (frequency > FUNCTION_WORD) & (lead < ONLY_ENGLISH)
    stranded = STRANDED * may_be_stranded * (ids[rows - 1] + ids[rows + 1] > 0)
    for side in (-1, 1):
        beside = ids[rows + side]
        english = (beside > 0) * (1 + np.tanh(odds[rows + side] / 2)) / 2
        pairs = zip(own, map(words.__getitem__, beside.tolist()), strict=True)
        scores = _load_collocations(root).of([" ".join(pair[::side]) for pair in pairs])
        shifts[rows] += np.log1p(english * np.expm1(scores))
        stranded *= 1 - english
    shifts[rows] -= stranded
    # Native text has English phrases too, so this is only for spellings that are mostly native.
    rows, path = rows[(lead < 0) & (odds[rows] > 0)], readings["ids"][ids, choices]
    scores = context_scores(ids, path, native, rows, path[rows, None])[:, 0]
    shifts[rows] -= (scores - STOCK_PHRASE).clip(0) * (path[rows] > 0)
    return shifts
