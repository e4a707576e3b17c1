"""A segment's terms and postings, packed into one stream of bits.

Terms are sorted, in blocks of `BLOCK_TERMS`. Each block starts at a 64-bit word of the stream:

| part | holds |
|---|---|
| widths | 6 bits each for the three fields of an entry |
| entries | per term: its gap from the previous term, `df - 1`, and `cf - df` |
| lists | per term: its documents in Elias-Fano form, then their frequencies in unary |

`df` counts a term's documents and `cf` its occurrences. Elias-Fano (Vigna 2013) keeps the low bits
of each document as they are. Then, for the `i`th document, it sets the bit at `i` plus the rest.
Frequencies are a bit per occurrence, set for a document's last. They are left out if all are 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.terms import term_range
from lipisearch.kernels import bits
from lipisearch.kernels.compiler import Array, bisect, inline, inner, kernel, prefetch
from lipisearch.kernels.ragged import Ragged

DOC_BITS = 16
MAX_DOCS = 1 << DOC_BITS
BLOCK_TERMS = 16
_AHEAD = 6
"""A look-up prefetches the block of the term that comes this many later."""
_KEYS_AT_ONCE = 8
"""Few frequencies are higher, so the loop that repeats a key seldom has its end mispredicted."""
_WIDTH_BITS = 6
_ENTRIES = 3 * _WIDTH_BITS

LIST = np.dtype([("term", np.int64), ("at", np.int64), ("cf", np.int32), ("df", np.int32)])
"""Where a term's packed postings start in the stream, in bits, and their counts."""
Packed = tuple[int, int, int]
"""A list's `at`, `df` and `cf`."""


class Postings(NamedTuple):
    block_terms: Array
    """Each block's first term."""
    block_starts: Array
    """Each block's first word of the `stream`, and the end of the last."""
    stream: Array
    lengths: Array
    """Per document: how many terms it has."""


class Unpacked(NamedTuple):
    """Room for one term's postings. The last two are zeroed scratch space for unions."""

    docs: Array
    frequencies: Array
    sums: Array
    seen: Array


