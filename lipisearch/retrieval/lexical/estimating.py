"""Estimating BM25 scores from some of a query's terms, to choose the documents that get scored.

A term adds a 16-bit integer to each of its documents, and only the sum is divided by what the
document's length costs.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS
from lipisearch.kernels import bits
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner
from lipisearch.retrieval.top_k import DOCS_AT_ONCE, Room, docs_reaching, reached_score

_PRESENCE, _MOST_FREQUENT = 7, 3
"""A term adds its gain so many times for being there, and once for each of so many occurrences."""
_REACHED = 1 << 15
"""Sums start so far below this bit that they set it on reaching a floor. No query adds more."""
_REACHED_BITS = np.uint64(0x8000_8000_8000_8000)
MOST_GAIN = (_REACHED - 1) // (_PRESENCE + _MOST_FREQUENT)
"""What the gains of a query's terms add up to."""
_DOCS_PER_POSTING = 24
"""With more, the postings lead to the sums faster than a pass over all documents does."""


class Estimates(NamedTuple):
    is_used: Array  # for each query; empty if none is estimated
    is_read: Array  # for each term; all of a query's are if it is not estimated
    gains: Array  # for each term; 0 if it is not read


NO_ESTIMATES = Estimates(np.zeros(0, bool), np.zeros(0, bool), np.zeros(0, np.uint16))


@inner
def estimate_segment(
    shared: Array,
    entries: Array,
    gains: Array,
    lengths: Array,
    allowed: Array,
    k: int,
    floor: np.float32,
    room: Room,
) -> int:
    """Like `maxscore.score_segment`, given BM25's `shared` constants and one query's terms."""
    (scores, kept, spare, flags, sums), postings, size = room, 0, 0
    norms = np.float32(1 + shared[1]), np.float32(shared[2])
    start = _REACHED - min(max(int(floor * norms[0]), 1), _REACHED)
    for term in range(len(gains)):
        postings += (len(scores) if entries[term].is_row else entries[term].df) * (gains[term] > 0)
    if postings * _DOCS_PER_POSTING < len(scores):
        count = _add_few(entries, gains, start, sums, kept)
    else:
        start = start if floor else 0
        for doc in range(len(sums)):
            sums[doc] = start
        _add(entries, gains, sums[: len(scores)])
        if not floor:
            for doc in range(len(scores)):
                scores[doc] = _estimate(sums[doc], lengths[doc], norms)
            floor = reached_score(scores, allowed, k, spare)
            return docs_reaching(scores, allowed, np.float64(floor), flags, kept)
        count = _reached(sums, kept)
    for doc in kept[:count]:
        scores[doc] = _estimate((sums[doc] | _REACHED) - start, lengths[doc], norms)
        kept[size], size = doc, size + allowed[doc]
    return size


@inline
def _estimate(total: int, length: np.float32, norms: tuple[np.float32, np.float32]) -> np.float32:
    """`norms` has BM25's divisor for one occurrence in an empty text, and its growth by length."""
    return np.float32(total) / (norms[0] + norms[1] * length)


@inner
def _add(entries: Array, gains: Array, sums: Array) -> None:
    for term in range(len(gains)):
        entry, gain = entries[term], gains[term]
        if gain and entry.is_row:
            row = array_at(entry.at, len(sums), np.uint8)
            for doc in range(len(sums)):  # narrow types put more documents in a vector
                presence = np.uint8(min(row[doc], np.uint8(1)) * _PRESENCE)
                sums[doc] += gain * np.uint8(presence + min(row[doc], np.uint8(_MOST_FREQUENT)))
        elif gain:
            for posting in array_at(entry.at, entry.df, np.uint32):
                times = _PRESENCE + min(posting >> DOC_BITS, _MOST_FREQUENT)
                sums[np.uint16(posting)] += gain * times


@inner
def _add_few(entries: Array, gains: Array, start: int, sums: Array, out: Array) -> int:
    """Add up only the documents with a term. Write those that reach the floor, and count them."""
    count = size = 0
    for term in range(len(gains)):
        for posting in array_at(entries[term].at, entries[term].df * (gains[term] > 0), np.uint32):
            out[count], count = np.uint16(posting), count + 1
            sums[np.uint16(posting)] = start
    _add(entries, gains, sums)
    for doc in out[:count]:  # a document may be here twice, so its bit is cleared
        out[size], size = doc, size + (sums[doc] >= _REACHED)
        sums[doc] &= _REACHED - 1
    return size


@inner
def _reached(sums: Array, out: Array) -> int:
    """Write the documents whose sums have reached the floor, and count them. A word has four."""
    words, size = array_at(sums.ctypes.data, len(sums) // 4, np.uint64), 0
    for first in range(0, len(sums), DOCS_AT_ONCE):
        mask = np.uint64(0)
        for i in range(DOCS_AT_ONCE // 4):
            mask |= (words[np.uint64(first // 4 + i)] & _REACHED_BITS) >> np.uint64(15 - i)
        while mask:
            bit = bits.lowest(mask)
            out[size], size = first + 4 * (bit & 15) + (bit >> 4), size + 1
            mask &= mask - np.uint64(1)
    return size
