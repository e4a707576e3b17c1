"""Scoring one segment term by term, with MaxScore pruning (Turtle and Flood 1995).

Blends and rare terms come first, and score every document that has them. A common term is stored as
a dense row with a frequency for each document. Once the terms that are left cannot bring a document
into the top `k` unless it is already close, their rows are read only for the close documents. The
result is exactly that of scoring everything.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.lexical.blending import NOTHING_TO_BLEND, ScoringBlends, add_blends
from lipisearch.retrieval.lexical.scorers import add_postings, add_row, add_some
from lipisearch.retrieval.ordering import room_to_sort, sort_by_half
from lipisearch.retrieval.top_k import (
    Room,
    docs_reaching,
    reached_score,
)

PRUNE_AT = 0.6
"""Pruning starts once the terms left can add less than this fraction of the `k`th score."""
_MIN_ROWS_LEFT = 3
"""With fewer rows left, scoring them is faster than finding the `k`th score."""
_MIN_DOCS = 64
_MINOR_BITS = 21  # of a float32, which leaves four steps for each doubling
_LOOKUP_COST = 24
"""Scoring one chosen document of a row takes as long as scoring this many in sequence."""
_ROUNDING = 1e-7
"""This exceeds the relative error of one addition in float32."""


class ScoringTerms(NamedTuple):
    """A batch's weighted terms, with the scorer's constants for the whole index."""

    starts: Array
    order: Array  # each query's terms, rarest first; one order makes sums equal in all segments
    weights: Array
    shared: Array  # these two come from `Scorer.constants`
    per_term: Array
    base: np.float32  # the score that every document starts with
    prune_at: float
    blends: ScoringBlends = NOTHING_TO_BLEND


_NO_INDICES, _NO_VALUES = np.zeros(0, np.int64), np.zeros(0)
NO_SCORING = ScoringTerms(
    _NO_INDICES, _NO_INDICES, _NO_VALUES, _NO_VALUES, _NO_VALUES, np.float32(0), 0.0
)


@kernel
def rarest_first(starts: Array, df: Array) -> Array:
    """The `order` of `ScoringTerms`. It goes by the leading bits of `df`, and then by index."""
    order, keys, room = np.empty_like(df), np.empty_like(df), room_to_sort(len(df))
    for term in range(len(df)):
        keys[term] = ~(np.float32(df[term] + 0.5).view(np.int32) >> _MINOR_BITS)
    for query in range(len(starts) - 1):
        sort_by_half(keys[starts[query] : starts[query + 1]], 0, room)
        for i in range(starts[query + 1] - starts[query]):
            order[starts[query] + i] = starts[query] + room[0, i]
    return order


@inner
def score_segment(
    terms: ScoringTerms,
    query: int,
    entries: Array,
    lengths: Array,
    allowed: Array,
    k: int,
    floor: np.float32,
    room: Room,
) -> int:
    """Score one query, put documents in `kept`, and return their number. They include all of the
    top `k` that reach the `floor`.
    """
    (scores, kept, spare, flags, _), bounds, weights = room, terms.per_term, terms.weights
    order = terms.order[terms.starts[query] : terms.starts[query + 1]]
    left, rows_left = 0.0, 0  # `left` is the most that the remaining terms can add to a score
    for term in order:
        left += bounds[term] * weights[term] * (entries[term].df > 0)
        rows_left += entries[term].is_row and weights[term] != 0
    for doc in range(len(scores)):
        scores[doc] = terms.base
    add_blends(terms.blends, query, entries, lengths, terms.shared, spare, scores)
    size, is_measured, prune_at = -1, False, terms.prune_at  # `size` is -1 until pruning starts
    for term in order:
        entry, constants = entries[term], (terms.shared, bounds[term], weights[term])
        if not weights[term]:  # it is only a member of a blend
            continue
        if entry.is_row and size < 0 and rows_left >= _MIN_ROWS_LEFT and prune_at:
            if not is_measured and left >= prune_at * floor:
                floor, is_measured = max(floor, reached_score(scores, allowed, k, spare)), True
            if left < prune_at * floor:
                close = np.float64(floor) * (1 - 4 * (len(order) + 1) * _ROUNDING) - left
                few = kept[: max(len(kept) // _LOOKUP_COST, _MIN_DOCS)]
                size, prune_at = (
                    docs_reaching(scores, allowed, close, flags, few),
                    left / np.float64(floor) / 2,
                )
        if not entry.is_row:
            add_postings(array_at(entry.at, entry.df, np.uint32), lengths, constants, spare, scores)
        elif size < 0:
            add_row(array_at(entry.at, len(scores), np.uint8), lengths, constants, scores)
        else:
            add_some(
                kept[:size], array_at(entry.at, len(scores), np.uint8), lengths, constants, scores
            )
        left -= bounds[term] * weights[term] * (entry.df > 0)
        rows_left -= entry.is_row
    if size < 0:
        floor = max(floor, reached_score(scores, allowed, k, spare))
        size = docs_reaching(scores, allowed, np.float64(floor), flags, kept)
    return size
