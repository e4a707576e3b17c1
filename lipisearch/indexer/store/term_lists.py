"""The postings of a batch's terms in all segments at once. They stay packed until they are needed.

One kernel call serves every segment. Only the terms that go through the segments' caches take a
call for each.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from lipisearch.indexer.analysis.terms import KIND_SHIFT, PREFIX
from lipisearch.indexer.store import unpacking
from lipisearch.indexer.store.inverted import InvertedIndex
from lipisearch.indexer.store.locating import ADDRESSES, locate, postings_at
from lipisearch.indexer.store.postings import MAX_DOCS, packed, read_list
from lipisearch.indexer.store.unpacking import ENTRY, write
from lipisearch.kernels.bits import SLACK
from lipisearch.kernels.compiler import Array, kernel, prefetch

_AHEAD = 4
_NO_INDEX = bytes(ADDRESSES.itemsize)


class TermLists:
    """`entries` has an `ENTRY` by (segment, term), and `addresses` the `ADDRESSES` by segment.

    `df` and `cf` are summed over the segments. Unless `rows` is true, no list becomes a row. A
    segment that lacks an index, as of passages, counts as having no documents.
    """

    def __init__(
        self, indexes: Sequence[InvertedIndex | None], terms: Array, rows: bool, unpacked: bool
    ) -> None:
        self._indexes, self._terms, self._rows = indexes, terms, rows
        self.is_unpacked = unpacked
        self._alive: list[object] = []  # the arrays that entries point into
        records = [_NO_INDEX if x is None else x.addresses for x in indexes]
        self.addresses = np.frombuffer(b"".join(records), ADDRESSES)
        self.entries = np.zeros((len(indexes), len(terms)), ENTRY)
        if unpacked:
            self._from_caches(np.arange(len(terms)))
        else:
            self._locate()
        self.df, self.cf = _summed(self.entries)

    def unpack(self, wanted: Array, share: float = unpacking.KEPT_SHARE) -> None:
        """Unpack the flagged terms. Those in this `share` of the documents are cached."""
        if self.is_unpacked:
            return
        least = unpacking.FEWEST_KEPT, share
        rare, common, size = _still_packed(self.addresses, self.entries, self.df, wanted, *least)
        # NumPy asks for huge pages, which makes a large array much cheaper than in a kernel.
        self._alive.append(lists := np.empty(size, np.uint32))
        _unpack_rare(self.addresses, self.entries, rare, lists)
        self._from_caches(common)

    def _locate(self) -> None:
        """A prefix is unpacked at once, since only that tells how many documents it has."""
        first, found = _locate(self.addresses, 0, self._terms, self.entries)
        while first < len(self._indexes):
            cast(InvertedIndex, self._indexes[first]).file.load(found.tolist())
            first, found = _locate(self.addresses, first, self._terms, self.entries)
        self._from_caches(found)

    def _from_caches(self, indices: Array) -> None:
        if len(indices):
            terms = self._terms[indices]
            for number, index in enumerate(self._indexes):
                if index is not None:
                    self._alive.append(lists := index.lists(terms, self._rows))
                    _put(lists.entries, number, indices, self.entries)


@kernel
def _locate(addresses: Array, first: int, terms: Array, entries: Array) -> tuple[int, Array]:
    """Fill the entries of the segments from the `first` on, but not those of prefixes.

    It stops at a segment whose file has blocks to load, and returns that segment and the blocks.
    At the end it returns the number of segments, and the indices of the prefixes.
    """
    plain, indices, size = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64), 0
    for i in range(len(terms)):
        is_plain = terms[i] >> KIND_SHIFT != PREFIX
        plain[size], indices[size if is_plain else len(terms) - 1 - i + size] = terms[i], i
        size += is_plain
    for number in range(first, len(addresses)):
        if addresses[number].blocks:
            (lists, starts), unloaded = locate(addresses, number, plain[:size])
            if len(unloaded):
                return number, unloaded
            for i in range(size):
                if starts[i] < starts[i + 1]:
                    entry, found = entries[number, indices[i]], lists[starts[i]]
                    entry.at, entry.df, entry.cf = packed(found)
                    entry.is_packed = True
    return len(addresses), indices[size:]


@kernel
def _put(found: Array, number: int, indices: Array, entries: Array) -> None:
    for i in range(len(indices)):
        entries[number, indices[i]] = found[i]


@kernel
def _summed(entries: Array) -> tuple[Array, Array]:
    df, cf = np.zeros(entries.shape[1], np.int64), np.zeros(entries.shape[1], np.int64)
    for number in range(len(entries)):
        for term in range(len(df)):
            df[term] += entries[number, term].df
            cf[term] += entries[number, term].cf
    return df, cf


@kernel
def _still_packed(
    addresses: Array, entries: Array, df: Array, wanted: Array, fewest: int, share: float
) -> tuple[Array, Array, int]:
    """The indices of the wanted terms that are packed: those too rare to be cached, and the others.

    The number of the rare ones' postings comes last.
    """
    least = rare_count = common_count = size = 0
    for own in addresses:
        least += max(int(share * own.docs), fewest)
    rare, common = np.empty(len(df), np.int64), np.empty(len(df), np.int64)
    for term in range(len(df)):
        is_packed = False
        for number in range(len(entries) * wanted[term]):
            is_packed |= entries[number, term].is_packed
        if is_packed and df[term] < least:
            rare[rare_count], rare_count, size = term, rare_count + 1, size + df[term]
        elif is_packed:
            common[common_count], common_count = term, common_count + 1
    return rare[:rare_count], common[:common_count], size


@kernel
def _unpack_rare(addresses: Array, entries: Array, terms: Array, out: Array) -> None:
    docs, frequencies = np.empty(MAX_DOCS + SLACK, np.uint32), np.empty(MAX_DOCS + SLACK, np.int32)
    size = 0
    for number in range(len(entries)):
        postings = postings_at(addresses[number])
        for i in range(len(terms)):
            entry, coming = entries[number, terms[i]], terms[min(i + _AHEAD, len(terms) - 1)]
            prefetch(postings.stream, entries[number, coming].at >> 6)
            prefetch(postings.stream, (entries[number, coming].at >> 6) + 8)
            if entry.is_packed:
                count = read_list(postings, packed(entry), docs, frequencies)
                write(docs[:count], frequencies, False, out[size:])
                entry.at, entry.is_packed = np.int64(out.ctypes.data) + 4 * size, False
                size += count
