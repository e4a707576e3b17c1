"""Counting and sorting a query's matches on the cluster."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, pairwise

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import (
    Scan,
    buckets,
    buckets_of_each,
    counts_within,
)
from lipisearch.backends.opensearch.clauses import Clause, Filters, any_of, with_ids
from lipisearch.backends.opensearch.keywords import (
    PARTITION_DIGITS,
    value_keyword,
    values_prefix,
)
from lipisearch.backends.opensearch.ordering import (
    Level,
    in_order,
    number_levels,
    numbers,
    title_levels,
)
from lipisearch.backends.opensearch.remote_index import RemoteIndex
from lipisearch.indexer.fields.field import Field
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.filter.ranges import between
from lipisearch.retrieval.matches import ID, TITLE, Groups, Order, Ranges


class RemoteMatches:
    """The `Matches` that are the documents of a clause."""

    def __init__(self, index: RemoteIndex, clause: Clause, is_exact: bool) -> None:
        self._index, self._cluster = index, index.cluster
        self._clause, self.is_exact = clause, is_exact

    @cached_property
    def total(self) -> int:
        return int(self._index.counts_of([self._clause.query])[0])

    def among(self, ids: Sequence[str]) -> list[bool]:
        found = set(self._by_id(self._clause & with_ids(ids), len(ids)))
        return [layout.order_of(id) in found for id in ids]

    def extents(self, fields: Sequence[str]) -> list[tuple[float, float] | None]:
        def extent(field: Field) -> tuple[float, float] | None:
            ends = (numbers(self._cluster, self._clause, field, x, 0) for x in (False, True))
            found = [number for end in ends for number, _, _ in islice(end, 1)]
            return (found[0], found[-1]) if found else None

        return [extent(self._index.fields[name]) for name in fields]

    def counts(self, requests: Sequence[Groups | Ranges]) -> list[Array]:
        """Each request has counts that are known, and clauses for those that the cluster counts."""
        by_value = iter(self._by_value([x.field for x in requests if isinstance(x, Groups)]))
        parts = [
            self._groups(x, next(by_value)) if isinstance(x, Groups) else self._ranges(x)
            for x in requests
        ]
        filters = [clause.query for _, clauses in parts for clause in clauses.values()]
        counted = iter(counts_within(self._cluster, self._clause.query, filters))
        for counts, clauses in parts:
            counts[list(clauses)] = list(islice(counted, len(clauses)))
        return [counts for counts, _ in parts]

    def first(self, k: int, order: Order | None) -> list[str]:
        keys: Iterable[str] = self._by_id(self._clause, k)
        if order and order.field == ID:
            keys = self._by_id(self._clause, k, order.descending)
        elif order:
            keys = chain(in_order(self._cluster, self._clause, self._levels(k, order), k), keys)
        distinct: dict[str, None] = {}
        for key in keys:
            distinct[key] = None
            if len(distinct) >= k:
                break
        return self._index.ids_of(list(distinct)[:k])

    def _by_value(self, fields: list[str]) -> list[Array]:
        """For each field, the number of matches that have each of its distinct values."""
        tables = [self._index.fields.values(field) for field in fields]
        if self._clause == self._index.counts.searched:
            return [table.counts for table in tables]
        scans = [
            Scan(
                self._clause.query,
                layout.VALUES,
                values_prefix(self._index.fields[x].name, self._is_split(x)),
                expected,
            )
            for x, table in zip(fields, tables, strict=True)
            for expected in [min(len(table.texts), 2 * self.total)]
        ]
        counts = [np.zeros(len(table.texts), np.int64) for table in tables]
        for i, bucket in buckets_of_each(self._cluster, scans):
            texts, text = tables[i].texts, bucket.key[PARTITION_DIGITS:]
            # A value may have been added since the table was read.
            if (row := bisect_left(texts, text)) < len(texts) and texts[row] == text:
                counts[i][row] = bucket.documents
        return counts

    def _groups(self, request: Groups, by_value: Array) -> tuple[Array, dict[int, Clause]]:
        """A document may have two values of a group, so their sum is only an upper bound.

        The groups whose bound could put them among the largest are counted again, as wholes.
        """
        rows = np.flatnonzero((by_value > 0) & (request.groups >= 0))
        groups = request.groups[rows]
        least, most = np.zeros((2, request.groups.max(initial=-1) + 1), np.int64)
        np.maximum.at(least, groups, by_value[rows])
        np.add.at(most, groups, by_value[rows])
        needed = np.sort(least)[-request.size :].min(initial=most.max(initial=0))
        unsure = ((least < most) & (most >= needed))[groups]
        return least, dict(self._clauses(request.field, rows[unsure], groups[unsure]))

    def _ranges(self, request: Ranges) -> tuple[Array, dict[int, Clause]]:
        field, ends = self._index.fields[request.field], pairwise(request.edges.tolist())
        ranges = (between(field, low, math.nextafter(high, -math.inf)) for low, high in ends)
        clauses = [x.found_in(Filters()) for x in ranges]
        return np.zeros(len(clauses), np.int64), dict(enumerate(clauses))

    def _clauses(self, field: str, rows: Array, labels: Array) -> Iterator[tuple[int, Clause]]:
        """By rising label: the documents with any of the field's distinct values that have it."""
        texts, split = self._index.fields.values(field).texts, self._is_split(field)
        for label, same in groupby(labels.argsort(kind="stable"), labels.__getitem__):
            keywords = [value_keyword(field, split, texts[rows[i]]) for i in same]
            yield int(label), any_of(layout.VALUES, keywords)

    def _by_id(self, clause: Clause, expected: int, descending: bool = True) -> Iterator[str]:
        scan = Scan(clause.query, layout.ORDER, expected=expected, descending=descending)
        return (bucket.key for bucket in buckets(self._cluster, scan))

    def _levels(self, k: int, order: Order) -> Iterator[Level]:
        if order.field == TITLE:
            return title_levels(self._cluster, self._clause, order.descending, k)
        if order.ranks is None:
            field = self._index.fields[order.field]
            return number_levels(self._cluster, self._clause, field, order.descending, k)
        (counts,) = self._by_value([order.field])
        rows = np.flatnonzero((counts > 0) & (order.ranks >= 0))
        ranks = -order.ranks[rows] if order.descending else order.ranks[rows]
        labels = np.unique(ranks, return_inverse=True)[1]
        sizes = np.bincount(labels, counts[rows])
        return (Level(x, int(sizes[i])) for i, x in self._clauses(order.field, rows, labels))

    def _is_split(self, field: str) -> bool:
        return self._index.fields[field].is_split
