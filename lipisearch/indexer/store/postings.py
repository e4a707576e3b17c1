"""A segment's terms and postings, packed into one stream of bits.

Terms are sorted, in blocks of `BLOCK_TERMS`. Each block starts at a 64-bit word of the stream:

| part | holds |
|---|---|
| header | the order of the gaps' code in 6 bits, and the length of the entries in 12 |
| entries | per term: its gap from the previous term, `df - 1`, and `cf - df` |
| lists | per term: its documents in Elias-Fano form, then their frequencies |

`df` counts a term's documents and `cf` its occurrences. An entry's numbers are in exponential
Golomb codes, of order 0 for the counts and for the first term's gap, which is 0. The three unary
parts come first, so that one read gives the entry's length.

Elias-Fano (Vigna 2013) keeps the low bits of each of a list's rising numbers as they are. Then, for
the `i`th number, it sets the bit at `i` plus the rest.

An occurrence after a document's first is a *repeat*. If repeats are few, the frequencies are an
Elias-Fano list with the position of each repeat's document among the term's. Otherwise they are
a bit per occurrence, set for a document's last.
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
_ORDER_BITS, _LENGTH_BITS = 6, 12
_HEADER_BITS = _ORDER_BITS + _LENGTH_BITS
_DOCS_PER_REPEAT = 3
"""Repeats are listed if a term has at least so many documents for each."""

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
    fields, terms = np.empty((count, 3), np.int64), np.empty(-(-count // BLOCK_TERMS), np.int64)
    _count(keys, terms, fields)
    starts, headers = _block_starts(fields, len(lengths))
    postings = Postings(terms, starts, np.zeros(starts[-1] + 1, np.uint64), lengths)
    _encode(keys, fields, headers, postings)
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
    """Fill each entry's three numbers."""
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
def layout_of(count: int, limit: int) -> tuple[int, int]:
    """For up to `limit` numbers below it: the low bits of each, and the length of all high bits."""
    low = bits.width_of(limit) - bits.width_of(count)
    low -= count << low > limit
    return low, count + (limit - 1 >> low)


@inline
def lists_repeats(df: int, cf: int) -> bool:
    """Whether a term's frequencies are a list of its repeats, which may be empty."""
    return _DOCS_PER_REPEAT * (cf - df) <= df


@inline
def list_size(count: int, limit: int) -> int:
    """The bits of an Elias-Fano list. An empty one has none."""
    low, highs = layout_of(count, limit)
    return low * count + highs


@inline
def frequencies_size(df: int, cf: int) -> int:
    listed = list_size(min(cf - df, df), df)
    return listed if lists_repeats(df, cf) else cf


@inline
def _size(df: int, cf: int, docs: int) -> int:
    return list_size(df, docs) + frequencies_size(df, cf)


