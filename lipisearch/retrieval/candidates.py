"""The first stage: each query's best documents by its terms alone."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.segment import DOC_BITS, MAX_DOCS, Postings, Segment
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.terms import GRAM, KIND_SHIFT, SOUND, SPELLING, TITLE
from lipisearch.kernel import Array, bisect, inner, kernel
from lipisearch.ragged import Ragged
from lipisearch.retrieval.scorers import Scorer, accumulate, idf

_BLOCK = 64

CANDIDATE = np.dtype(
    [
        ("segment", np.int32),
        ("doc", np.int32),  # -1 in a place that no document fills
        ("score", np.float32),  # as in trec_eval, which so sees the same ties
        # The share of the query's words, weighted by idf, that the document has:
        ("sounds", np.float32),  # in any spelling
        ("spellings", np.float32),  # as typed
        # What alignment finds, in the title and in the text:
        ("similarities", np.float32, 2),  # 1 for the query's own letters, 0 for none of them
        ("places", np.int32, (2, 2)),  # start and end, in the document's letters
        ("title_share", np.float32),  # how much of the title the place takes up
    ]
)


class _Plan(NamedTuple):
    """A batch's terms, ready to score. All but `starts` and `shared` are per term."""

    starts: Array
    kinds: Array
    weights: Array
    shares: Array
    shared: Array
    own: Array


def first_stage(
    snapshot: Snapshot, terms: Ragged, weights: Array, scorer: Scorer, depth: int
) -> Array:
    """`CANDIDATE`s by (query, rank): the best `depth`, with statistics of the whole index."""
    df, cf = np.zeros((2, len(weights)), np.int64)
    spans = [
        _look_up(s.postings, s.live, bool(s.live.all()), scorer.needs_cf, terms.values, df, cf)
        for s in snapshot.segments
    ]
    kinds = terms.values >> KIND_SHIFT
    shares = _shares(terms.starts, kinds, weights * idf(df, snapshot.doc_count))
    constants = scorer.constants(df, cf, snapshot.doc_count, snapshot.total_terms)
    plan = _Plan(terms.starts, kinds, weights, shares, *constants)
    best = None
    for number, (segment, span) in enumerate(zip(snapshot.segments, spans, strict=True)):
        found = np.zeros((len(terms.starts) - 1, depth), CANDIDATE)
        found["segment"], found["doc"] = number, -1
        _best_documents(segment.postings, segment.live, span, plan, found)
        best = found if best is None else ranked(np.hstack([best, found]), snapshot.segments, depth)
    assert best is not None, "an empty index has no first stage"
    return best


def ranked(found: Array, segments: list[Segment], k: int) -> Array:
    """The best `k` of each row. Ties go by falling id, which is trec_eval's order."""
    scores = np.where(found["doc"] < 0, -np.inf, found["score"])
    order = np.lexsort((-found["doc"], -scores))
    found = np.take_along_axis(found, order if len(segments) > 1 else order[:, :k], 1)
    if len(segments) > 1:  # numbers follow the ids only within a segment
        scores = np.take_along_axis(scores, order, 1)
        tied = (scores[:, 1:] == scores[:, :-1]) & (np.diff(found["segment"]) != 0)
        tied &= (found["doc"][:, 1:] >= 0) & (scores[:, 1:] >= scores[:, k - 1, None])
        for row in np.flatnonzero(tied.any(1)):
            filled = found[row, : np.count_nonzero(found["doc"][row] >= 0)]
            ids = [segments[s].store.ids[doc] for s, doc in filled[["segment", "doc"]].tolist()]
            filled[:] = filled[np.lexsort((ids, filled["score"]))[::-1]]
    return found[:, :k]


@kernel
def _look_up(
    index: Postings, live: Array, all_live: bool, needs_cf: bool, terms: Array, df: Array, cf: Array
) -> Array:
    """Each term's span of postings. Adds its live documents to `df`, and its count to `cf`."""
    spans = np.zeros((len(terms), 2), np.int64)
    for i, term in enumerate(terms):
        place = bisect(index.terms, 0, len(index.terms), term)
        if place == len(index.terms) or index.terms[place] != term:
            continue
        start, end = spans[i] = index.term_starts[place], index.term_starts[place + 1]
        if all_live and not needs_cf:
            df[i] += end - start
            continue
        for posting in index.postings[start:end]:
            if live[posting & MAX_DOCS - 1]:
                df[i] += 1
                cf[i] += posting >> DOC_BITS
    return spans


@kernel
def _shares(starts: Array, kinds: Array, importance: Array) -> Array:
    """Each term's share of the `importance` of its query's terms of the same kind."""
    shares = np.zeros(len(kinds), np.float32)
    for query in range(len(starts) - 1):
        totals = np.full(TITLE + 1, 1e-30)
        for i in range(starts[query], starts[query + 1]):
            totals[kinds[i]] += importance[i]
        for i in range(starts[query], starts[query + 1]):
            shares[i] = importance[i] / totals[kinds[i]]
    return shares


@inner
def _replace_least(heap: Array, key: int) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap):
            child += heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key


@kernel
def _top(scores: Array, live: Array, heap: Array) -> None:
    """Fill `heap` with `score bits << DOC_BITS | document` of the best live documents, or 0.

    Positive floats order as their bits do. `scores` is padded to whole blocks.
    """
    bits = scores.view(np.int32)
    heap[:] = 0
    for start in range(0, len(bits), _BLOCK):
        block, least = bits[start : start + _BLOCK], np.int32(max(heap[0] >> DOC_BITS, 1))
        most = np.int32(0)
        for i in range(_BLOCK):
            most = max(most, block[i])
        for i in range(_BLOCK if most >= least else 0):
            if block[i] >= least and live[start + i]:
                key = int(block[i]) << DOC_BITS | start + i
                if key > heap[0]:
                    _replace_least(heap, key)
    heap.sort()


@kernel
def _best_documents(index: Postings, live: Array, spans: Array, plan: _Plan, found: Array) -> None:
    """Score term by term. Row `GRAM` of `sums` is the score; the others are shares of words."""
    sums = np.zeros((SPELLING + 1, -(-len(live) // _BLOCK) * _BLOCK), np.float32)
    heap = np.empty(found.shape[1], np.int64)
    for query in range(len(found)):
        sums[:] = 0
        for i in range(plan.starts[query], plan.starts[query + 1]):
            postings = index.postings[spans[i, 0] : spans[i, 1]]
            accumulate(
                postings, index.lengths, plan.shared, plan.own[i], plan.weights[i], sums[GRAM]
            )
            if plan.kinds[i] == SOUND or plan.kinds[i] == SPELLING:
                shares, share = sums[plan.kinds[i]], plan.shares[i]
                for posting in postings:
                    shares[np.uint16(posting & MAX_DOCS - 1)] += share
        _top(sums[GRAM], live, heap)
        for rank, key in enumerate(heap[::-1]):
            if key:
                doc, out = key & MAX_DOCS - 1, found[query, rank]
                out.doc, out.score = doc, sums[GRAM, doc]
                out.sounds, out.spellings = sums[SOUND, doc], sums[SPELLING, doc]
