"""The first stage on the segments of a folder."""

from copy import copy
from functools import cached_property

import numpy as np

from lipisearch.backends.local.passage_scores import PassageScores
from lipisearch.backends.local.pending_phrases import PendingPhrases
from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.store.segment import id_table
from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import candidates_of, no_candidates
from lipisearch.retrieval.lexical import budget, maxscore
from lipisearch.retrieval.lexical.blending import scoring_blends
from lipisearch.retrieval.lexical.coverage import Coverage, no_coverage
from lipisearch.retrieval.lexical.estimating import NO_ESTIMATES, Estimates
from lipisearch.retrieval.lexical.first_stage import (
    MATCH_ALL_SCORE,
    NO_TERMS,
    FirstStage,
    LikelyBest,
)
from lipisearch.retrieval.lexical.matching_keys import matching_keys
from lipisearch.retrieval.lexical.maxscore import ScoringTerms
from lipisearch.retrieval.lexical.rescoring import measured
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.ordering import best_keys

_FEW_DOCS = 100_000
"""In a smaller index, so many of the documents are candidates that their terms are found faster in
unpacked lists than in packed ones."""
_CACHED_SHARE = 1 / 20
"""Within a budget, a rarer term is unpacked anew, since the caches take a call for each segment."""
_DEEPER = 4
"""When some of the best documents fail a phrase, this many times more are checked next."""


