"""The rounds of alignment: which candidates of which queries are aligned, and how often."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis, best_letters
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.settings_record import record_of
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.alignment import (
    fit_spans,
    keep_shortlist,
    locate_spans,
    match_names,
)
from lipisearch.retrieval.align.edit_distance import Costs, costs_of
from lipisearch.retrieval.align.segmentation import Parts, parts_of
from lipisearch.retrieval.align.spare_words import mark_spare_words
from lipisearch.retrieval.align.stretches import Round, StoredLetters, Stretches
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.settings import Settings

FIRST_SHORTLIST = 32
"""How many spans the weighted edit distance scores in the first round."""
_STRICT_SHORTLIST = 16
"""And how many of the best it scores again, to find spare words."""
_LONG_QUERY = 28
"""With so many letters, a close match has enough of the query's terms to be in the first round."""
_CANDIDATES_AT_ONCE = 1024
"""The letters of so many fit into the processor's cache."""


def align(
    batch: QueryBatch, parts: Parts, segments: list[Segment], settings: Settings, found: Array
) -> None:
    """Fill in the alignment of each query's first `settings.depth` candidates.

    A query with a clear winner in the first round, among its very best, skips the second round, and
    so does a long one. One without a close match then gets a closer look, and starts again if it
    has spare words.
    """
    aligner, queries, deeper = _first_round(batch, parts, segments, settings, found)
    if not len(queries):
        return
    record, depth = aligner.record, min(settings.depth, found.shape[1])
    first = min(settings.first_depth, depth)
    aligner.by_text(batch.letters, parts, Round(deeper, first, depth), settings.shortlist, found)
    if not len(queries := _unmatched(settings.close_similarity, queries, found)):
        return
    aligner.by_other_readings(parts, Round(queries, 0, first), found)
    strict, work = parts_of(batch, parts.names, settings, strict=True), Round(queries, 0, depth)
    match_names(strict, work, best := _copied(work, found))
    keep_shortlist(record, _STRICT_SHORTLIST, work, best)
    for some, stretches in aligner.in_parts(work, best, located=True):
        aligner.fit(strict, stretches, some, best)
    if len(queries := mark_spare_words(batch, (parts, strict), (found, best), queries, settings)):
        match_names(parts, work := Round(queries, 0, depth), found)
        aligner.by_text(batch.letters, parts, work, settings.shortlist, found)


def are_settled(
    batch: QueryBatch, parts: Parts, segments: list[Segment], settings: Settings, first: Array
) -> Array:
    """Flag the queries that have a clear winner among their `first` candidates, and need no others.

    A query that names alone explain is not settled, since any candidate may have those names.
    """
    _, undecided, _ = _first_round(batch, parts, segments, settings, first)
    settled: Array = first["similarities"][..., NAMES].max(1) < settings.min_similarity
    settled[undecided] = False
    return settled


def _first_round(
    batch: QueryBatch, parts: Parts, segments: list[Segment], settings: Settings, found: Array
) -> tuple["_Aligner", Array, Array]:
    """Match all candidates' names, and align the very best. The arrays are `_undecided`'s."""
    record, costs = record_of(settings), [(x, costs_of(settings, x)) for x in batch.langs]
    aligner = _Aligner(batch.analysis, StoredLetters(segments), record, costs)
    depth = min(settings.depth, found.shape[1])
    first, queries = min(settings.first_depth, depth), np.arange(len(found))
    aligner.letters.set_rows(batch.rows, depth, found)
    match_names(parts, Round(queries, 0, depth), found)
    aligner.by_text(batch.letters, parts, Round(queries, 0, first), FIRST_SHORTLIST, found)
    return aligner, *_undecided(batch.traits, record, first, found)


class _Aligner(NamedTuple):
    analysis: Analysis
    letters: StoredLetters
    record: Array  # of the settings
    costs: list[tuple[int, Costs]]  # of each language that a query is read in

    def in_parts(
        self, work: Round, found: Array, located: bool = False
    ) -> Iterator[tuple[Round, Stretches]]:
        """A few of the round's queries at a time, with their candidates' letters."""
        size = _CANDIDATES_AT_ONCE // (work.end - work.start + 1) + 1
        for i in range(0, len(work.queries), size):
            some = Round(work.queries[i : i + size], work.start, work.end)
            yield some, self.letters.stretches(some, found, located)

    def by_text(
        self, patterns: Ragged, parts: Parts, work: Round, shortlist: int, found: Array
    ) -> None:
        for some, stretches in self.in_parts(work, found):
            locate_spans(patterns, parts, stretches, some, found)
            keep_shortlist(self.record, shortlist, some, found)
            self.fit(parts, stretches, some, found)

    def by_other_readings(self, parts: Parts, work: Round, found: Array) -> None:
        """Spans are located by each word's best reading, which may be wrong. Try the next."""
        analysis, again = self.analysis, _copied(work, found)
        letters = best_letters(analysis._replace(readings=_second_readings(analysis.readings)))
        match_names(parts, work, again)
        self.by_text(letters, parts, work, FIRST_SHORTLIST, again)
        _keep_better(again, work.queries, found)

    def fit(self, parts: Parts, stretches: Stretches, work: Round, found: Array) -> None:
        for lang, costs in self.costs:
            fit_spans(self.analysis, parts, stretches, lang, costs, work, found)


@kernel
def _second_readings(readings: Array) -> Array:
    """A column with each word's second reading, or with its only one."""
    seconds, r = np.empty((len(readings), 1), np.int64), min(1, readings.shape[1] - 1)
    for w in range(len(readings)):
        seconds[w, 0] = readings[w, r if readings[w, r] >= 0 else 0]
    return seconds


@kernel
def _copied(work: Round, found: Array) -> Array:
    """The candidates of a round that starts at rank 0. Other queries' rows are not filled in."""
    copy = np.empty((len(found), work.end), found.dtype)
    for query in work.queries:
        for rank in range(work.end):
            copy[query, rank] = found[query, rank]
    return copy


@inner
def _by_letters(hit: np.void) -> float:
    return float(max(hit["similarities"][TITLE], hit["similarities"][TEXT]))


@kernel
def _keep_better(other: Array, queries: Array, found: Array) -> None:
    for query in queries:
        for rank, hit in enumerate(other[query]):
            if _by_letters(hit) > _by_letters(found[query, rank]):
                found[query, rank] = hit


@kernel
def _undecided(traits: Array, record: Array, depth: int, found: Array) -> tuple[Array, Array]:
    """The queries that have no clear winner within `depth`, and those that may have one past it."""
    settings: Settings = record[0]
    queries, deeper = np.empty(len(found), np.int64), np.empty(len(found), np.int64)
    size = deep_size = 0
    for query in range(len(found)):
        letters, close, named = traits[query].letters, 0, 0
        for hit in found[query, :depth]:
            close += _by_letters(hit) >= settings.early_stop_similarity
            named += hit.similarities[NAMES] >= settings.early_stop_similarity
        most = settings.early_stop_matches * (letters >= settings.early_stop_letters)
        if close + named == 0 or close > most:
            queries[size] = deeper[deep_size] = query
            size, deep_size = size + 1, deep_size + (close >= most or letters < _LONG_QUERY)
    return queries[:size], deeper[:deep_size]


@kernel
def _unmatched(least: float, queries: Array, found: Array) -> Array:
    """Those of the queries for which no candidate has the `least` similarity."""
    left, size = np.empty(len(queries), np.int64), 0
    for query in queries:
        best, left[size] = 0.0, query
        for hit in found[query]:
            best = max(best, _by_letters(hit), hit.similarities[NAMES])
        size += best < least
    return left[:size]
