"""What the hits of one query share. They are read and highlighted many at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from lipisearch.errors import DamagedIndex
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.retrieval.dense.nearness import Nearness, Neighbours
from lipisearch.retrieval.highlight.excerpts import Excerpt, Span, excerpt_of, sentence_of, whole_of
from lipisearch.retrieval.highlight.layout import BY_CHANCE, Match
from lipisearch.retrieval.highlight.marks import Marks, marks_of
from lipisearch.retrieval.query_parts import Queries

_READ_AHEAD = 10
_MOST_AT_ONCE = 100
"""So many hits are highlighted between two checkpoints."""
_ALL_NAMES, _WORSE = 0.9, 0.2
"""If a hit's names alone have the first as their similarity, a title or text that is worse by the
second resembles the query only by chance."""


class Source:
    """A hit is known by its rank, which is its index in `candidates`."""

    def __init__(
        self,
        segments: list[Segment],
        candidates: Array,
        neighbours: Neighbours | None,  # None if no vectors are used
        queries: Queries,
        query: int,  # its index in `queries`
    ) -> None:
        self.segments, self.candidates, self.neighbours = segments, candidates, neighbours
        self.queries, self.query = queries, query
        self._heads: dict[int, dict[str, Any]] = {}
        self._marks: dict[int, Marks] = {}

    def head(self, rank: int, segment: Segment, doc: int) -> dict[str, Any]:
        if rank not in self._heads:
            self._heads[rank] = segment.head(doc)
        return self._heads[rank]

    def nearness(self, rank: int) -> Nearness:
        candidate = self.candidates[rank]
        address = int(candidate["segment"]), int(candidate["doc"])
        return (self.neighbours or {}).get(address, Nearness())

    def marks(self, rank: int) -> Marks:
        """Much of the cost is per call, so hits that are asked for in order are read ahead."""
        if rank not in self._marks:
            if rank == 0 or rank - 1 in self._marks:
                docs = self.candidates["doc"][rank : rank + _READ_AHEAD].tolist()
                with suppress(DamagedIndex):  # another hit's damage is not this one's
                    mark([(self, later) for later, doc in enumerate(docs, rank) if doc >= 0])
            if rank not in self._marks:
                mark([(self, rank)])
        return self._marks[rank]

    def _prepared(self, ranks: list[int]) -> Iterator[tuple[Excerpt, Match]]:
        chosen = self.candidates.take(ranks)
        numbers, docs = chosen["segment"].tolist(), chosen["doc"].tolist()
        spans, similarities = chosen["spans"].tolist(), chosen["similarities"].tolist()
        for number in set(numbers):
            own = [doc for doc, other in zip(docs, numbers, strict=True) if other == number]
            self.segments[number].check_letters(np.array(own))
        for i, (rank, doc) in enumerate(zip(ranks, docs, strict=True)):
            segment = self.segments[numbers[i]]
            lang, label = segment.letters.langs.item(doc), segment.detected.labels.item(doc)
            if (of_names := similarities[i][NAMES]) >= _ALL_NAMES:
                for source in (x for x in (TITLE, TEXT) if similarities[i][x] < of_names - _WORSE):
                    spans[i][source], similarities[i][source] = [0, 0], BY_CHANCE
            match = Match(self.query, lang, label, *spans[i][TITLE], *similarities[i][:NAMES])
            yield self._excerpt(rank, segment, doc, tuple(spans[i][TEXT])), match

    def _excerpt(self, rank: int, segment: Segment, doc: int, span: Span) -> Excerpt:
        """If nothing of the text was aligned, the sentence that is nearest in meaning may do."""
        whole = whole_of(segment, doc, self.head(rank, segment, doc), span)
        if self.neighbours and span[0] == span[1]:
            other_parts = self.candidates[rank]["parts"].sum()
            if sentence := self.nearness(rank).shown_beside(other_parts):
                return sentence_of(segment, doc, whole, sentence)
        return excerpt_of(segment, doc, whole, self.queries.batch.terms, self.query)


def mark(hits: Iterable[tuple[Source, int]]) -> None:
    """Work out the `marks` of these hits, which are each given as a source and a rank."""
    by_batch: dict[int, dict[tuple[Source, int], None]] = {}
    for source, rank in hits:
        if rank not in source._marks:
            by_batch.setdefault(id(source.queries), {})[source, rank] = None
    for alike in map(list, by_batch.values()):
        for start in range(0, len(alike), _MOST_AT_ONCE):
            checkpoint()
            _mark_together(alike[start : start + _MOST_AT_ONCE])


def _mark_together(hits: list[tuple[Source, int]]) -> None:
    prepared: list[tuple[Excerpt, Match]] = []
    for source, own in groupby(hits, itemgetter(0)):
        prepared += source._prepared([rank for _, rank in own])
    excerpts, matches = zip(*prepared, strict=True)
    found = marks_of(excerpts, matches, source.queries.batch)
    for (source, rank), marks in zip(hits, found, strict=True):
        source._marks[rank] = marks