class LocalFirstStage(FirstStage):
    """`allowed` flags each segment's documents in scope, which are this `share` of the index's.

    Statistics cover the whole index.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        allowed: list[Array],
        terms: WeightedTerms,
        scorer: Scorer,
        match_all: bool = False,
        pending: PendingPhrases | None = None,
        share: float = 1.0,
    ) -> None:
        super().__init__(snapshot, snapshot.segments, terms, match_all)
        self._allowed, self._share, self._pending = allowed, share, pending
        self._scorer, self._total_terms = scorer, snapshot.total_terms
        self._passages: PassageScores | None = None
        self._looked_up: TermLists | None = None

    def _lists(self, unpacked: bool = False) -> TermLists:
        """With `unpacked`, a first call unpacks all terms, and so looks up only uncached ones."""
        if not self._looked_up:
            terms, rows = self._terms.values, self._scorer.is_bounded
            self._looked_up = TermLists(self._segments, terms, rows, unpacked or not rows)
        return self._looked_up

    @cached_property
    def _df(self) -> Array:
        df = self._lists().df
        if self._passages:
            df = df + self._passages.lists.df * (self._terms.values >> KIND_SHIFT != FIELD)
        return df

    @cached_property
    def _scoring(self) -> ScoringTerms:
        terms, df, cf = self._terms, self._df, self._lists().cf
        sizes = self._size, self._total_terms
        constants = self._scorer.constants(df, cf, *sizes)
        blends = scoring_blends(terms, df, cf, self._scorer, *sizes)
        order = maxscore.rarest_first(terms.starts, df)
        start = MATCH_ALL_SCORE * self._match_all, maxscore.PRUNE_AT
        return ScoringTerms(terms.starts, order, terms.weights, *constants, *start, blends)

    def by_passage(self) -> "LocalFirstStage":
        """Each passage then counts as one more document in the statistics. So a word that a book
        has once is rare, though the index may hold nothing but that book.
        """
        if not any(segment.passages for segment in self._segments):
            return self
        stage, terms, rows = copy(self), self._terms.values, self._scorer.is_bounded
        for name in ("_df", "_scoring"):
            vars(stage).pop(name, None)
        stage._passages = passages = PassageScores(self._segments, self._allowed, terms, rows)
        stage._size += passages.count
        stage._total_terms += passages.added_terms
        return stage

    def likely_best(self, k: int, coverage: Coverage | None = None) -> LikelyBest:
        """The terms within the budget choose a pool of documents, which all terms then score.

        Under a filter the budget grows, so that as many of the postings are in scope.
        """
        if not self.budget or self._match_all or not self._scorer.is_bounded:
            return super().likely_best(k, coverage)
        scoring, lists, factor = self._scoring, self._lists(), self.budget / self._share
        terms, docs = self._terms.values, self._index.doc_count
        estimates = budget.within_budget(terms, lists.df, scoring, docs, factor)
        if not np.count_nonzero(is_estimate := estimates.is_used):
            return super().likely_best(k, coverage)
        lists.unpack(estimates.is_read, _CACHED_SHARE)
        size = budget.pool_size(k, docs)
        pool = self._checked(np.arange(len(is_estimate)), size, NO_TERMS, estimates)
        # Where the rare terms fill no row, others may, such as those of another language.
        if len(short := _short_rows(pool, is_estimate, k)):
            exact, is_estimate[short] = self._best_keys(k, short), False
            width = max(exact.shape[1], pool.shape[1])
            pool = np.pad(pool, ((0, 0), (0, width - pool.shape[1])))
            pool[short] = np.pad(exact, ((0, 0), (0, width - exact.shape[1])))
        ids, coverage = id_table(self._segments), coverage or no_coverage(scoring.starts)
        return LikelyBest(measured(pool, lists, ids, coverage, k, size, scoring), is_estimate)

    def _passage_keys(self, found: Array, depth: int) -> Array | None:
        """As in `_checked`, only the documents of the best passages are checked for phrases."""
        if not (passages := self._passages):
            return None
        floors = np.full(len(found), 2 * MATCH_ALL_SCORE)
        if found.shape[1] >= depth:
            floors = np.maximum(floors, found["score"][:, depth - 1])
        keys, deeper = passages.best(self._scoring, floors, depth), depth
        while self._pending and not self._pending.check(passages.documents_of(candidates_of(keys))):
            more = passages.best(self._scoring, floors, deeper := _DEEPER * deeper)
            self._pending.check(passages.documents_of(candidates_of(more)))
            keys = passages.best(self._scoring, floors, depth)
        return keys

    def _passage_lists(self) -> TermLists:
        assert self._passages
        return self._passages.lists

    def _document_frequencies(self, wanted: Array) -> Array:
        self._lists(unpacked=self._index.doc_count <= _FEW_DOCS)
        return self._df

    def _matches(self, queries: Array, k: int, required: Array) -> Array:
        self._unpack(queries)
        return self._checked(queries, k, required, NO_ESTIMATES)

    def _unpack(self, queries: Array) -> None:
        """Unpack all terms of these queries."""
        lists, starts = self._lists(unpacked=True), self._terms.starts
        if not lists.is_unpacked:
            is_asked = np.bincount(queries, minlength=len(starts) - 1) > 0
            lists.unpack(is_asked.repeat(np.diff(starts)))

    def _checked(self, queries: Array, k: int, required: Array, estimates: Estimates) -> Array:
        """Like `_matches`, from unpacked terms.

        Only the best documents are checked for phrases, until that would be most of them.
        """
        pending, depth = self._pending, k

        def matches(count: int) -> Array:
            scored = self._scoring, self._lists(), self._allowed
            return matching_keys(*scored, queries, count, required, estimates)

        def best(count: int) -> Array:
            return best_keys(matches(count), self._segments, count)

        while pending and pending.count > _DEEPER * depth * len(queries):
            if pending.check(candidates_of(keys := best(k))):
                return keys
            pending.check(candidates_of(best(depth := _DEEPER * depth)))
        if pending:
            pending.check()
        return matches(k)

    def threshold(self, values: list[Array], k: int) -> float:
        """See `dense.fusing.Stage`. Only the best documents are checked for phrases."""
        depth = k
        while self._pending and not self._pending.check(self._highest(values, depth)[1]):
            depth *= _DEEPER
        return self._highest(values, k)[0]

    def _highest(self, values: list[Array], k: int) -> tuple[float, Array]:
        """The highest allowed value after the best `k`, and the candidates that reach it."""
        pairs = list(zip(values, self._allowed, strict=True))
        kept = np.concatenate([some[allowed] for some, allowed in pairs])
        least = float(np.partition(kept, -k - 1)[-k - 1]) if len(kept) > k else -np.inf
        return least, _flagged([allowed & (some >= least) for some, allowed in pairs])

    def above(self, values: list[Array], threshold: float, query: int) -> Array:
        """See `dense.fusing.Stage`. Phrases were checked for the `threshold`, or a lower one."""
        flags = [x & (some > threshold) for some, x in zip(values, self._allowed, strict=True)]
        found = _flagged(flags)
        self._unpack(queries := np.array([query]))
        wanted = queries, max(len(found), 1), NO_TERMS
        scored = candidates_of(matching_keys(self._scoring, self._lists(), flags, *wanted))[0]
        scores = {(x, doc): score for x, doc, score in scored[["segment", "doc", "score"]].tolist()}
        found["score"] = [scores.get(x, 0) for x in found[["segment", "doc"]].tolist()]
        return found


def _flagged(flags: list[Array]) -> Array:
    """A candidate for each document that its segment's flags name."""
    docs = list(map(np.flatnonzero, flags))
    (found,) = no_candidates(1, sum(map(len, docs)))
    found["segment"] = np.repeat(np.arange(len(docs)), list(map(len, docs)))
    found["doc"] = np.concatenate(docs)
    return np.asarray(found)


@kernel
def _short_rows(keys: Array, is_estimate: Array, k: int) -> Array:
    """The estimated queries that have fewer than `k` keys."""
    short, size = np.empty(len(keys), np.int64), 0
    for query in range(len(keys)):
        count = 0
        for key in keys[query]:
            count += key != 0
        short[size], size = query, size + (is_estimate[query] and count < k)
    return short[:size]
