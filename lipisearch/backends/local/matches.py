"""Counting and sorting a query's matches in a folder."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from lipisearch.backends.local.columns import SnapshotColumns
from lipisearch.backends.local.pending_phrases import PendingPhrases
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.store.segment import encoded_ids
from lipisearch.indexer.store.unpacking import Lists, mark_documents
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import starts_of
from lipisearch.retrieval.candidates import no_candidates
from lipisearch.retrieval.matches import Groups, Matching, Order, Ranges

_COLUMNS = WeakKeyDictionary[Snapshot, SnapshotColumns]()


class LocalMatches:
    """The `Matches` among the documents that each segment's `allowed` flags."""

    is_exact = True

    def __init__(
        self,
        snapshot: Snapshot,
        allowed: list[Array],
        pending: PendingPhrases | None,
        matching: Matching,
    ) -> None:
        self._columns = _COLUMNS.get(snapshot) or _COLUMNS.setdefault(
            snapshot, SnapshotColumns(snapshot.segments, snapshot.fields)
        )
        self._segments = snapshot.segments
        self._flags = _joined(allowed)
        if matching.clauses:
            self._flags &= self._columns.last_made(matching, self._having)
        if pending:
            unchecked = no_candidates(1, int(self._flags.sum()))
            unchecked["segment"], unchecked["doc"] = self._columns.addresses(*self._flags.nonzero())
            pending.check(unchecked)
            self._flags &= _joined(allowed)
        self._docs = np.flatnonzero(self._flags)
        self.total = len(self._docs)

    def _having(self, matching: Matching) -> Array:
        terms, starts = np.concatenate(matching.clauses), starts_of(matching.clauses)
        flags = _joined([_having_all(x.lists(terms), starts, x.doc_count) for x in self._segments])
        docs = self._columns.find(matching.ids)
        flags[docs[docs >= 0]] = True
        return flags

    def among(self, ids: Sequence[str]) -> list[bool]:
        return [doc >= 0 and bool(self._flags[doc]) for doc in self._columns.find(ids).tolist()]

    def extents(self, fields: Sequence[str]) -> list[tuple[float, float] | None]:
        columns = (self._columns.numbers(field).of(self._docs)[0] for field in fields)
        return [(float(x.min()), float(x.max())) if len(x) else None for x in columns]

    def counts(self, requests: Sequence[Groups | Ranges]) -> list[Array]:
        return [self._groups(x) if isinstance(x, Groups) else self._ranges(x) for x in requests]

    def _groups(self, request: Groups) -> Array:
        return self._columns.values(request.field).counts(self._docs, request.groups)

    def _ranges(self, request: Ranges) -> Array:
        numbers, is_new = self._columns.numbers(request.field).of(self._docs)
        ranges = request.edges.searchsorted(numbers, "right")
        is_new[1:] |= ranges[1:] != ranges[:-1]
        return np.bincount(ranges[is_new], minlength=len(request.edges) + 1)[1:-1]

    def first(self, k: int, order: Order | None) -> list[str]:
        docs = self._docs
        ranks = self._columns.ranks(order)[docs]
        if k < len(docs):
            kept = ranks.argpartition(k)[:k]
            docs, ranks = docs[kept], ranks[kept]
        ids = encoded_ids(self._segments, *self._columns.addresses(docs[ranks.argsort()]))
        return list(map(bytes.decode, ids.tolist()))


def _joined(flags: list[Array]) -> Array:
    return np.concatenate(flags) if flags else np.zeros(0, bool)


@kernel
def _having_all(lists: Lists, starts: Array, count: int) -> Array:
    """Flag the documents with a term of every clause. Each clause's `lists` are a ragged row."""
    flags, marks = np.ones(count, np.bool_), np.empty(count, np.bool_)
    for clause in range(len(starts) - 1):
        marks[:] = False
        mark_documents(lists.entries[starts[clause] : starts[clause + 1]], marks)
        for doc in range(count):
            flags[doc] &= marks[doc]
    return flags