@inline
def _order(block: Array) -> int:
    """The order that suits a block's gaps. No entry's unary parts may then have over 63 bits."""
    total = least = 0
    for i in range(1, len(block)):
        width, counts = bits.width_of(block[i, 0]), (block[i, 1] + 1) * (block[i, 2] + 1)
        total, least = total + width, max(least, width + bits.width_of(counts) - 60)
    return max(total // max(len(block) - 1, 1), least)


@inline
def _zeros(value: int, order: int) -> int:
    """How many zeros a number's code starts with. After their one come `order` more bits."""
    return bits.width_of(value + (1 << order)) - 1 - order


@kernel
def _block_starts(fields: Array, docs: int) -> tuple[Array, Array]:
    """The blocks' headers come second."""
    count = -(-len(fields) // BLOCK_TERMS)
    starts, headers = np.zeros(count + 1, np.uint32), np.empty(count, np.int64)
    for b in range(count):
        block = fields[BLOCK_TERMS * b : BLOCK_TERMS * (b + 1)]
        order, entries, lists = _order(block), 0, 0
        for i in range(len(block)):
            own, df, repeats = order * (i > 0), block[i, 1] + 1, block[i, 2]
            zeros = _zeros(block[i, 0], own) + _zeros(df - 1, 0) + _zeros(repeats, 0)
            entries, lists = entries + 2 * zeros + 3 + own, lists + _size(df, df + repeats, docs)
        headers[b] = entries << _ORDER_BITS | order
        starts[b + 1] = starts[b] + (_HEADER_BITS + entries + lists + 63) // 64
    return starts, headers


@inner
def _encode(keys: Array, fields: Array, headers: Array, out: Postings) -> None:
    docs, first, stream = len(out.lengths), 0, out.stream
    for b, header in enumerate(headers):
        entry, order = 64 * int(np.int64(out.block_starts[b])), 0
        bits.write(stream, entry, header)
        entry += _HEADER_BITS
        at = entry + (header >> _ORDER_BITS)
        for i in range(BLOCK_TERMS * b, min(BLOCK_TERMS * (b + 1), len(fields))):
            df, cf = fields[i, 1] + 1, fields[i, 1] + 1 + fields[i, 2]
            entry = _encode_entry(fields[i, 0], df, cf, order, stream, entry)
            _encode_list(keys[first : first + cf], df, docs, stream, at)
            first, at, order = first + cf, at + _size(df, cf, docs), header & (1 << _ORDER_BITS) - 1


@inline
def _encode_entry(gap: int, df: int, cf: int, order: int, stream: Array, at: int) -> int:
    """Write one term's entry, and return its end."""
    a, b, c = _zeros(gap, order), _zeros(df - 1, 0), _zeros(cf - df, 0)
    bits.write(stream, at, (1 | (2 | 4 << c) << b) << a)
    at += a + b + c + 3
    bits.write(stream, at, gap + (1 << order) ^ 1 << a + order)
    bits.write(stream, at + a + order, df ^ 1 << b | (cf - df + 1 ^ 1 << c) << b)
    return at + a + order + b + c


@inline
def _encode_list(keys: Array, df: int, docs: int, stream: Array, at: int) -> None:
    """Write one term's list. A repeated key sets the same bits again, which saves a branch."""
    low, highs = layout_of(df, docs)
    end, i = at + low * df + highs, 0
    is_unary, repeats = not lists_repeats(df, len(keys)), len(keys) - df
    repeat_low = layout_of(min(repeats, df), df)[0]
    for j, key in enumerate(keys):
        _encode_number(int(np.int64(key)) & MAX_DOCS - 1, i, df, low, stream, at)
        is_last = j + 1 == len(keys) or keys[j + 1] != key
        if is_unary:
            bits.mark(stream, end + j, is_last)
        elif not is_last:
            _encode_number(i, j - i, repeats, repeat_low, stream, end)
        i += is_last


@inline
def _encode_number(number: int, i: int, count: int, low: int, stream: Array, at: int) -> None:
    """Write the `i`th number of the Elias-Fano list that starts `at` this bit."""
    bits.write(stream, at + low * i, number & (1 << low) - 1)
    bits.mark(stream, at + low * count + (number >> low) + i, 1)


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
    start, term = 64 * int(np.int64(postings.block_starts[block])), postings.block_terms[block]
    header, entry, order = bits.read(stream, start, _HEADER_BITS), start + _HEADER_BITS, 0
    end = start + _HEADER_BITS + (header >> _ORDER_BITS)
    at = end
    while entry < end:
        unary = np.uint64(bits.read(stream, entry, 63))
        second = unary & unary - np.uint64(1)
        a, both = bits.lowest(unary), bits.lowest(second)
        last = bits.lowest(second & second - np.uint64(1))
        b, c, entry = both - a - 1, last - both - 1, entry + last + 1
        term += (bits.read(stream, entry, a + order) | 1 << a + order) - (1 << order)
        if term >= high:
            break
        counts = bits.read(stream, entry + a + order, b + c)
        df = counts & (1 << b) - 1 | 1 << b
        cf = df + (counts >> b | 1 << c) - 1
        if term >= low:
            found = lists[size]
            found.term, found.at, found.cf, found.df = term, at, cf, df
            size += 1
        entry, at = entry + order + last - 2, at + _size(df, cf, docs)
        order = header & (1 << _ORDER_BITS) - 1
    return size


@inline
def packed(found: np.void) -> Packed:
    return found["at"], int(np.int64(found["df"])), int(np.int64(found["cf"]))


@inner
def read_list(postings: Postings, found: Packed, docs: Array, frequencies: Array) -> int:
    """Write one list's documents and their frequencies; return how many there are."""
    stream, (at, df, cf) = postings.stream, found
    end = at + list_size(df, len(postings.lengths))
    if lists_repeats(df, cf):
        for i in range(df):
            frequencies[i] = 1
        if cf > df:
            _read_numbers(stream, end, cf - df, df, docs)
            for i in range(cf - df):
                frequencies[docs[i]] += 1
    else:
        bits.ones(stream, end, cf, frequencies)
        last = -1
        for i in range(df):
            frequencies[i], last = frequencies[i] - last, frequencies[i]
    _read_numbers(stream, at, df, len(postings.lengths), docs)
    return int(df)


@inline
def _read_numbers(stream: Array, at: int, count: int, limit: int, numbers: Array) -> None:
    """Unpack an Elias-Fano list."""
    low, highs = layout_of(count, limit)
    bits.ones(stream, at + low * count, highs, numbers)
    for first in range(0, count, 4):
        lows, out = bits.read(stream, at + low * first, 63), numbers[first:]
        for i in range(4):
            out[i] = np.int64(out[i]) - first - i << low | lows >> low * i & (1 << low) - 1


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
