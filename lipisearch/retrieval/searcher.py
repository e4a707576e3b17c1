"""From parsed queries to ranked lists of hits: the stages of a search, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, groupby, repeat
from typing import cast

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.batching import batches
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.settings_record import record_of
from lipisearch.kernels.threads import spread
from lipisearch.queries.analysis import analyze
from lipisearch.queries.synonyms import Synonyms
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.align.rounds import align, are_settled
from lipisearch.retrieval.align.segmentation import parts_of
from lipisearch.retrieval.candidates import TERMS_PART, ids_of
from lipisearch.retrieval.copies.boost import with_copies
from lipisearch.retrieval.dense.fusing import Dense, Stage
from lipisearch.retrieval.dense.nearness import Neighbours
from lipisearch.retrieval.feedback import Feedback, expanded
from lipisearch.retrieval.final_score import rescore
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.hit_source import Source
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.names.marking import mark_names
from lipisearch.retrieval.names.searched import NO_NAMES, searched_names, with_names
from lipisearch.retrieval.passage_hits import keep_best_passages
from lipisearch.retrieval.query_parts import Queries
from lipisearch.retrieval.searchable import Scope, Searchable
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD


@dataclass
class Retriever:
    """One way to rank an index's documents. For each query it gives a list of hits, best first."""

    index: Searchable
    scorer: Scorer
    align: bool
    settings: Settings
    feedback: Feedback | None = None
    synonyms: Synonyms | None = None

    def search(self, queries: Sequence[Query], k: int) -> list[list[Hit]]:
        """Each query's best `k` hits. A larger `k` only adds hits after them."""
        if not (k := min(k, self.index.doc_count)):
            return [[] for _ in queries]
        size = max(1, self.index.candidates_per_batch // (k + self.settings.depth))
        runs = groupby(queries, lambda x: (x.required, x.excluded, x.matches_all, x.is_unfinished))
        alike = [batch for _, run in runs for batch in batches(run, max_items=size)]
        return list(chain.from_iterable(spread(partial(self._search_batch, k), alike)))

    def _search_batch(self, k: int, queries: list[Query]) -> list[list[Hit]]:
        """The queries differ only in their words."""
        checkpoint()
        first, preset, settings = queries[0], PRESETS[self.index.preset], self.settings
        scope = self.index.scope(first)
        if not (preset.has_word_terms or self.align):  # only the best readings would be used
            settings = settings._replace(readings=1)
        if not (preset.has_word_terms and self.scorer.is_bounded):  # the baselines are exact
            settings = settings._replace(postings_budget=0.0)
        if complete := first.is_unfinished and preset.completes:
            settings = settings._replace(
                end_boundary_scale=settings.prefix_end_boundary_scale,
                whole_title_sharpness=settings.prefix_title_sharpness,
            )
        understand = partial(self._understood, [x.text for x in queries], settings, complete)
        understood, rank = understand(), partial(self._ranked, scope, first.matches_all, settings)
        if self.feedback:
            # Ranking changes weights and spare words in place, so each search reads the queries.
            (best, _), batch = rank(understand(), self.feedback.docs), understood.batch
            terms = expanded(self.feedback, self.index, batch.terms, scope.segments, best)
            understood = understood._replace(batch=batch._replace(terms=terms))
        return _hits(scope.segments, understood, *rank(understood, k))

    def _understood(self, texts: list[str], settings: Settings, complete: bool) -> Queries:
        """Without alignment no names are looked for, so that the scores are the scorer's own."""
        batch = analyze(texts, self.index, settings, complete, self.synonyms)
        has_names = self.align and settings.name_weight and len(batch.analysis.readings)
        searched = searched_names(self.index) if has_names else NO_NAMES
        names = searched.find(batch, settings)
        return Queries(texts, batch, parts_of(batch, names, settings), searched)

    def _ranked(
        self, scope: Scope, match_all: bool, settings: Settings, queries: Queries, k: int
    ) -> tuple[Array, list[Neighbours]]:
        """Each query's best `k` candidates, in order, and its neighbours if vectors are used."""
        checkpoint()
        batch, parts = queries.batch, queries.parts
        stage = scope.first_stage(with_names(batch, parts.names), self.scorer, match_all)
        if not self.align:
            found = stage.best(k)
            found["parts"][..., TERMS_PART] = found["score"]
            return found, []
        stage = stage.by_passage()
        stage.budget = settings.postings_budget
        stage.boost_native_words(batch.traits["letters"].copy(), settings)

        def are_settled_by(first: Array) -> Array:
            mark_names(parts.names, stage, first)
            return are_settled(batch, parts, scope.segments, settings, first)

        if not self.feedback:  # whose added terms must count, however well the query aligns
            stage.stop_early(settings, are_settled_by)
        found = stage.candidates(settings.depth, k)
        checkpoint()
        mark_names(parts.names, stage, found)
        align(batch, parts, scope.segments, settings, found)
        tops, neighbours = found["score"][:, 0].copy(), list[Neighbours]()
        rescore(found, batch.rows, batch.traits, parts, record_of(settings))
        keep_best_passages(found, scope.segments)
        if self.index.encoder and settings.dense_weight and any(map(WORD.search, queries.texts)):
            dense = Dense(self.index, scope.segments, settings)
            found, neighbours = dense.fused(queries, cast(Stage, stage), tops, found)
        return with_copies(scope, found, k, settings), neighbours


def _hits(
    segments: list[Segment], queries: Queries, found: Array, neighbours: list[Neighbours]
) -> list[list[Hit]]:
    lists = []
    rows = zip(ids_of(found, segments), found["score"].tolist(), found, strict=True)
    for query, (ids, scores, candidates) in enumerate(rows):
        near = neighbours[query] if neighbours else None
        source = Source(segments, candidates, near, queries, query)
        lists.append(list(map(Hit, ids, scores, count(), repeat(source))))
    return lists
