"""Counting documents on the cluster, in pages that stay below its `search.max_buckets`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.transport import Json, Refused

_GROWTH = 4
_BUCKET_LIMIT = re.compile(r"too many buckets.*?\[(\d+)\]")


class Scan(NamedTuple):
    """Asks for the keywords at `path` that start with `prefix`, in order, each with its count.

    Only the documents of `query` count. A page runs on past the prefix, so the first one has only
    the `expected` size, and later ones grow.
    """

    query: Json
    path: str
    prefix: str = ""
    expected: int = 1000
    descending: bool = False
    sums: tuple[str, ...] = ()
    """The paths of numbers to add up in each bucket."""


class Bucket(NamedTuple):
    key: str
    """The keyword, without the prefix."""
    documents: int
    sums: tuple[float, ...]


def buckets(cluster: Cluster, scan: Scan) -> Iterator[Bucket]:
    """A page is asked for only when the one before it is used up."""
    return (bucket for _, bucket in buckets_of_each(cluster, [scan]))


def buckets_of_each(cluster: Cluster, scans: Sequence[Scan]) -> Iterator[tuple[int, Bucket]]:
    """The buckets of several scans, each with the index of its scan. They share their requests."""
    pending = {i: (_start(scan), scan.expected + 1) for i, scan in enumerate(scans)}

    def bodies(most: int) -> list[Json]:
        return [_page(scans[i], after, min(size, most)) for i, (after, size) in pending.items()]

    while pending:
        replies, most = _answered(cluster, bodies)
        for (i, (_, size)), reply in zip(list(pending.items()), replies, strict=True):
            scan, page = scans[i], reply["page"]["buckets"]
            inside = [x for x in page if x["key"]["key"].startswith(scan.prefix)]
            for x in inside:
                sums = tuple(x[path]["value"] for path in scan.sums)
                yield i, Bucket(x["key"]["key"].removeprefix(scan.prefix), x["doc_count"], sums)
            if len(inside) < min(size, most):
                del pending[i]
            else:
                pending[i] = page[-1]["key"], _GROWTH * size


def counts_within(cluster: Cluster, query: Json, filters: Sequence[Json]) -> list[int]:
    """For each filter, how many of the documents of `query` pass it."""

    def bodies(most: int) -> list[Json]:
        chunks = (filters[start : start + most] for start in range(0, len(filters), most))
        return [_body(query, {"each": {"filters": {"filters": list(x)}}}) for x in chunks]

    replies, _ = _answered(cluster, bodies)
    return [bucket["doc_count"] for reply in replies for bucket in reply["each"]["buckets"]]


def _start(scan: Scan) -> Json | None:
    """A key that comes right before all that have the prefix."""
    prefix = scan.prefix
    return {"key": prefix[:-1] + chr(ord(prefix[-1]) + scan.descending)} if prefix else None


def _page(scan: Scan, after: Json | None, size: int) -> Json:
    order = "desc" if scan.descending else "asc"
    sources = [{"key": {"terms": {"field": scan.path, "order": order}}}]
    composite = {"size": size, "sources": sources} | ({"after": after} if after else {})
    sums = {path: {"sum": {"field": path}} for path in scan.sums}
    return _body(scan.query, {"page": {"composite": composite, "aggs": sums}})


def _body(query: Json, aggregations: Json) -> Json:
    return {"size": 0, "track_total_hits": False, "query": query, "aggs": aggregations}


def _answered(cluster: Cluster, bodies: Callable[[int], list[Json]]) -> tuple[list[Json], int]:
    """The aggregations of the `bodies` for the most buckets that are allowed, and that limit."""
    while True:
        most = cluster.bucket_limit
        try:
            return [reply["aggregations"] for reply in cluster.search(bodies(most))], most
        except Refused as error:
            limit = _BUCKET_LIMIT.search(str(error))
            if not (limit and 0 < int(limit[1]) < most):
                raise
            cluster.bucket_limit = int(limit[1])
