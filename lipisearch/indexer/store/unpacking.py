"""Unpacking postings for searches, with a cache for those of common terms.

A term's unpacked postings are a list of `frequency << DOC_BITS | document`. A very common term is
instead a *row*, with a byte for the frequency in every document, which is faster to score.
"""

import mmap
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.locating import locate, postings_at
from lipisearch.indexer.store.postings import DOC_BITS, read_lists, room_for
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel, prefetch
from lipisearch.kernels.hash_table import find_slot

FEWEST_KEPT, KEPT_SHARE = 64, 1 / 64
"""A term is cached if it is in at least this many documents, and in this fraction of them."""
ROW_SHARE = 1 / 14
"""A term in this fraction of the documents is cached as a row."""
_OCCURRENCES_PER_WORD = 3
"""The cache has a 32-bit word for this many occurrences, so it is about the segment's size."""
_AHEAD = 4
_LEAST_ROOM = 1 << 14
_MOST_KEPT = 1 << 14

ENTRY = np.dtype(
    [
        ("key", np.int64),  # 0 until it is filled
        ("at", np.int64),  # the address of its list or row; if it is packed, as in `LIST`
        ("cf", np.int32),
        ("df", np.int32),
        ("is_row", np.bool_),
        ("is_packed", np.bool_),  # never in `Lists`
    ],
    align=True,
)


class Lists(NamedTuple):
    """The postings of a batch's terms in one segment."""

    entries: Array
    """An `ENTRY` per term."""
    memory: tuple[Array, Array]
    """What the entries point into: the lists for this batch alone, and the cache."""


class _Cache(NamedTuple):
    words: Array
    slots: Array
    """A hash table of the cached entries."""
    used: Array
    """How many words and how many slots are in use."""

    @classmethod
    def of(cls, room: int) -> "_Cache":
        slots = np.zeros(2 * min(room // FEWEST_KEPT, _MOST_KEPT), ENTRY)
        # Unlike NumPy's large arrays, this takes memory in small pages, as it is written.
        words = np.frombuffer(mmap.mmap(-1, 4 * room, access=mmap.ACCESS_COPY), np.uint32)
        return cls(words, slots, np.zeros(2, np.int64))


class Unpacker:
    """Unpacks one segment's postings. A full cache is replaced by an empty one.

    `addresses` has the segment's one record, and `load` loads blocks of its file.
    """

    def __init__(self, addresses: Array, lengths: Array, load: Callable[[list[int]], None]) -> None:
        self._addresses, self._docs, self._load = addresses, len(lengths), load
        self._room = max(int(lengths.sum()) // _OCCURRENCES_PER_WORD, _LEAST_ROOM)
        self._cache, self._lock = _Cache.of(self._room), threading.Lock()

    def unpack(self, terms: Array, rows: bool) -> Lists:
        """Unless `rows` is true, no list becomes a row."""
        docs, room, entries = self._docs, self._room, np.empty(len(terms), ENTRY)
        kept = max(int(KEPT_SHARE * docs), FEWEST_KEPT)
        least = kept, max(int(ROW_SHARE * docs), kept) if rows else docs + 1
        with self._lock:
            while True:
                wanted = self._addresses, terms, rows, least
                uncached, unloaded, fits = _unpack(*wanted, *self._cache, entries)
                if len(unloaded):
                    self._load(unloaded.tolist())
                elif fits:
                    return Lists(entries, (uncached, self._cache.words))
                else:
                    self._cache, room = _Cache.of(room), 2 * room


@kernel
def _unpack(
    addresses: Array,
    terms: Array,
    rows: bool,
    least: tuple[int, int],
    words: Array,
    slots: Array,
    used: Array,
    entries: Array,
) -> tuple[Array, Array, bool]:
    """Fill the terms' `entries`, given the arrays of a `_Cache`.

    `least` has the lowest `df` that is cached, and the lowest that becomes a row. Returns the
    postings that are not cached, the blocks to load first, and whether the cache had room.
    """
    missing, asked, count = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64), 0
    for i in range(len(terms)):
        entries[i] = slots[find_slot(slots, 2 * terms[i] + 1 + rows)]
        missing[count], asked[count] = i, terms[i]
        count += entries[i].key == 0
    (lists, starts), unloaded = locate(addresses, 0, asked[:count])
    postings, size, has_unions = postings_at(addresses[0]), 0, False
    for j in range(len(starts) - 1):
        has_unions |= starts[j + 1] - starts[j] > 1
        df = 0
        for found in lists[starts[j] : starts[j + 1]]:
            df += found.df
        size += min(df, least[0])
    uncached, size = np.empty(size, np.uint32), 0
    room = room_for(len(postings.lengths), has_unions)
    docs, frequencies = room.docs, room.frequencies
    for j in range(len(starts) - 1):
        key, entry = 2 * asked[j] + 1 + rows, entries[missing[j]]
        slot = find_slot(slots, key)
        if slots[slot].key:
            entries[missing[j]] = slots[slot]
            continue
        if starts[j] + _AHEAD < len(lists):
            prefetch(postings.stream, lists[starts[j] + _AHEAD].at >> 6)
        df = read_lists(postings, lists[starts[j] : starts[j + 1]], room)
        entry.key, entry.df, highest = key, df, 0
        if df < least[0]:
            entry.at = np.int64(uncached.ctypes.data) + 4 * size
            entry.cf, size = write(docs[:df], frequencies, False, uncached[size:]), size + df
            continue
        for i in range(df):
            highest = max(highest, frequencies[i])
        entry.is_row, start = df >= least[1] and highest < 256, used[0]
        used[0] += -(-len(postings.lengths) // 4) if entry.is_row else df
        if used[0] > len(words):
            return uncached, unloaded, False
        entry.at = np.int64(words.ctypes.data) + 4 * start
        entry.cf = write(docs[:df], frequencies, entry.is_row, words[start : used[0]])
        if 2 * used[1] < len(slots):
            slots[slot] = entry
            used[1] += 1
    return uncached, unloaded, True


@inline
def write(docs: Array, frequencies: Array, as_row: bool, out: Array) -> int:
    """Write a list or a row, and return the sum of the frequencies, each capped to 16 bits."""
    total = 0
    for i in range(len(docs)):
        frequencies[i] = min(frequencies[i], 0xFFFF)
        total += frequencies[i]
    if as_row:
        row = out.view(np.uint8)  # the cache starts as zeros
        for i in range(len(docs)):
            row[docs[i]] = frequencies[i]
    else:
        for i in range(len(docs)):
            out[i] = frequencies[i] << DOC_BITS | docs[i]
    return total


@inner
def mark_documents(entries: Array, marks: Array) -> None:
    """Set `marks` for the documents of any of the `entries`, none of which may be packed."""
    for entry in entries:
        if entry.is_row:
            row = array_at(entry.at, len(marks), np.uint8)
            for doc in range(len(marks)):
                marks[doc] |= row[doc] > 0
        else:
            for posting in array_at(entry.at, entry.df, np.uint32):
                marks[np.uint16(posting)] = True
