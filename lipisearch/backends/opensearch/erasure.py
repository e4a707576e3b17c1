"""Removing deleted documents from the files of the cluster's nodes.

A delete only marks a document. Its text stays in a Lucene segment until that is merged, and in the
translog until the next flush. Even a merge keeps it while a replica might have to replay its write:
until every *retention lease* of the shard has moved past that write, which happens every 30
seconds, and until a commit that has the write is *safe*, which means on all copies of the shard.
"""

import time
from collections.abc import Callable

from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.merging import MERGE_SECONDS
from lipisearch.backends.opensearch.transport import Json
from lipisearch.errors import Unavailable
from lipisearch.formats.messages import log

PATIENCE = 70.0
"""The seconds to wait for a shard's leases to advance: a little over two of their periods."""
_POLL_SECONDS = 0.25
_REPLICA_LEASE = "peer_recovery/"
"""The id of a shard copy's lease is this prefix and then the id of its node."""


def erase(cluster: Cluster, last_write: int) -> None:
    """Erase the deleted and replaced documents whose `_seq_no` is at most `last_write`.

    They are gone from searches whatever happens here, so a failure is a warning.
    """
    try:
        _erase(cluster, last_write)
    except Unavailable as error:
        log.warning(
            "The deleted text may stay in the cluster's files until they are merged: %s", error
        )


def _erase(cluster: Cluster, last_write: int) -> None:
    # By default, a segment is left as it is unless a tenth of it is deleted.
    cluster.request("PUT", "/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
    shards = _shards(cluster)
    ends = {
        shard: min(last_write, max(copy["seq_no"]["max_seq_no"] for copy in copies))
        for shard, copies in shards.items()
    }
    away = {(shard, id) for shard, copies in shards.items() for id in _absent_holders(copies)}

    def is_released(shard: str, copy: Json) -> bool:
        leases = (x for x in copy["retention_leases"]["leases"] if (shard, x["id"]) not in away)
        return all(lease["retaining_seq_no"] > ends.get(shard, -1) for lease in leases)

    if not _holds(cluster, is_released):
        log.info("Waiting up to 30 s, until OpenSearch lets text that is this new be erased.")
    is_free = _wait_until(cluster, is_released)
    _commit(cluster)
    cluster.request("POST", "/_forcemerge?only_expunge_deletes=true", timeout=MERGE_SECONDS)
    cluster.refresh()  # searchers hold the old segments' files
    _commit(cluster)
    if away or not is_free:
        raise Unavailable(f"{cluster.url}: a replica is {'away' if away else 'behind'}")


def _absent_holders(copies: list[Json]) -> set[str]:
    """The leases of a shard's copies that are not running. Their files are out of reach."""
    ids = {lease["id"] for copy in copies for lease in copy["retention_leases"]["leases"]}
    running = {_REPLICA_LEASE + copy["routing"]["node"] for copy in copies}
    return {id for id in ids - running if id.startswith(_REPLICA_LEASE)}


def _commit(cluster: Cluster) -> None:
    """Flush, and wait until that commit is safe, which removes earlier ones and the translog."""

    def is_safe(_: str, copy: Json) -> bool:
        committed = int(copy["commit"]["user_data"]["max_seq_no"])
        return bool(copy["seq_no"]["global_checkpoint"] >= committed)

    cluster.request("POST", "/_flush")
    if not _wait_until(cluster, is_safe):
        raise Unavailable(f"{cluster.url}: a replica is behind")


def _wait_until(cluster: Cluster, test: Callable[[str, Json], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not _holds(cluster, test):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _holds(cluster: Cluster, test: Callable[[str, Json], bool]) -> bool:
    return all(test(shard, copy) for shard, row in _shards(cluster).items() for copy in row)


def _shards(cluster: Cluster) -> dict[str, list[Json]]:
    """By shard, the statistics of each copy that is running."""
    reply = cluster.request("GET", "/_stats/docs?level=shards")
    needed = {"seq_no", "commit", "retention_leases"}
    return {
        shard: running
        for index in reply["indices"].values()
        for shard, copies in index["shards"].items()
        if (running := [copy for copy in copies if copy.keys() >= needed])
    }
