"""A query's weighted terms as a query that the cluster scores."""

from collections import defaultdict

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import NOTHING, Clause, path_of, with_any_term
from lipisearch.backends.opensearch.cluster import FEWEST_CLAUSES
from lipisearch.backends.opensearch.remote_index import RemoteIndex
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.analysis import terms as kinds
from lipisearch.kernels.compiler import Array
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.lexical.blending import TIE_BREAKER, member_boosts
from lipisearch.retrieval.lexical.first_stage import NO_TERMS
from lipisearch.retrieval.lexical.scorers import BM25, Scorer

_NO_BLEND = -1
_BRIEF_WEIGHT = 0.45
"""Lighter terms, such as spellings and unlikely readings, seldom change the best candidates."""
_IS_INDIC_WORD = np.isin(range(kinds.FIELD + 1), [kinds.SOUND, kinds.STEM, kinds.SHORT_STEM])
"""By kind of term. These have most of a query's postings, and grams find the same quotations."""


class ScoredQueries:
    """The queries of one batch. With `match_all`, a document needs none of the terms."""

    def __init__(
        self, index: RemoteIndex, terms: WeightedTerms, scorer: Scorer, match_all: bool
    ) -> None:
        self._index, self._terms, self._match_all = index, terms, match_all
        self._k1 = scorer.k1 if isinstance(scorer, BM25) else 1.0
        self._suffix, self._boosts = "" if isinstance(scorer, BM25) else ".dfr", np.zeros(0)
        if len((blends := terms.blends).weights):
            df = index.document_frequencies(blends.members.values)
            self._boosts = member_boosts(blends, df, index.rows, scorer)

    def search(
        self, query: int, within: Clause, required: Array = NO_TERMS, is_brief: bool = False
    ) -> Json:
        """The part of a search that finds and scores the documents `within` a clause.

        If it `is_brief`, it has only the terms that find a quotation. Beyond the cluster's limit of
        clauses, the lightest terms are left out.
        """
        terms, weights, blends = self._weighted(query)
        if is_brief:
            is_word = _IS_INDIC_WORD[terms >> kinds.KIND_SHIFT] & (blends == _NO_BLEND)
            weights = weights * (~is_word & (weights > _BRIEF_WEIGHT))
        room = self._index.cluster.clause_limit - within.size - 1
        if len(required):
            own = slice(*self._terms.starts[query : query + 2])
            within &= with_any_term(self._terms.values[own][required[own]])
            room -= FEWEST_CLAUSES
        kept = np.sort((-weights).argsort(kind="stable")[: max(room, 1)])
        kept = kept[weights[kept] > 0]
        if not (len(kept) or self._match_all):
            return {"query": NOTHING.query}
        by_blend = defaultdict[int, list[Json]](list)
        columns = (column[kept].tolist() for column in (terms, weights, blends))
        for term, weight, blend in zip(*columns, strict=True):
            by_blend[blend].append(self._term(term, weight))
        should = by_blend.pop(_NO_BLEND, [])
        should += (
            {"dis_max": {"queries": x, "tie_breaker": TIE_BREAKER}} for x in by_blend.values()
        )
        if within == self._index.counts.searched and not self._match_all:
            # This rules out next to nothing, and Lucene scores faster without a filter.
            return {"query": {"bool": {"should": should}}, "post_filter": within.query}
        least = {"minimum_should_match": int(not self._match_all)}
        return {"query": {"bool": {"should": should, "filter": within.query} | least}}

    def _term(self, term: int, weight: float) -> Json:
        """A name scores as it does in a folder's document of mean length, since its field has no
        lengths here.
        """
        if (path := path_of(term)) != layout.FIELDS:
            return {"term": {path + self._suffix: {"value": str(term), "boost": weight}}}
        boost = weight * self._index.name_idfs.get(term, 1.0) / (1 + self._k1)
        return {"constant_score": {"filter": {"term": {path: str(term)}}, "boost": boost}}

    def _weighted(self, query: int) -> tuple[Array, Array, Array]:
        """The query's plain terms and then its blends' members, their weights, and their blends."""
        own, blends = slice(*self._terms.starts[query : query + 2]), self._terms.blends
        terms, weights = self._terms.values[own], self._terms.weights[own]
        labels = np.full(len(terms), _NO_BLEND)
        if not len(blends.weights):
            return terms, weights, labels
        starts = blends.members.starts[blends.starts[query] : blends.starts[query + 1] + 1]
        members = slice(starts[0], starts[-1])
        return (
            np.append(terms, blends.members.values[members]),
            np.append(weights, self._boosts[members]),
            np.append(labels, np.arange(len(starts) - 1).repeat(np.diff(starts))),
        )
