"""Finding a term's frequency in a few documents, without unpacking its list."""

import numpy as np

from lipisearch.indexer.store.postings import Packed, Postings, layout_of
from lipisearch.kernels import bits
from lipisearch.kernels.bits import count_ones
from lipisearch.kernels.compiler import Array, inline, inner, prefetch

_ZEROS, _ONES = ~np.uint64(0), np.uint64(0)  # what a word is XORed with, to count these as ones
_LINE_BITS, _PREFETCHED_BITS = 512, 8192  # of the processor's cache; then it sees the pattern
_AT_ONCE = 3
"""So many documents with the same high bits are compared without a branch. Few lists have more."""


@inner
def probe(postings: Postings, found: Packed, docs: Array, spare: Array, out: Array) -> None:
    """Write the frequency in each of the rising `docs` to `out`. `spare` has two rows as long.

    The documents with the high bits `h` are the run of ones that follows the `h`th zero.
    """
    stream, (at, df, cf) = postings.stream, found
    low, highs, unary = layout_of(df, cf, len(postings.lengths))
    high_at, mask, places, having = at + low * df, (1 << low) - 1, spare[0], spare[1]
    for i in range(len(docs)):
        places[i], out[i] = docs[i] >> low, 0
    _skip(stream, high_at, _ZEROS, places, len(docs))
    size = 0
    for i in range(len(docs)):
        first, wanted, place = places[i] - (docs[i] >> low), docs[i] & mask, 0
        count = _run(stream, high_at + places[i], _ZEROS, df - first)
        lows = bits.read(stream, at + low * first, 63)
        for j in range(_AT_ONCE):
            place |= (j + 1) * ((j < count) & (lows >> low * j & mask == wanted))
        for j in range(_AT_ONCE, count):
            place |= (j + 1) * (bits.read(stream, at + low * (first + j), low) == wanted)
        places[size], having[size] = first + place - 1, i
        size += place > 0
    if unary:
        _skip(stream, high_at + highs, _ONES, places, size)
    for i in range(size):
        out[having[i]] = 1 + _run(stream, high_at + highs + places[i], _ONES, min(unary, 0xFFFE))


@inline
def prefetch_for_probe(postings: Postings, found: Packed, docs: Array) -> None:
    """Start to load what `probe` will read. The low bits are guessed to be spread evenly."""
    at, df, cf = found
    low, highs, unary = layout_of(df, cf, len(postings.lengths))
    for offset in range(0, min(highs + unary, _PREFETCHED_BITS), _LINE_BITS):
        prefetch(postings.stream, at + low * df + offset >> 6)
    bits_per_doc = low * df / len(postings.lengths)
    for doc in docs:
        prefetch(postings.stream, at + int(doc * bits_per_doc) >> 6)


@inline
def _skip(stream: Array, at: int, kind: np.uint64, counts: Array, size: int) -> None:
    """Replace each of the rising `counts` by how far past `at` so many bits of this kind end."""
    index, before = at - 1 >> 6, 0
    start = np.uint64(1) << np.uint64(at - 1 & 63)  # this bit stands for a count of 0
    word = (stream[index] ^ kind) & ~(start - np.uint64(1)) | start
    for i in range(size):
        while before + count_ones(word) <= counts[i]:
            before, index = before + count_ones(word), index + 1
            word = stream[np.uint64(index)] ^ kind
        counts[i] = 64 * index + _select(word, counts[i] - before) + 1 - at


@inline
def _select(word: np.uint64, rank: int) -> int:
    """The position of the set bit that has `rank` set bits below it."""
    position = 0
    for step in range(6):
        width = 32 >> step
        below = count_ones(word >> np.uint64(position) & np.uint64((1 << width) - 1))
        is_above = int(-np.int64(below <= rank))
        position, rank = position + (width & is_above), rank - (below & is_above)
    return position


@inline
def _run(stream: Array, at: int, kind: np.uint64, most: int) -> int:
    """How many bits there are from `at` up to the next of this kind, or `most`."""
    length = 0
    while length < most:
        word = np.uint64(bits.read(stream, at + length, 63)) ^ kind >> np.uint64(1)
        if word:
            return min(length + bits.lowest(word), most)
        length += 63
    return most
