"""Making the passages on the cluster those of the long documents that it holds now.

A cluster writes one document at a time, so a long one and its passages cannot change together. The
document comes first, and decides: a passage counts only while a document has its `version`. The
`balance`s of a version add up to 0 once it is whole. Below 0 its document has been replaced or
deleted, and above 0 some passages have not been written. Every writer ends by mending both, and so
does whoever opens the index, which makes up for a crash, for another writer and for other tools.
"""

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import Scan, buckets
from lipisearch.backends.opensearch.bulk_loading import load
from lipisearch.backends.opensearch.clauses import PASSAGES, any_of, has
from lipisearch.backends.opensearch.cluster import PAGE_SIZE, Cluster
from lipisearch.backends.opensearch.stored_documents import Versions, stored_documents
from lipisearch.errors import OnBad
from lipisearch.indexer.batches import in_batches
from lipisearch.kernels.batching import batches

_PASSES = 3
"""Another writer may undo a pass. It then makes passes of its own."""


def unbalanced(cluster: Cluster) -> tuple[list[str], list[str]]:
    """The versions whose passages are stale, and those that lack some."""
    scan = Scan(has(layout.VERSION).query, layout.VERSION, sums=(layout.BALANCE,))
    sums = {x.key: x.sums[0] for x in buckets(cluster, scan) if x.sums[0]}
    return [x for x in sums if sums[x] < 0], [x for x in sums if sums[x] > 0]


def mend(cluster: Cluster, preset: str, on_bad: OnBad) -> int:
    """Returns the greatest `_seq_no` of a passage that was deleted, or -1."""
    last_write = -1
    for _ in range(_PASSES):
        total = {"size": 0, "aggs": {"all": {"sum": {"field": layout.BALANCE}}}}
        if not cluster.search([total])[0]["aggregations"]["all"]["value"]:
            break
        stale, incomplete = unbalanced(cluster)
        last_write = max(last_write, _delete(cluster, stale))
        if incomplete:
            versions, clause = Versions(), any_of(layout.VERSION, incomplete)
            documents = stored_documents(cluster, on_bad, clause, versions)
            load(cluster, in_batches(documents), preset, None, on_bad, versions)
        cluster.refresh()
    return last_write


def _delete(cluster: Cluster, versions: list[str]) -> int:
    query, last_write = (PASSAGES & any_of(layout.VERSION, versions)).query, -1
    body = {"query": query, "_source": False, "seq_no_primary_term": True}
    hits = cluster.hits(body | {"sort": [layout.VERSION, layout.NUMBER]}) if versions else ()
    for page in batches(hits, max_items=PAGE_SIZE):
        targets = ({"_id": hit["_id"], "routing": hit.get("_routing")} for hit in page)
        cluster.bulk([[{"delete": {k: x for k, x in each.items() if x}}] for each in targets])
        last_write = max(last_write, *(hit["_seq_no"] for hit in page))
    return last_write
