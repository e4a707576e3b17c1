"""Listing documents in the order of a field, although all fields share one field of the mapping.

The order is worked out here, from the distinct values that the documents have. The values that tie
make a *level*. A search then gives each level a score of its own, and the cluster sorts by that.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import Scan, buckets
from lipisearch.backends.opensearch.clauses import Clause, any_of
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.keywords import TITLE_PREFIX
from lipisearch.backends.opensearch.numeric_terms import number_of_key, numbers_prefix
from lipisearch.backends.opensearch.remote_index import BY_SCORE, key_of
from lipisearch.indexer.fields.field import Field
from lipisearch.indexer.fields.terms import Scale, scale_term

_MOST_LEVELS = 128


class Level(NamedTuple):
    clause: Clause
    documents: int
    """One with several of its values counts for each."""


def in_order(cluster: Cluster, clause: Clause, levels: Iterable[Level], k: int) -> Iterator[str]:
    """The `layout.order_of` the clause's documents, by level and then by falling id.

    A search takes the levels that should have `k` documents. One with several values may recur.
    """
    pending, size = list[Clause](), 0
    for level in levels:
        pending.append(level.clause)
        size += level.documents
        if size >= k or len(pending) >= _MOST_LEVELS:
            yield from _ranked(cluster, clause, pending, k)
            pending, size = [], 0
    yield from _ranked(cluster, clause, pending, k)


def title_levels(cluster: Cluster, clause: Clause, descending: bool, k: int) -> Iterator[Level]:
    for x in buckets(cluster, Scan(clause.query, layout.SORTED, TITLE_PREFIX, k, descending)):
        yield Level(any_of(layout.SORTED, [TITLE_PREFIX + x.key]), x.documents)


def number_levels(
    cluster: Cluster, clause: Clause, field: Field, descending: bool, k: int
) -> Iterator[Level]:
    for _, same in groupby(numbers(cluster, clause, field, descending, k), itemgetter(0)):
        _, keywords, counts = zip(*same, strict=True)
        yield Level(any_of(layout.SORTED, keywords), sum(counts))


def numbers(
    cluster: Cluster, clause: Clause, field: Field, descending: bool, expected: int
) -> Iterator[tuple[float, str, int]]:
    """The distinct numbers of the clause's documents in order, each with a keyword and a count."""

    def on(scale: Scale) -> Iterable[tuple[float, str, int]]:
        prefix = numbers_prefix(scale_term(field.name, scale))
        found = (
            (field.on_one_scale(scale, np.array(number_of_key(key))).item(), prefix + key, count)
            for key, count, _ in buckets(
                cluster, Scan(clause.query, layout.SORTED, prefix, expected, descending)
            )
        )
        is_mixed = field.type == "date" and scale == Scale.NUMBER  # 1999 comes after 19600101
        return sorted(found, reverse=descending) if is_mixed else found

    return heapq.merge(*map(on, field.scales()), key=itemgetter(0), reverse=descending)


def _ranked(cluster: Cluster, clause: Clause, levels: list[Clause], k: int) -> Iterator[str]:
    """A cluster with a low limit of clauses gets the levels in several searches."""

    def first_page(limit: int) -> tuple[int, list[str]]:
        some = levels[: max(1, (limit - clause.size) // max(x.size for x in levels))]
        scored = [
            {"constant_score": {"filter": level.query, "boost": len(some) - i}}
            for i, level in enumerate(some)
        ]
        query = {"bool": {"must": {"dis_max": {"queries": scored}}, "filter": clause.query}}
        hits = cluster.hits({"query": query, "stored_fields": "_none_"} | BY_SCORE, k)
        return len(some), list(map(key_of, islice(hits, k)))

    while levels:
        count, keys = cluster.within_clause_limit(first_page, clause.size)
        yield from keys
        levels = levels[count:]
