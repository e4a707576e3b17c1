"""Merging each shard's Lucene segments after a large load.

A search looks each of its terms up in each segment, and a query has about 70 terms. A load leaves
about ten segments in a shard, which makes a search three times as slow as with one.
"""

from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.errors import Unavailable
from lipisearch.formats.messages import log

MERGE_SECONDS = 900.0
FEWEST_WRITTEN, LEAST_FRACTION = 1000, 0.25
"""A load is large if it wrote so many documents, and so much of the index. A merge rewrites the
whole index, so its cost stays in proportion to that of the loads."""
_SEGMENT_BYTES = 5 << 30
"""Lucene makes no larger segment by itself, and is slow to drop deleted documents from one."""


def merge_after_load(cluster: Cluster, written: int) -> None:
    """Searches are right without the merge, so a failure is a warning."""
    if written < FEWEST_WRITTEN:
        return
    try:
        reply = cluster.request("GET", "/_stats/docs,store?level=shards")
        shards = (x for index in reply["indices"].values() for x in index["shards"].values())
        sizes = [copy["store"]["size_in_bytes"] for copies in shards for copy in copies]
        if sizes and written >= LEAST_FRACTION * reply["_all"]["primaries"]["docs"]["count"]:
            path = f"/_forcemerge?max_num_segments={1 + max(sizes) // _SEGMENT_BYTES}"
            cluster.request("POST", path, timeout=MERGE_SECONDS)
            cluster.refresh()
    except Unavailable as error:
        log.warning("The index was not merged, so its searches will be slower: %s", error)
