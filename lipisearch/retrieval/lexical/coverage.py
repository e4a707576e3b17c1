"""Coverage: the fraction of a query's words that a candidate has, measured in three ways."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.retrieval.lexical.scorers import idf_of

NONE, WORDS, SPELLINGS, VARIANTS = range(4)
MEASURES = np.full(kinds.FIELD + 1, NONE)
"""For each kind of term, the measure that it counts towards."""
MEASURES[[kinds.SOUND, kinds.STEM, kinds.ENGLISH_STEM, kinds.PAIR, kinds.FIELD]] = WORDS
MEASURES[kinds.SPELLING], MEASURES[kinds.VARIANT] = SPELLINGS, VARIANTS


class Coverage(NamedTuple):
    """For each of a batch's terms, the measure that it counts towards, and how much it counts."""

    starts: Array
    measures: Array
    worth: Array


def no_coverage(starts: Array) -> Coverage:
    return Coverage(starts, np.zeros(starts[-1], np.int64), np.zeros(starts[-1]))


@kernel
def measures_of(terms: Array, has_word_terms: bool) -> Array:
    """In a preset without word terms, every term stands in for a word."""
    measures = np.empty(len(terms), np.int64)
    for i in range(len(terms)):
        measures[i] = MEASURES[terms[i] >> kinds.KIND_SHIFT] if has_word_terms else WORDS
    return measures


@kernel
def worth_of(measures: Array, weights: Array, df: Array, docs: int) -> Array:
    worth = np.empty(len(measures))
    for i in range(len(worth)):
        worth[i] = weights[i] * idf_of(df[i], docs) if measures[i] == SPELLINGS else 1
    return worth
