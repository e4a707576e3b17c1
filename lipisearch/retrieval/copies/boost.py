"""Moving the copies of a query's best hit up to it.

A copy may be spelled too differently for the query to find it, or may lack the quoted verse. So a
second search, for grams from all over the best hit's text, looks for its copies.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import COPY_PART, TEXT, TITLE, joined, no_candidates, ranked
from lipisearch.retrieval.copies.signatures import are_copies, sampled_terms, signatures_of
from lipisearch.retrieval.lexical.scorers import BM25
from lipisearch.retrieval.searchable import Scope
from lipisearch.settings import Settings

_SCORER = BM25(0.1, 0.3)
BUDGET = 0.04
"""The second search's part of a budget of postings. A copy has most grams, so a few find it."""
_MIN_SCORE = 0.15
"""A document below this fraction of the second search's best score is not compared."""


def with_copies(scope: Scope, found: Array, k: int, settings: Settings) -> Array:
    """Each query's best `k`. If its best hit aligns well, that hit's copies are boosted first.

    A match by names alone says nothing of the text, so it boosts no copies.
    """
    segments, top = scope.segments, ranked(found, scope.segments, k)
    queries, originals = _originals(top, settings.min_similarity)
    if not len(queries):
        return top
    terms = sampled_terms(segments, originals)
    weighted = WeightedTerms(*terms, np.ones(len(terms.values)))
    stage = scope.first_stage(weighted, _SCORER, False)
    stage.budget = BUDGET * settings.postings_budget
    stage.min_fraction = _MIN_SCORE
    similar = stage.likely_best(settings.copies).found
    owners, compared = _worth_comparing(originals, similar)
    if not len(owners):
        return top
    suspects = np.arange(len(originals), len(compared))
    is_copy = are_copies(signatures_of(segments, compared), owners, suspects)
    if not np.count_nonzero(is_copy):
        return top
    added, boost = no_candidates(len(found), similar.shape[1]), settings.copy_boost
    _boost(found, queries[owners], compared[len(originals) :], is_copy, top, boost, added)
    return ranked(joined(ranked(found, segments, k), added), segments, k)


@kernel
def _originals(top: Array, min_similarity: float) -> tuple[Array, Array]:
    """The queries whose best hits align well, and those hits."""
    queries, originals, size = np.empty(len(top), np.int64), np.empty(len(top), top.dtype), 0
    for query in range(len(top)):
        queries[size], originals[size], best = query, top[query, 0], top[query, 0]
        similarity = max(best.similarities[TITLE], best.similarities[TEXT])
        size += best.doc >= 0 and similarity >= np.float32(min_similarity)
    return queries[:size], originals[:size]


@kernel
def _worth_comparing(originals: Array, similar: Array) -> tuple[Array, Array]:
    """Pick the suspected copies from each original's row of `similar` documents.

    Returns the index of each suspect's original, and the originals followed by the suspects.
    """
    owners, size = np.empty(similar.size, np.int64), 0
    compared = np.empty(len(originals) + similar.size, similar.dtype)
    for i, original in enumerate(originals):
        compared[i] = original
        for hit in similar[i]:
            is_other = hit.doc != original.doc or hit.segment != original.segment
            if hit.doc >= 0 and is_other and hit.score >= _MIN_SCORE * similar[i, 0].score:
                owners[size], compared[len(originals) + size] = i, hit
                size += 1
    return owners[:size], compared[: len(originals) + size]


@kernel
def _boost(
    found: Array, queries: Array, docs: Array, is_copy: Array, top: Array, boost: float, out: Array
) -> None:
    """Boost each copy among `docs`. One that is not in its query's row of `found` is put in `out`.

    A copy that was not rescored starts from 0, since it is in `found` only when k is large.
    """
    sizes = np.zeros(len(found), np.int64)
    for i in range(len(is_copy)):
        if not is_copy[i]:
            continue
        query = queries[i]
        out[query, sizes[query]] = docs[i]
        copy = hit = out[query, sizes[query]]
        copy.score, sizes[query] = 0, sizes[query] + 1
        for other in found[query]:
            if other.doc == copy.doc and other.segment == copy.segment:
                if other.is_rescored:
                    hit, copy.doc = other, -1
                else:
                    other.doc = -1
                break
        hit.parts[COPY_PART] = boost * (top[query, 0].score - hit.score)
        hit.score += hit.parts[COPY_PART]
