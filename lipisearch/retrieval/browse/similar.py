"""Finding documents like a given one: its copies, and then those that share its telling words."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import starts_of
from lipisearch.queries.syntax import Ids, Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.browse.ranking import hits_with
from lipisearch.retrieval.browse.results import Known, Results
from lipisearch.retrieval.candidates import ids_of, joined, no_candidates
from lipisearch.retrieval.copies.signatures import are_copies, sampled_terms, signatures_of
from lipisearch.retrieval.feedback import term_frequencies
from lipisearch.retrieval.lexical.scorers import idf
from lipisearch.retrieval.searchable import Scope, Searchable
from lipisearch.retrieval.searcher import Retriever

TELLING_WORDS = 40
"""A document is searched for by this many of its words, chosen by tf-idf."""
_COMPARED = 100
"""So many of the best documents of each search are tested for being a copy."""


def similar_to(
    retriever: Retriever, filters: Query, segment: Segment, doc: int, k: int, with_copies: bool
) -> Results:
    """A hit's `terms` part is 1 for the document with most in common. A copy gets 1 more."""
    (original,) = no_candidates(1, 1)
    original["doc"], id = doc, segment.store.ids[doc].decode()
    scope = retriever.index.scope(filters._replace(excluded=(*filters.excluded, Ids((id,)))))
    stage = scope.first_stage(_terms(retriever.index, segment, original), retriever.scorer, False)
    found = stage.best(k + 2 * _COMPARED, np.arange(1))
    scores = found["score"][0] / max(found["score"].max(), 1e-30)
    by_words = dict(zip(ids_of(found, scope.segments)[0], scores.tolist(), strict=False))
    suspects = [found[:, :_COMPARED], stage.best(_COMPARED, np.arange(1, 2))]
    copies = {x: by_words.get(x, 0.0) for y in suspects for x in _copies(y, scope, segment, doc)}
    firsts = sorted(copies, key=lambda x: -copies[x]) if with_copies else []
    ids = firsts + [x for x in by_words if x not in copies]
    hits = [
        hit.with_parts({"terms": by_words.get(hit.id, 0.0), "copy": float(hit.id in copies)})
        for hit in hits_with(retriever, Query(""), ids[:k])
    ]
    has_more = len(ids) > k
    return Results(hits, {}, Known(len(hits), not has_more, has_more, None, True, [], set(ids[:k])))


def _copies(found: Array, scope: Scope, segment: Segment, doc: int) -> Iterator[str]:
    """The ids of those in one row of candidates that are copies of the document."""
    (ids,), compared = ids_of(found, scope.segments), joined(no_candidates(1, 1), found)[0]
    compared[0]["segment"], compared[0]["doc"] = len(scope.segments), doc
    signatures = signatures_of([*scope.segments, segment], compared[: len(ids) + 1])
    others = np.arange(1, len(ids) + 1)
    return compress(ids, are_copies(signatures, np.zeros_like(others), others))


def _terms(index: Searchable, segment: Segment, original: Array) -> WeightedTerms:
    """Two queries: the telling words, and grams, which a copy has however it is spelled."""
    words, weights = _telling_words(index, segment, original)
    grams = np.trim_zeros(np.unique(sampled_terms([segment], original).values))
    weights = np.append(weights, np.ones(len(grams)))
    return WeightedTerms(np.append(words, grams), starts_of([words, grams]), weights)


def _telling_words(index: Searchable, segment: Segment, original: Array) -> tuple[Array, Array]:
    """The terms that best tell the document from others, and their weights."""
    terms, (tf,) = term_frequencies(index.preset, [segment], original)
    df, _ = index.term_statistics(terms)
    weights = 1 + np.log(tf)
    best = np.argsort(-weights * idf(df, index.doc_count), kind="stable")
    best = best[df[best] > 1][:TELLING_WORDS]
    return terms[best], weights[best]
