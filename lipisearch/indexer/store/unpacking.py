"""Unpacking postings for searches, with a cache for those of common terms.

A term's unpacked postings are a list of `frequency << DOC_BITS | document`. A very common term is
instead a *row*, with a byte for the frequency in every document, which is faster to score.
"""

import mmap
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS, Postings, read_lists, room_for
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel, prefetch
from lipisearch.kernels.hash_table import find_slot
from lipisearch.kernels.ragged import Ragged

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
        ("start", np.int32),
        ("is_row", np.bool_),
        ("is_kept", np.uint8),
        ("is_packed", np.bool_),  # never in `Lists`
    ],
    align=True,
)


class Lists(NamedTuple):
    """The postings of a batch's terms in one segment."""

    entries: Array
    """An `ENTRY` per term."""
    postings: tuple[Array, Array]
    """The lists for this batch alone, and the cached ones. An entry's `is_kept` says which."""
    rows: Array
    """The cache as bytes, for the entries that are rows."""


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
    """Unpacks one segment's postings. A full cache is replaced by an empty one."""

    def __init__(self, postings: Postings) -> None:
        self._postings, self._lock = postings, threading.Lock()
        self._room = max(int(postings.lengths.sum()) // _OCCURRENCES_PER_WORD, _LEAST_ROOM)
        self._cache = _Cache.of(self._room)

    def unpack(self, terms: Array, rows: bool, look_up: Callable[[Array], Ragged]) -> Lists:
        """`look_up` finds the packed lists of terms. Unless `rows` is true, none becomes a row."""
        docs, room = len(self._postings.lengths), self._room
        kept = max(int(KEPT_SHARE * docs), FEWEST_KEPT)
        least = kept, max(int(ROW_SHARE * docs), kept) if rows else docs + 1
        keys = 2 * terms + (1 + rows)
        with self._lock:
            while True:
                cache = self._cache
                entries, missing = _kept(cache.slots, keys)
                uncached, fits = cache.words, True
                if len(missing):
                    found = look_up(terms[missing])
                    uncached, fits = _unpack(
                        self._postings, found, missing, keys, least, cache, entries
                    )
                if fits:
                    return Lists(entries, (uncached, cache.words), cache.words.view(np.uint8))
                self._cache, room = _Cache.of(room), 2 * room


@kernel
def _kept(slots: Array, keys: Array) -> tuple[Array, Array]:
    """Each key's cached entry, and the indexes of the keys that have none."""
    entries, missing, size = np.empty(len(keys), ENTRY), np.empty(len(keys), np.int64), 0
    for i, key in enumerate(keys):
        entries[i], missing[size] = slots[find_slot(slots, key)], i
        size += entries[i].key == 0
    return entries, missing[:size]


@kernel
def _unpack(
    postings: Postings,
    found: Ragged,
    missing: Array,
    keys: Array,
    least: tuple[int, int],
    cache: _Cache,
    entries: Array,
) -> tuple[Array, bool]:
    """Fill the `missing` entries from the lists `found` for them.

    `least` has the lowest `df` that is cached, and the lowest that becomes a row. Returns the
    postings that are not cached, and whether the others have fitted into the cache.
    """
    count, (words, slots, used), size = len(postings.lengths), cache, 0
    room = room_for(count)
    docs, frequencies = room.docs, room.frequencies
    for j in range(len(missing)):
        size += min(found.values[found.starts[j] : found.starts[j + 1]]["df"].sum(), least[0])
    uncached, size = np.empty(size, np.uint32), 0
    for j, i in enumerate(missing):
        slot, entry = find_slot(slots, keys[i]), entries[i]
        if slots[slot].key:
            entries[i] = slots[slot]
            continue
        if found.starts[j] + _AHEAD < len(found.values):
            prefetch(postings.stream, found.values[found.starts[j] + _AHEAD].at >> 6)
        packed = found.values[found.starts[j] : found.starts[j + 1]]
        entry.key, entry.df = keys[i], read_lists(postings, packed, room)
        df, entry.is_kept = int(np.int64(entry.df)), entry.df >= least[0]
        entry.is_row = df >= least[1] and frequencies[:df].max() < 256
        if not entry.is_kept:
            entry.start, entry.cf = size, write(docs[:df], frequencies, False, uncached[size:])
            entry.at = np.int64(uncached.ctypes.data) + 4 * size
            size += df
            continue
        start = used[0]
        used[0] += -(-count // 4) if entry.is_row else df
        if used[0] > len(words):
            return uncached, False
        entry.start = 4 * start if entry.is_row else start
        entry.at = np.int64(words.ctypes.data) + 4 * start
        entry.cf = write(docs[:df], frequencies, entry.is_row, words[start : used[0]])
        if 2 * used[1] < len(slots):
            slots[slot] = entry
            used[1] += 1
    return uncached, True


@inline
def write(docs: Array, frequencies: Array, as_row: bool, out: Array) -> int:
    """Write a list or a row, and return the sum of the frequencies, each capped to 16 bits."""
    total = 0
    for i in range(len(docs)):
        frequencies[i] = min(frequencies[i], 0xFFFF)
        total += frequencies[i]
    if as_row:
        out[:] = 0
        row = out.view(np.uint8)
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
