"""The rounds of alignment: which candidates of which queries are aligned, and how often."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import best_letters
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.analysis import QueryBatch
from lipisearch.queries.languages import Choice
from lipisearch.retrieval.align.alignment import (
    Round,
    fit_spans,
    keep_shortlist,
    locate_spans,
    match_names,
)
from lipisearch.retrieval.align.edit_distance import LANES, costs_of
from lipisearch.retrieval.align.segmentation import (
    Parts,
    parts_of,
)
from lipisearch.retrieval.align.spare_words import english_words, mark_spare_words
from lipisearch.retrieval.candidates import NAMES, joined
from lipisearch.settings import Settings


def align(
    texts: Sequence[str],
    batch: QueryBatch,
    parts: Parts,
    segments: list[Segment],
    choice: Choice,
    settings: Settings,
    found: Array,
) -> None:
    """Fill in the alignment of each query's first `settings.depth` candidates.

    A query with a clear winner in the first round, among its very best, skips the second round. One
    that has no close match after both gets a closer look, and starts again if it has spare words.
    """
    aligner = _Aligner(batch, segments, choice, settings)
    depth = min(settings.depth, found.shape[1])
    first, queries = min(settings.first_depth, depth), np.arange(len(found))
    aligner.by_names(parts, queries, depth, found)
    aligner.by_text(parts, Round(queries, 0, first, LANES), found)
    if not len(queries := _undecided(batch.letter_counts, settings, first, found)):
        return
    aligner.by_text(parts, Round(queries, first, depth, settings.shortlist), found)
    if not len(queries := _unmatched(settings, queries, found)):
        return
    aligner.by_other_readings(parts, Round(queries, 0, first, LANES), found)
    strict = parts_of(batch, parts.names, settings, strict=True)
    best = joined(found[:, :depth])  # a copy
    aligner.by_names(strict, queries, depth, best)
    aligner.fit(strict, Round(queries, 0, depth, settings.shortlist), best)
    english = english_words([texts[query] for query in queries.tolist()], choice.codes)
    has_spare = mark_spare_words(batch, (parts, strict), (found, best), queries, english, settings)
    if len(queries := queries[has_spare]):
        aligner.by_names(parts, queries, depth, found)
        aligner.by_text(parts, Round(queries, 0, depth, settings.shortlist), found)


class _Aligner(NamedTuple):
    """Runs the kernels on each segment that has candidates."""

    batch: QueryBatch
    segments: list[Segment]
    choice: Choice
    settings: Settings

    def by_names(self, parts: Parts, queries: Array, depth: int, found: Array) -> None:
        for number, segment in enumerate(self.segments):
            match_names(self.batch, parts, segment.letters, number, queries, depth, found)

    def by_text(self, parts: Parts, work: Round, found: Array) -> None:
        for number, segment in enumerate(self.segments):
            if len(docs := _docs(number, work, found)):
                segment.check_letters(docs)
                locate_spans(self.batch, parts, segment.letters, number, work, found)
        keep_shortlist(self.settings, work, found)
        self.fit(parts, work, found)

    def by_other_readings(self, parts: Parts, work: Round, found: Array) -> None:
        """Spans are located by each word's best reading, which may be wrong. Try the next."""
        analysis, again = self.batch.analysis, joined(found[:, : work.end])  # a copy
        others = np.where(analysis.readings < 0, analysis.readings[:, :1], analysis.readings)
        letters = best_letters(analysis._replace(readings=np.roll(others, -1, 1)))
        self.by_names(parts, work.queries, work.end, again)
        self._replace(batch=self.batch._replace(letters=letters)).by_text(parts, work, again)
        _keep_better(again, work.queries, found)

    def fit(self, parts: Parts, work: Round, found: Array) -> None:
        for number, segment in enumerate(self.segments):
            letters, scripts = segment.letters, segment.detected.scripts
            for lang in set(letters.langs[_docs(number, work, found)].tolist()):
                costs = costs_of(self.settings, self.choice.stand_in(lang))
                fit_spans(self.batch, parts, letters, scripts, number, lang, costs, work, found)


@kernel
def _docs(segment: int, work: Round, found: Array) -> Array:
    """The round's documents in this segment."""
    docs, size = np.empty(len(work.queries) * (work.end - work.start), np.int64), 0
    for query in work.queries:
        for hit in found[query, work.start : work.end]:
            docs[size] = hit.doc
            size += hit.doc >= 0 and hit.segment == segment
    return docs[:size]


@kernel
def _keep_better(other: Array, queries: Array, found: Array) -> None:
    for query in queries:
        for rank, hit in enumerate(other[query]):
            if hit.similarities[:NAMES].max() > found[query, rank].similarities[:NAMES].max():
                found[query, rank] = hit


@kernel
def _undecided(letter_counts: Array, settings: Settings, depth: int, found: Array) -> Array:
    """The queries that have no clear winner within `depth`."""
    is_clear = np.empty(len(found), np.bool_)
    for query in range(len(found)):
        close = named = 0
        for hit in found[query, :depth]:
            close += hit.similarities[:NAMES].max() >= settings.early_stop_similarity
            named += hit.similarities[NAMES] >= settings.early_stop_similarity
        is_long = letter_counts[query] >= settings.early_stop_letters
        is_clear[query] = close + named > 0 and close <= settings.early_stop_matches * is_long
    return np.flatnonzero(~is_clear)


@kernel
def _unmatched(settings: Settings, queries: Array, found: Array) -> Array:
    """Those of the queries that no candidate matches closely."""
    is_matched = np.zeros(len(queries), np.bool_)
    for i, query in enumerate(queries):
        for hit in found[query]:
            is_matched[i] |= hit.similarities.max() >= settings.close_similarity
    return queries[~is_matched]
