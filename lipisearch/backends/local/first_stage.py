"""The first stage on the segments of a folder."""

from copy import copy
from functools import cached_property

import numpy as np

from lipisearch.backends.local.passage_scores import PassageScores
from lipisearch.backends.local.pending_phrases import PendingPhrases
from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import candidates_of, keys_of, no_candidates
from lipisearch.retrieval.collectors import Collector, TopK
from lipisearch.retrieval.lexical import maxscore
from lipisearch.retrieval.lexical.blending import scoring_blends
from lipisearch.retrieval.lexical.first_stage import MATCH_ALL_SCORE, NO_TERMS, FirstStage
from lipisearch.retrieval.lexical.maxscore import ScoringTerms, SegmentPostings, score_segment
from lipisearch.retrieval.lexical.scorers import Scorer

_DEEPER = 4
"""When some of the best documents fail a phrase, this many times more are checked next."""


class LocalFirstStage(FirstStage):
    """`allowed` flags each segment's documents in scope. Statistics cover the whole index."""

    def __init__(
        self,
        snapshot: Snapshot,
        allowed: list[Array],
        terms: WeightedTerms,
        scorer: Scorer,
        match_all: bool = False,
        pending: PendingPhrases | None = None,
    ) -> None:
        super().__init__(snapshot, snapshot.segments, terms, match_all)
        df, cf = np.zeros((2, len(terms.values)), np.int64)
        self._pending, self._df, self._looked_up = pending, df, []
        for n, segment in enumerate(snapshot.segments):
            lists = segment.lists(terms.values, rows=scorer.is_bounded)
            df += lists.entries["df"]
            cf += lists.entries["cf"]
            self._looked_up.append(SegmentPostings(n, lists, segment.postings.lengths, allowed[n]))
        self._scorer, self._cf, self._total_terms = scorer, cf, snapshot.total_terms
        self._passages: PassageScores | None = None

    @cached_property
    def _scoring(self) -> ScoringTerms:
        terms, df, cf, sizes = self._terms, self._df, self._cf, (self._size, self._total_terms)
        constants = self._scorer.constants(df, cf, *sizes)
        blends = scoring_blends(terms, df, cf, self._scorer, *sizes)
        order = np.sort(_rarity_keys(terms.starts, df)) & 0xFFFFFFFF
        start = MATCH_ALL_SCORE * self._match_all, maxscore.PRUNE_AT
        return ScoringTerms(terms.starts, order, terms.weights, *constants, *start, blends)

    def by_passage(self) -> "LocalFirstStage":
        """Each passage then counts as one more document in the statistics. So a word that a book
        has once is rare, though the index may hold nothing but that book.
        """
        if not any(segment.passages for segment in self._segments):
            return self
        stage, terms = copy(self), self._terms.values
        vars(stage).pop("_scoring", None)
        allowed = [postings.allowed for postings in self._looked_up]
        passages = PassageScores(self._segments, allowed, terms, self._scorer.is_bounded)
        stage._passages, stage._df = (
            passages,
            self._df + passages.df * (terms >> KIND_SHIFT != FIELD),
        )
        stage._size += passages.count
        stage._total_terms += passages.added_terms
        return stage

    def _passage_keys(self, found: Array, depth: int) -> Array | None:
        """As in `collect`, only the documents of the best passages are checked for phrases."""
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

    def _passage_postings(self) -> list[SegmentPostings]:
        return self._passages.postings() if self._passages else []

    def _postings(self) -> list[SegmentPostings]:
        return self._looked_up

    def _document_frequencies(self, wanted: Array) -> Array:
        return self._df

    def collect(self, collector: Collector, required: Array = NO_TERMS) -> None:
        """Only the best documents are checked for phrases, until that would be most of them."""
        pending, queries, depth = self._pending, collector.queries, collector.depth
        while pending and pending.count > _DEEPER * depth * len(queries):
            if pending.check(found := self._unchecked_best(queries, collector.depth, required)):
                collector.add(keys_of(found))
                return
            depth *= _DEEPER
            pending.check(self._unchecked_best(queries, depth, required))
        if pending:
            pending.check()
        self._score(collector, required)

    def threshold(self, values: list[Array], k: int) -> float:
        """See `dense.fusing.Stage`. Only the best documents are checked for phrases."""
        depth = k
        while self._pending and not self._pending.check(self._highest(values, depth)[1]):
            depth *= _DEEPER
        return self._highest(values, k)[0]

    def _highest(self, values: list[Array], k: int) -> tuple[float, Array]:
        """The highest allowed value after the best `k`, and the candidates that reach it."""
        pairs = list(zip(values, (x.allowed for x in self._looked_up), strict=True))
        kept = np.concatenate([some[allowed] for some, allowed in pairs])
        least = float(np.partition(kept, -k - 1)[-k - 1]) if len(kept) > k else -np.inf
        return least, _flagged([allowed & (some >= least) for some, allowed in pairs])

    def above(self, values: list[Array], threshold: float, query: int) -> Array:
        """See `dense.fusing.Stage`. Phrases were checked for the `threshold`, or a lower one."""
        pairs = list(zip(values, self._looked_up, strict=True))
        flags = [x.allowed & (some > threshold) for some, x in pairs]
        found, scores = _flagged(flags), dict[tuple[int, int], float]()
        for postings, allowed in zip(self._looked_up, flags, strict=True):
            if count := np.count_nonzero(allowed):
                top, among = TopK(np.array([query]), int(count)), postings._replace(allowed=allowed)
                wanted = top.queries, top.depth, top.min_scores()
                top.add(score_segment(self._scoring, among, NO_TERMS, *wanted))
                rows = top.candidates(self._segments)[0][["segment", "doc", "score"]].tolist()
                scores |= {(segment, doc): score for segment, doc, score in rows}
        found["score"] = [scores.get(x, 0) for x in found[["segment", "doc"]].tolist()]
        return found

    def _unchecked_best(self, queries: Array, k: int, required: Array) -> Array:
        self._score(top := TopK(queries, k), required)
        return top.candidates(self._segments)

    def _score(self, collector: Collector, required: Array) -> None:
        for postings in self._looked_up:
            wanted = collector.queries, collector.depth, collector.min_scores()
            collector.add(score_segment(self._scoring, postings, required, *wanted))


def _flagged(flags: list[Array]) -> Array:
    """A candidate for each document that its segment's flags name."""
    docs = list(map(np.flatnonzero, flags))
    (found,) = no_candidates(1, sum(map(len, docs)))
    found["segment"] = np.repeat(np.arange(len(docs)), list(map(len, docs)))
    found["doc"] = np.concatenate(docs)
    return np.asarray(found)


@kernel
def _rarity_keys(starts: Array, df: Array) -> Array:
    """Keys that sort terms by query, then by `df`'s leading bits. Their low 32 bits are indices."""
    keys = np.empty_like(df)
    for query in range(len(starts) - 1):
        for term in range(starts[query], starts[query + 1]):
            keys[term] = (query << 10 | np.float32(df[term]).view(np.int32) >> 21) << 32 | term
    return keys