@kernel
def room_for(docs: int, with_unions: bool) -> Unpacked:
    return Unpacked(
        np.empty(docs + bits.SLACK, np.uint32),
        np.empty(docs + bits.SLACK, np.int32),
        np.zeros(docs * with_unions, np.int32),
        np.zeros(docs * with_unions // 64 + 2, np.uint64),
    )


def invert(keys: Array, lengths: Array) -> Postings:
    """Build postings from sorted *keys*: a `term << DOC_BITS | document` for every occurrence."""
    count = _distinct(keys)
    blocks = -(-count // BLOCK_TERMS)
    fields, terms = np.zeros((blocks, BLOCK_TERMS, 3), np.int64), np.empty(blocks, np.int64)
    _count(keys, terms, fields.reshape(-1, 3))
    starts = _block_starts(fields, len(lengths))
    postings = Postings(terms, starts, np.zeros(starts[-1] + 1, np.uint64), lengths)
    _encode(keys, fields, postings)
    return postings


def joined(parts: Sequence[Postings]) -> Postings:
    """Join the postings of consecutive ranges of one segment's terms.

    Each part but the last must end with a full block. `whole_blocks` finds where to cut.
    """
    streams = [part.stream[:-1] for part in parts]
    sizes = np.concatenate([np.zeros(1, np.uint32), *(np.diff(x.block_starts) for x in parts)])
    return Postings(
        np.concatenate([part.block_terms for part in parts]),
        sizes.cumsum(dtype=np.uint32),
        np.concatenate([*streams, np.zeros(1, np.uint64)]),
        parts[0].lengths,
    )


@inner
def whole_blocks(keys: Array) -> int:
    """How many of the sorted keys, from the first on, have terms that fill whole blocks."""
    end = len(keys)
    for _ in range(_distinct(keys) % BLOCK_TERMS):
        end = bisect(keys, 0, end, keys[end - 1] >> DOC_BITS << DOC_BITS)
    return end


@inner
def _distinct(keys: Array) -> int:
    count, following = min(len(keys), 1), keys[1:]
    for i in range(len(following)):
        count += following[i] >> DOC_BITS != keys[i] >> DOC_BITS
    return count


@inner
def _count(keys: Array, block_terms: Array, fields: Array) -> None:
    """Fill each entry's fields. Those past the last term repeat it, and are never looked up."""
    first, last, df, entry = 0, 0, 0, 0
    for i, key in enumerate(keys):
        following = keys[i + 1] if i + 1 < len(keys) else ~key
        df += following != key
        if following >> DOC_BITS != key >> DOC_BITS:
            term = int(np.int64(key >> DOC_BITS))
            if entry % BLOCK_TERMS == 0:
                block_terms[entry // BLOCK_TERMS] = last = term
            fields[entry, 0], fields[entry, 1] = term - last, df - 1
            fields[entry, 2] = i + 1 - first - df
            first, last, df, entry = i + 1, term, 0, entry + 1


@inline
def layout_of(df: int, cf: int, docs: int) -> tuple[int, int, int]:
    """A list's low bits per document, and the lengths of its high bits and its frequencies."""
    low = bits.width_of(docs) - bits.width_of(df)
    low -= df << low > docs
    return low, df + (docs - 1 >> low), cf if cf > df else 0


@inline
def _size(df: int, cf: int, docs: int) -> int:
    low, highs, frequencies = layout_of(df, cf, docs)
    return low * df + highs + frequencies


@inline
def _widths(block: Array) -> tuple[int, int, int]:
    steps = dfs = repeats = 0
    for i in range(BLOCK_TERMS):
        steps, dfs, repeats = steps | block[i, 0], dfs | block[i, 1], repeats | block[i, 2]
    return bits.width_of(steps), bits.width_of(dfs), bits.width_of(repeats)


@kernel
def _block_starts(fields: Array, docs: int) -> Array:
    starts = np.zeros(len(fields) + 1, np.uint32)
    for b, block in enumerate(fields):
        size = _ENTRIES + BLOCK_TERMS * sum(_widths(block))
        for i in range(BLOCK_TERMS):
            size += _size(block[i, 1] + 1, block[i, 1] + 1 + block[i, 2], docs)
        starts[b + 1] = starts[b] + (size + 63) // 64
    return starts


@inner
def _encode(keys: Array, fields: Array, out: Postings) -> None:
    docs, first = len(out.lengths), 0
    for b, block in enumerate(fields):
        at, widths = 64 * int(np.int64(out.block_starts[b])), _widths(block)
        for width in widths:
            bits.write(out.stream, at, width)
            at += _WIDTH_BITS
        for i in range(BLOCK_TERMS):
            for field, width in enumerate(widths):
                bits.write(out.stream, at, block[i, field])
                at += width
        for i in range(BLOCK_TERMS):
            df, cf = block[i, 1] + 1, block[i, 1] + 1 + block[i, 2]
            _encode_list(keys[first : first + cf], df, docs, out.stream, at)
            first, at = first + cf, at + _size(df, cf, docs)


@inline
def _encode_list(keys: Array, df: int, docs: int, stream: Array, at: int) -> None:
    """Write one term's list. A repeated key sets the same bits again, which saves a branch."""
    low, highs, frequencies = layout_of(df, len(keys), docs)
    high_at, i = at + low * df, 0
    for j, key in enumerate(keys):
        doc = int(np.int64(key)) & MAX_DOCS - 1
        bits.write(stream, at + low * i, doc & (1 << low) - 1)
        bits.mark(stream, high_at + (doc >> low) + i, 1)
        is_last = j + 1 == len(keys) or keys[j + 1] != key
        if frequencies:
            bits.mark(stream, high_at + highs + j, is_last)
        i += is_last


@kernel
def blocks_of(postings: Postings, terms: Array) -> tuple[Array, Array]:
    """The range of blocks that may hold each of a query's terms, and a list of all such blocks."""
    firsts, blocks = postings.block_terms, np.zeros((len(terms), 2), np.int64)
    count, total = len(firsts), 0
    while count > 0:  # all searches take each step together, so their waits for memory overlap
        half = count >> 1
        for i, term in enumerate(terms):
            blocks[i, 1] += (count - half) * (firsts[blocks[i, 1] + half] <= term_range(term)[0])
        count = half
    for i, term in enumerate(terms):
        start, end, high = max(blocks[i, 1] - 1, 0), blocks[i, 1], term_range(term)[1]
        while end < len(firsts) and firsts[end] < high:
            end += 1
        blocks[i, 0], blocks[i, 1], total = start, end, total + end - start
    touched = np.empty(total, np.int64)
    for i in range(len(terms)):
        for block in range(blocks[i, 0], blocks[i, 1]):
            total -= 1
            touched[total] = block
    return blocks, touched


@kernel
def look_up(postings: Postings, terms: Array, blocks: Array) -> Ragged:
    """Each term's `LIST`s, given its `blocks`. Only a prefix has more than one."""
    room, stream = 0, postings.stream
    for i, term in enumerate(terms):
        low, high = term_range(term)
        room += min(high - low, BLOCK_TERMS * (blocks[i, 1] - blocks[i, 0]))
    lists, starts, size = np.empty(room, LIST), np.zeros(len(terms) + 1, np.int64), 0
    for i in range(len(terms)):
        low, high = term_range(terms[i])
        coming = postings.block_starts[blocks[min(i + _AHEAD, len(terms) - 1), 0]]
        prefetch(stream, coming)
        prefetch(stream, coming + 8)
        for block in range(blocks[i, 0], blocks[i, 1]):
            size = _read_block(postings, block, low, high, lists, size)
        starts[i + 1] = size
    return Ragged(lists[:size], starts)


@inline
def _read_block(
    postings: Postings, block: int, low: int, high: int, lists: Array, size: int
) -> int:
    """Append the block's `LIST`s of the terms from `low` up to `high`; return the new size."""
    docs, stream = len(postings.lengths), postings.stream
    entry, term = 64 * int(np.int64(postings.block_starts[block])), postings.block_terms[block]
    step_bits = bits.read(stream, entry, _WIDTH_BITS)
    df_bits = bits.read(stream, entry + _WIDTH_BITS, _WIDTH_BITS)
    repeat_bits = bits.read(stream, entry + 2 * _WIDTH_BITS, _WIDTH_BITS)
    entry, width = entry + _ENTRIES, step_bits + df_bits + repeat_bits
    at = entry + BLOCK_TERMS * width
    for position in range(BLOCK_TERMS):
        step = bits.read(stream, entry, step_bits)
        term += step
        if term >= high or (position and not step):
            break
        counts = bits.read(stream, entry + step_bits, df_bits + repeat_bits)
        df = (counts & (1 << df_bits) - 1) + 1
        cf = df + (counts >> df_bits)
        if term >= low:
            found = lists[size]
            found.term, found.at, found.cf, found.df = term, at, cf, df
            size += 1
        entry, at = entry + width, at + _size(df, cf, docs)
    return size


@inline
def packed(found: np.void) -> Packed:
    return found["at"], int(np.int64(found["df"])), int(np.int64(found["cf"]))


@inner
def read_list(postings: Postings, found: Packed, docs: Array, frequencies: Array) -> int:
    """Write one list's documents and their frequencies; return how many there are."""
    stream, (at, df, cf) = postings.stream, found
    low, highs, unary = layout_of(df, cf, len(postings.lengths))
    bits.ones(stream, at + low * df, highs, docs)
    for first in range(0, df, 4):
        lows, out = bits.read(stream, at + low * first, 63), docs[first:]
        for i in range(4):
            out[i] = np.int64(out[i]) - first - i << low | lows >> low * i & (1 << low) - 1
    if unary:
        bits.ones(stream, at + low * df + highs, unary, frequencies)
        last = -1
        for i in range(df):
            frequencies[i], last = frequencies[i] - last, frequencies[i]
    else:
        for i in range(df):
            frequencies[i] = 1
    return int(df)


@inner
def read_lists(postings: Postings, lists: Array, out: Unpacked) -> int:
    """Write the sorted union of the lists' documents and their summed frequencies; count them."""
    docs, frequencies, sums, seen = out
    if len(lists) < 2:
        return read_list(postings, packed(lists[0]), docs, frequencies) if len(lists) else 0
    for found in lists:
        for i in range(read_list(postings, packed(found), docs, frequencies)):
            sums[docs[i]] += frequencies[i]
            bits.mark(seen, docs[i], 1)
    size = bits.ones(seen, 0, len(sums), docs)
    for i in range(size):
        frequencies[i], sums[docs[i]] = sums[docs[i]], 0
    seen[:] = 0
    return size


@kernel
def keys_between(postings: Postings, low: int, high: int, new_docs: Array) -> Array:
    """The inverse of `invert`, for the terms from `low` up to `high`.

    Each document gets its number in `new_docs`, and is left out where that is -1.
    """
    firsts, count = postings.block_terms, 0
    start = max(bisect(firsts, 0, len(firsts), low + 1) - 1, 0)
    end = bisect(firsts, start, len(firsts), high)
    lists = np.empty(BLOCK_TERMS * (end - start), LIST)
    for block in range(start, end):
        count = _read_block(postings, block, low, high, lists, count)
    room, size = room_for(len(postings.lengths), False), 0
    keys = np.empty(lists[:count]["cf"].sum() + _KEYS_AT_ONCE, np.uint64)
    for found in lists[:count]:
        df = read_list(postings, packed(found), room.docs, room.frequencies)
        size += _write_keys(found.term, room.docs[:df], room.frequencies, new_docs, keys[size:])
    return keys[:size]


@inline
def _write_keys(term: int, docs: Array, frequencies: Array, new_docs: Array, out: Array) -> int:
    """Write a key for each occurrence, and return how many. It may overrun by `_KEYS_AT_ONCE`."""
    size = np.uint64(0)
    for i, old in enumerate(docs):
        doc = new_docs[old]
        key, count = term << DOC_BITS | doc, frequencies[i] * (doc >= 0)
        for j in range(_KEYS_AT_ONCE):
            out[size + np.uint64(j)] = key
        for j in range(_KEYS_AT_ONCE, count):
            out[size + np.uint64(j)] = key
        size += np.uint64(count)
    return int(np.int64(size))
