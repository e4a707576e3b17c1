"""Finding a term's frequency in a few documents, without unpacking its list."""

import numpy as np

from lipisearch.indexer.store.postings import (
    DOC_BITS,
    MAX_DOCS,
    Packed,
    Postings,
    frequencies_size,
    layout_of,
    lists_repeats,
)
from lipisearch.kernels import bits
from lipisearch.kernels.bits import count_ones
from lipisearch.kernels.compiler import Array, inline, inner, prefetch

_ZEROS, _ONES = ~np.uint64(0), np.uint64(0)  # what a word is XORed with, to count these as ones
_LINE_BITS, _PREFETCHED_BITS = 512, 8192  # of the processor's cache; then it sees the pattern
_AT_ONCE = 3
"""So many numbers with the same high bits are compared without a branch. Few lists have more."""


@inner
def probe(postings: Postings, found: Packed, docs: Array, spare: Array, out: Array) -> None:
    """Write the frequency in each of the rising `docs` to `out`. `spare` has two rows as long.

    The numbers with the high bits `h` are the run of ones that follows the `h`th zero.
    """
    stream, (at, df, cf) = postings.stream, found
    (low, highs), places, having = layout_of(df, len(postings.lengths)), spare[0], spare[1]
    for i in range(len(docs)):
        places[i], out[i] = docs[i] >> low, 0
    _skip(stream, at + low * df, _ZEROS, places, len(docs))
    size, end = 0, at + low * df + highs
    for i in range(len(docs)):
        position, times = _find(stream, at, df, low, places[i], docs[i])
        having[size], size = position << DOC_BITS | i, size + times
    is_listed, low = lists_repeats(df, cf), layout_of(min(cf - df, df), df)[0]
    if cf == df:
        for i in range(size):
            out[having[i] & MAX_DOCS - 1] = 1
    elif is_listed:
        for i in range(size):
            places[i] = having[i] >> DOC_BITS >> low
        _skip(stream, end + low * (cf - df), _ZEROS, places, size)
        for i in range(size):
            repeats = _find(stream, end, cf - df, low, places[i], having[i] >> DOC_BITS)[1]
            out[having[i] & MAX_DOCS - 1] = 1 + repeats
    else:
        for i in range(size):
            places[i] = having[i] >> DOC_BITS
        _skip(stream, end, _ONES, places, size)
        for i in range(size):
            repeats = _run(stream, end + places[i], _ONES, min(cf, 0xFFFE))
            out[having[i] & MAX_DOCS - 1] = 1 + repeats


@inline
def _find(stream: Array, at: int, count: int, low: int, run: int, number: int) -> tuple[int, int]:
    """In an Elias-Fano list: a number's position, if it is there once, and how often it is there.

    `run` is where the numbers with its high bits start among the list's high bits.
    """
    first, mask, offset, times = run - (number >> low), (1 << low) - 1, 0, 0
    length = _run(stream, at + low * count + run, _ZEROS, count - first)
    lows = bits.read(stream, at + low * first, 63)
    for j in range(_AT_ONCE):
        is_same = (j < length) & (lows >> low * j & mask == number & mask)
        offset, times = offset + j * is_same, times + is_same
    for j in range(_AT_ONCE, length):
        is_same = bits.read(stream, at + low * (first + j), low) == number & mask
        offset, times = offset + j * is_same, times + is_same
    return first + offset, times


@inline
def prefetch_for_probe(postings: Postings, found: Packed, docs: Array) -> None:
    """Start to load what `probe` will read. The low bits are guessed to be spread evenly."""
    at, df, cf = found
    low, highs = layout_of(df, len(postings.lengths))
    for offset in range(0, min(highs + frequencies_size(df, cf), _PREFETCHED_BITS), _LINE_BITS):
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
