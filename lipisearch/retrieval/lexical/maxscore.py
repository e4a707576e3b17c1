"""Scoring one segment term by term, with MaxScore pruning (Turtle and Flood 1995).

Blends and rare terms come first, and score every document that has them. A common term is stored as
a dense row with a frequency for each document. Once the terms that are left cannot bring a document
into the top `k` unless it is already close, their rows are read only for the close documents. The
result is exactly that of scoring everything.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.unpacking import Lists, mark_documents
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.lexical.blending import NOTHING_TO_BLEND, ScoringBlends, add_blends
from lipisearch.retrieval.lexical.scorers import add_postings, add_row, add_some
from lipisearch.retrieval.top_k import docs_reaching, floor_of, key_of, reached_score

PRUNE_AT = 0.6
"""Pruning starts once the terms left can add less than this fraction of the `k`th score."""
_MIN_ROWS_LEFT = 3
"""With fewer rows left, scoring them is faster than finding the `k`th score."""
_MIN_DOCS = 64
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


class SegmentPostings(NamedTuple):
    """The postings of a batch's terms in one segment."""

    number: int
    lists: Lists
    lengths: Array  # of each document
    allowed: Array  # whether each document is in scope


@kernel
def score_segment(
    terms: ScoringTerms,
    segment: SegmentPostings,
    required: Array,
    queries: Array,
    k: int,
    min_scores: Array,
) -> Array:
    """For each of `queries`, a row with the keys of its top `k` that reach its minimum score.

    If `required` flags terms, a document must have one of them.
    """
    count, widest = len(segment.allowed), 1
    scores, kept = np.empty(count, np.float32), np.empty(count, np.uint32)
    scratch = scores, kept, np.zeros(-(-count // 8) * 8, np.bool_), np.empty_like(scores)
    allowed, keys = segment.allowed.copy(), np.empty(count, np.int64)
    best = np.zeros((len(queries), max(min(k, count), 1)), np.int64)
    for i, query in enumerate(queries):
        order, floor = terms.order[terms.starts[query] : terms.starts[query + 1]], min_scores[i]
        if len(required):
            allowed[:] = False
            mark_documents(segment.lists, segment.lists.entries[order[required[order]]], allowed)
            allowed &= segment.allowed
        size = 0
        for doc in kept[: _score(terms, segment, query, allowed, k, floor, scratch)]:
            keys[size] = key_of(scores[doc], segment.number, doc)
            size += scores[doc] >= floor
        lowest, width = floor_of(keys[:size], k, k), 0
        for key in keys[:size]:
            if key >= lowest:
                best[i, width], width = key, width + 1
        widest = max(widest, width)
    return best[:, :widest].copy()


@inner
def _score(
    terms: ScoringTerms,
    segment: SegmentPostings,
    query: int,
    allowed: Array,
    k: int,
    floor: float,
    scratch: tuple[Array, Array, Array, Array],
) -> int:
    """Score one query, put documents in `kept`, and return their number. They include all of the
    top `k` that reach the `floor`. Each `scratch` array has an item for each document.
    """
    (scores, kept, flags, spare), lists, lengths = scratch, segment.lists, segment.lengths
    bounds, weights = terms.per_term, terms.weights
    order = terms.order[terms.starts[query] : terms.starts[query + 1]]
    left, rows_left = 0.0, 0  # `left` is the most that the remaining terms can add to a score
    for term in order:
        left += bounds[term] * weights[term] * (lists.entries[term].df > 0)
        rows_left += lists.entries[term].is_row and weights[term] != 0
    scores[:] = terms.base
    add_blends(terms.blends, query, lists, lengths, terms.shared, spare, scores)
    size, is_measured, prune_at = -1, False, terms.prune_at  # `size` is -1 until pruning starts
    for term in order:
        entry, constants = lists.entries[term], (terms.shared, bounds[term], weights[term])
        if not weights[term]:  # it is only a member of a blend
            continue
        if entry.is_row and size < 0 and rows_left >= _MIN_ROWS_LEFT and prune_at:
            if not is_measured and left >= prune_at * floor:
                floor, is_measured = max(floor, reached_score(scores, allowed, k, spare)), True
            if left < prune_at * floor:
                close = floor * (1 - 4 * (len(order) + 1) * _ROUNDING) - left
                few = kept[: max(len(kept) // _LOOKUP_COST, _MIN_DOCS)]
                size, prune_at = docs_reaching(scores, allowed, close, flags, few), left / floor / 2
        if not entry.is_row:
            postings = lists.postings[entry.is_kept][entry.start : entry.start + entry.df]
            add_postings(postings, lengths, constants, spare, scores)
        elif size < 0:
            add_row(lists.rows[entry.start :], lengths, constants, scores)
        else:
            add_some(kept[:size], lists.rows[entry.start :], lengths, constants, scores)
        left -= bounds[term] * weights[term] * (entry.df > 0)
        rows_left -= entry.is_row
    if size < 0:
        floor = max(floor, reached_score(scores, allowed, k, spare))
        size = docs_reaching(scores, allowed, floor, flags, kept)
    return size
