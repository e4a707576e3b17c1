"""Which of a query's terms are read to choose its candidates.

Most postings belong to a few common terms, which seldom decide what is among the best. The choice
goes by the whole index's document frequencies, so it is the same however the index is segmented.
"""

import math

import numpy as np

from lipisearch.indexer.analysis.terms import KIND_SHIFT, TITLE
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.lexical.estimating import MOST_GAIN, Estimates
from lipisearch.retrieval.lexical.maxscore import ScoringTerms

POSTINGS, LEAST_POSTINGS = 12.0, 8000.0
"""The budget is the first times the root of `terms * documents`, and at least the second."""
EXACT_WITHIN = 3.0
"""A query with fewer postings than so many budgets is scored exactly, which is then as fast."""
POOL, LEAST_POOL = 0.065, 2.0
"""Estimates put documents in another order, so several are scored for each candidate: the first
times the fourth root of the documents, and at least the second."""
HEAVY = 0.75
"""A term that can add this fraction of what any other can is read however common it is. It may be
a singer's name, or a word of a short query."""
FEW_TITLE_TERMS = 8
"""A query with no more title terms is likely a title, so they are read however common they are."""
_SATURATION = 0.4  # BM25's usual k1, for what one member of a blend adds


def pool_size(k: int, docs: int) -> int:
    """How many documents are scored to find the best `k` in an index of so many."""
    return int(k * max(POOL * docs**0.25, LEAST_POOL))


def within_budget(
    terms: Array, df: Array, scoring: ScoringTerms, docs: int, factor: float
) -> Estimates:
    """`df` counts each term's postings in an index of so many documents."""
    budget = factor * POSTINGS * math.sqrt(docs), factor * LEAST_POSTINGS
    return Estimates(*_choose(terms, df, scoring, *budget))


@kernel
def _choose(
    terms: Array, df: Array, scoring: ScoringTerms, per_root: float, least: float
) -> tuple[Array, Array, Array]:
    starts, count = scoring.starts, len(scoring.starts) - 1
    is_used, is_read = np.zeros(count, np.bool_), np.empty(len(df), np.bool_)
    gains, worth = np.zeros(len(df), np.uint16), np.empty(len(df))
    costs = np.empty(len(df), np.int32)
    for query in range(count):
        first, end, total, titles, best = starts[query], starts[query + 1], 0, 0, 0.0
        _weigh(scoring, query, worth)
        for term in range(first, end):
            worth[term] *= df[term] > 0
            total, best, is_read[term] = total + df[term], max(best, worth[term]), True
            titles += terms[term] >> KIND_SHIFT == TITLE
            # The square lets a weighty term go before rarer ones, such as an unlikely reading's.
            costs[term] = np.float32(df[term] / max(worth[term], 1e-9) ** 2).view(np.int32)
        budget = max(per_root * math.sqrt(end - first), least)
        if total <= EXACT_WITHIN * budget or not best:
            continue
        highest, sum_read = _highest_cost(costs[first:end], df[first:end], budget), 0.0
        for term in range(first, end):
            is_title = titles <= FEW_TITLE_TERMS and terms[term] >> KIND_SHIFT == TITLE
            worth[term] *= costs[term] <= highest or worth[term] >= HEAVY * best or is_title
            sum_read += worth[term]
        for term in range(first, end):
            gains[term] = worth[term] / sum_read * MOST_GAIN
            is_read[term] = gains[term] > 0
        is_used[query] = True
    return is_used, is_read, gains


@inner
def _weigh(scoring: ScoringTerms, query: int, worth: Array) -> None:
    """Write the most that each term can add. A blend's members count as terms of their own."""
    for term in range(scoring.starts[query], scoring.starts[query + 1]):
        worth[term] = scoring.weights[term] * scoring.per_term[term]
    blends = scoring.blends.blends
    own = blends.starts[query : query + 2]
    for b in range(own[0], own[1]) if len(own) else range(0):
        whole = blends.weights[b] * scoring.blends.per_blend[b] * (1 + _SATURATION)
        for m in range(blends.members.starts[b], blends.members.starts[b + 1]):
            p = blends.probabilities[m]
            worth[blends.members.values[m]] += whole * p / (p + _SATURATION)


@inner
def _highest_cost(costs: Array, df: Array, budget: float) -> int:
    """The cost of the term that uses up the budget, when the cheapest are read first."""
    found = 0
    for bit in range(30, -1, -1):
        trial, spent = found | 1 << bit, 0
        for term in range(len(costs)):
            spent += df[term] * (costs[term] < trial)
        found = trial if spent < budget else found
    return found
