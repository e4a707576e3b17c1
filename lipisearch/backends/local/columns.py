"""A snapshot's fields as arrays over all its documents, for counting and sorting.

Documents are numbered through the segments, one after another. Each array is made on first use.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lipisearch.indexer.document import searchable
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.store.segment import Segment, encoded
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.retrieval.matches import ID, TITLE, Matching, Order, sort_key

_MOST_KEPT = 32
"""So many columns and orders are kept. Each takes some bytes for every document."""
_Kept = TypeVar("_Kept")


class Column(NamedTuple):
    """Document `d` has `values[starts[d]:starts[d + 1]]`, in rising order."""

    values: Array
    starts: Array

    def of(self, docs: Array) -> tuple[Array, Array]:
        """The values of these documents, and for each whether it is its document's first."""
        indices, is_first = _rows(self.starts, docs)
        return self.values[indices], is_first

    def counts(self, docs: Array, groups: Array) -> Array:
        """How many of these documents have a value of each group, where -1 is no group."""
        return _counts(self.starts, self.values, docs, groups)


class SnapshotColumns:
    def __init__(self, segments: list[Segment], fields: FieldCatalog) -> None:
        self._segments, self._fields = segments, fields
        self.starts = np.cumsum([0, *(segment.doc_count for segment in segments)])
        self._kept: dict[Hashable, Any] = {}
        self._lock = Lock()
        self._last: tuple[Matching, Array] | None = None

    def last_made(self, matching: Matching, make: Callable[[Matching], Array]) -> Array:
        """What `make` gives. Facets ask for one query's matches under several filters in a row."""
        if not (last := self._last) or last[0] is not matching:
            last = self._last = matching, make(matching)
        return last[1]

    def numbers(self, field: str) -> Column:
        pairs = (self._fields.numbers(field, segment) for segment in self._segments)
        return self._keep(("numbers", field), lambda: self._column(pairs))

    def values(self, field: str) -> Column:
        """Each document's values, as indices among the field's distinct ones."""
        pairs = (self._fields.column(field, segment) for segment in self._segments)
        return self._keep(("values", field), lambda: self._column(pairs))

    def ranks(self, order: Order | None) -> Array:
        """Each document's place in this order, from 0."""
        if order is None or order.field == ID:
            rising = order is not None and not order.descending
            return self.starts[-1] - 1 - self._by_falling_id if rising else self._by_falling_id
        return self._keep(order[:2], lambda: self._ranks(order))

    def find(self, ids: Sequence[str]) -> Array:
        """The number of the document with each id, or -1."""
        wanted, found = encoded(list(ids)), np.full(len(ids), -1)
        for start, segment in zip(self.starts, self._segments, strict=False):
            docs = segment.find(wanted)
            np.copyto(found, start + docs, where=docs >= 0)
        return found

    def addresses(self, docs: Array) -> tuple[Array, Array]:
        """Each document's segment, and its number there."""
        owners = self.starts.searchsorted(docs, "right") - 1
        return owners, docs - self.starts[owners]

    @cached_property
    def _by_falling_id(self) -> Array:
        ids = np.concatenate([encoded([]), *(segment.store.ids for segment in self._segments)])
        return _inverse(ids.argsort(kind="stable")[::-1])

    def _ranks(self, order: Order) -> Array:
        if order.field == TITLE:
            column = self._column([self._titles()])
        elif order.ranks is None:
            column = self.numbers(order.field)
        else:
            column = self._column(self._mapped(order.field, order.ranks))
        firsts, ends = column.starts[:-1], column.starts[1:]
        keys, has = np.full(len(firsts), np.inf), firsts < ends
        keys[has] = (
            -column.values[ends[has] - 1] if order.descending else column.values[firsts[has]]
        )
        return _inverse(np.lexsort((self._by_falling_id, keys)))

    def _titles(self) -> tuple[Array, Array]:
        """The documents that have a title, and its rank. This reads every record's head."""
        heads = (x.head(doc) for x in self._segments for doc in range(x.doc_count))
        keys = [sort_key(searchable(head)[0]) for head in heads]
        ranks = {key: rank for rank, key in enumerate(sorted({"", *keys}))}
        values = np.fromiter(map(ranks.__getitem__, keys), np.int64, len(keys))
        return values.nonzero()[0], values[values > 0]

    def _mapped(self, field: str, table: Array) -> Iterable[tuple[Array, Array]]:
        """Each segment's documents and values, with the values looked up in `table`."""
        for segment in self._segments:
            docs, values = self._fields.column(field, segment)
            yield docs[table[values] >= 0], table[values][table[values] >= 0]

    def _column(self, pairs: Iterable[tuple[Array, Array]]) -> Column:
        parts = [(start + docs, x) for start, (docs, x) in zip(self.starts, pairs, strict=False)]
        docs, values = map(np.concatenate, zip(*parts or [(self.starts[:0],) * 2], strict=True))
        if (docs[1:] == docs[:-1]).any():
            order = np.lexsort((values, docs))
            docs, values = docs[order], values[order]
        return Column(values, np.append(0, np.bincount(docs, minlength=self.starts[-1]).cumsum()))

    def _keep(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        if (kept := self._kept.get(key)) is None:
            kept = make()
            with self._lock:
                self._kept[key] = kept
                if len(self._kept) > _MOST_KEPT:
                    del self._kept[next(iter(self._kept))]
        return kept


def _inverse(order: Array) -> Array:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


@kernel
def _rows(starts: Array, docs: Array) -> tuple[Array, Array]:
    """The indices in the rows `docs` of a ragged array, and for each whether it starts its row."""
    size = 0
    for doc in docs:
        size += starts[doc + 1] - starts[doc]
    indices, is_first, size = np.empty(size, np.int64), np.empty(size, np.bool_), 0
    for doc in docs:
        for index in range(starts[doc], starts[doc + 1]):
            indices[size], is_first[size], size = index, index == starts[doc], size + 1
    return indices, is_first


@kernel
def _counts(starts: Array, values: Array, docs: Array, groups: Array) -> Array:
    counts, last_docs = np.zeros(len(groups), np.int32), np.full(len(groups), -1, np.int32)
    for doc in docs:
        for index in range(starts[doc], starts[doc + 1]):
            group = groups[values[index]]
            if group >= 0 and last_docs[group] != doc:
                counts[group], last_docs[group] = counts[group] + 1, doc
    return counts
