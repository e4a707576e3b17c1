"""The distinct values of the metadata's fields, kept from one search to the next.

A hash spreads a field's values over 256 partitions, and each document lists the partitions that it
has a value in. A partition's *digest* is the sum of those documents' sequence numbers and
checksums, which changes when one of them is added, changed or deleted. So after a change to the
index, only the partitions with a new digest are read again.
"""

from threading import Lock
from typing import NamedTuple

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import Scan, buckets, buckets_of_each
from lipisearch.backends.opensearch.clauses import Clause, any_of
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.keywords import PARTITION_DIGITS, PARTITIONS, values_prefix

_MOST_READ_SINGLY = PARTITIONS // 4
_CHANCE, _SLACK = 1.25, 200
"""By chance, partitions may hold this many times their share of the values, and this many more."""


class _Partition(NamedTuple):
    digest: tuple[float, ...]
    documents: dict[str, int]
    """For each of its values, the number of documents that have it."""


class ValueLists:
    """The lists of one index that this client has asked for."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._lock = cluster, Lock()
        self._known: dict[str, dict[str, _Partition]] = {}

    def texts(self, searched: Clause, field: str, split: bool, limit: int) -> dict[str, int] | None:
        """The field's values with their numbers of documents, or None if it has over `limit`."""
        prefix, sums = values_prefix(field, split), ("_seq_no", layout.CHECKSUM)
        scan = Scan(searched.query, layout.PARTITIONS, prefix, PARTITIONS, sums=sums)
        digests = {x.key: (x.documents, *x.sums) for x in buckets(self._cluster, scan)}
        with self._lock:  # threads that see the same change read it once
            if (known := self._updated(searched, prefix, digests, limit)) is None:
                return None
            self._known[prefix] = known
        if sum(len(x.documents) for x in known.values()) > limit:
            return None
        return {text: count for x in known.values() for text, count in x.documents.items()}

    def _updated(
        self, searched: Clause, prefix: str, digests: dict[str, tuple[float, ...]], limit: int
    ) -> dict[str, _Partition] | None:
        """Gives up as soon as the first partitions show that the whole would be far too long."""
        before = self._known.get(prefix, {})
        known = {name: x for name, x in before.items() if x.digest == digests.get(name)}
        changed = [name for name in digests if name not in known]
        if len(changed) > _MOST_READ_SINGLY or (changed and not before):
            known, changed = {}, list(digests)
            scans = [Scan(searched.query, layout.VALUES, prefix, 4 * len(digests))]
        else:
            scans = [
                Scan(query, layout.VALUES, prefix + name, expected)
                for name in changed
                for query in [(searched & any_of(layout.PARTITIONS, [prefix + name])).query]
                for expected in [1 + (len(before[name].documents) if name in before else 0)]
            ]
        known |= {name: _Partition(digests[name], {}) for name in changed}
        share = _CHANCE * limit / PARTITIONS
        for read, (i, bucket) in enumerate(buckets_of_each(self._cluster, scans)):
            key = scans[i].prefix.removeprefix(prefix) + bucket.key
            name, text = key[:PARTITION_DIGITS], key[PARTITION_DIGITS:]
            covered = int(name, 16) + 1 if scans[i].prefix == prefix else len(changed)
            if read > share * covered + _SLACK:
                return None
            # A partition that has come since the digests were taken is read again next time.
            known.setdefault(name, _Partition((), {})).documents[text] = bucket.documents
        return known
