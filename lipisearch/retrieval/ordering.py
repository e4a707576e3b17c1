"""Putting `top_k` keys in order: by falling score, and ties by falling id, as in trec_eval."""

import numpy as np

from lipisearch.indexer.store.segment import Segment, id_byte, id_table
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.retrieval.top_k import SCORE_SHIFT, address_in

NO_IDS = np.frombuffer(b"", np.int64)
"""An `id_table` for keys that are not of documents. Their ties go by falling address."""
_DIGITS = 256


def order_of(keys: Array, segments: list[Segment], k: int) -> Array:
    """The indices of each row's best `k` keys."""
    return _first(keys, id_table(segments), k)[0]


def best_keys(keys: Array, segments: list[Segment], k: int) -> Array:
    """The keys that `order_of` points to."""
    return _first(keys, id_table(segments), k)[1]


@kernel
def _first(keys: Array, ids: Array, k: int) -> tuple[Array, Array]:
    shape, room = (len(keys), min(k, keys.shape[1])), room_to_sort(keys.shape[1])
    order, best = np.empty(shape, np.int64), np.empty(shape, np.int64)
    for query in range(len(keys)):
        rank_keys(keys[query], ids, 0, k, room)
        for rank in range(shape[1]):
            order[query, rank], best[query, rank] = room[0, rank], keys[query, room[0, rank]]
    return order, best


@kernel
def room_to_sort(count: int) -> Array:
    """Sorting leaves the indices of so many keys in row 0 of this, the highest first."""
    return np.empty((3, max(count, _DIGITS)), np.int64)


@inner
def rank_keys(keys: Array, ids: Array, start: int, end: int, room: Array) -> None:
    """Sort the keys. Ties are put in order only if they reach into the ranks `start:end`."""
    sort_by_half(keys, SCORE_SHIFT, room)
    indices, first = room[0], 0
    while first < min(end, len(keys)) and keys[indices[first]]:
        score, last = keys[indices[first]] >> SCORE_SHIFT, first + 1
        while last < len(keys) and keys[indices[last]] >> SCORE_SHIFT == score:
            last += 1
        if last > max(first + 1, start):
            _sort_by_id(keys, indices[first:last], ids)
        first = last


@inner
def sort_by_half(keys: Array, shift: int, room: Array) -> None:
    """Sort the keys by their 32 bits from `shift` on, a byte at a time. Zeros come last."""
    indices, spare, places, size, varying = room[0], room[1], room[2], 0, 0
    for i in range(len(keys)):
        indices[size if keys[i] else len(keys) - 1 - i + size], size = i, size + (keys[i] != 0)
    for i in range(size):
        varying |= keys[indices[i]] ^ keys[indices[0]]
    for low in range(shift, shift + 32, 8):
        if not varying >> low & _DIGITS - 1:
            continue
        for digit in range(_DIGITS):
            places[digit] = 0
        for i in range(size):
            spare[i] = indices[i]
            places[~keys[spare[i]] >> low & _DIGITS - 1] += 1
        total = 0
        for digit in range(_DIGITS):
            places[digit], total = total, total + places[digit]
        for i in range(size):
            digit = ~keys[spare[i]] >> low & _DIGITS - 1
            indices[places[digit]] = spare[i]
            places[digit] += 1


@inner
def _sort_by_id(keys: Array, indices: Array, ids: Array) -> None:
    """Shell's sort, which is short and needs no room. The highest id comes first."""
    gap = len(indices)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for last in range(gap, len(indices)):
            index, i = indices[last], last
            while i >= gap and _has_lower_id(keys[indices[i - gap]], keys[index], ids):
                indices[i], i = indices[i - gap], i - gap
            indices[i] = index


@inline
def _has_lower_id(key: int, other: int, ids: Array) -> bool:
    (segment, doc), (other_segment, other_doc) = address_in(key), address_in(other)
    if segment == other_segment or not len(ids):  # a segment numbers its documents by id
        return key < other
    for index in range(max(ids[2 * segment + 1], ids[2 * other_segment + 1])):
        ours = id_byte(ids, segment, doc, index)
        theirs = id_byte(ids, other_segment, other_doc, index)
        if ours != theirs:
            return ours < theirs
    return False
