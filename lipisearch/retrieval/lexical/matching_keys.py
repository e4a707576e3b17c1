"""Going through the segments for each query, and keeping the keys of its best documents."""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.indexer.store.unpacking import mark_documents
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.retrieval.lexical.estimating import NO_ESTIMATES, Estimates, estimate_segment
from lipisearch.retrieval.lexical.maxscore import ScoringTerms, score_segment
from lipisearch.retrieval.top_k import DOCS_AT_ONCE, Room, floor_of, key_of, score_of


def matching_keys(
    terms: ScoringTerms,
    lists: TermLists,
    allowed: Sequence[Array | None],
    queries: Array,
    k: int,
    required: Array,
    estimates: Estimates = NO_ESTIMATES,
    min_scores: Array | None = None,
) -> Array:
    """For each of `queries`, a row of keys in no order, which include those of its top `k` that
    reach its minimum score. The terms that are read must be unpacked.

    `allowed` flags each segment's documents in scope, or is None to skip the segment. If `required`
    flags terms, a document must have one of them.
    """
    flags = np.array([0 if x is None else _address_of(x) for x in allowed], np.int64)
    floors = np.zeros(len(queries)) if min_scores is None else min_scores
    segments = lists.addresses, lists.entries, flags
    return _keys(terms, estimates, *segments, required, queries, k, floors)


@kernel
def _address_of(flags: Array) -> int:
    """This is several times as fast as `addresses.address_of`."""
    return int(np.int64(flags.ctypes.data))


@kernel
def _keys(
    terms: ScoringTerms,
    estimates: Estimates,
    addresses: Array,
    entries: Array,
    flags: Array,
    required: Array,
    queries: Array,
    k: int,
    min_scores: Array,
) -> Array:
    most = per_query = 0
    for number in range(len(flags)):
        count = addresses[number].docs * (flags[number] != 0)
        most, per_query = max(most, count), per_query + min(k, count)
    scores, spare = np.empty(most, np.float32), np.empty(most, np.float32)
    kept, marks = np.empty(most, np.uint32), np.empty(most, np.bool_)
    reached, sums = (
        np.empty(most + DOCS_AT_ONCE, np.bool_),
        np.empty(most + DOCS_AT_ONCE, np.uint16),
    )
    keys = np.empty(len(queries) * per_query + most + 1, np.int64)
    starts, widest = np.zeros(len(queries) + 1, np.int64), 1
    for i, query in enumerate(queries):
        row, size, floor, full = keys[starts[i] :], 0, np.float32(min_scores[i]), k
        first, end = terms.starts[query], terms.starts[query + 1]
        for number in range(len(flags)):
            if not flags[number]:
                continue
            own, count = entries[number], addresses[number].docs
            lengths = array_at(addresses[number].float_lengths, count, np.float32)
            allowed = array_at(flags[number], count, np.bool_)
            if len(required):
                _mark_required(own[first:end], required[first:end], allowed, marks[:count])
                allowed = array_at(marks.ctypes.data, count, np.bool_)
            whole = count + DOCS_AT_ONCE - 1 & -DOCS_AT_ONCE
            room = Room(scores[:count], kept[:count], spare[:count], reached[:whole], sums[:whole])
            if len(estimates.is_used) and estimates.is_used[query]:
                read = terms.shared, own[first:end], estimates.gains[first:end]
                count = estimate_segment(*read, lengths, allowed, k, floor, room)
            else:
                count = score_segment(terms, query, own, lengths, allowed, k, floor, room)
            new, added = row[size:], 0
            for doc in kept[:count]:
                new[added] = key_of(scores[doc], number, doc)
                added += scores[doc] >= floor
            size += _reaching(new[:added], floor_of(new[:added], k, k))
            if size >= full and len(flags) > 1:  # ties stay, since only ids can order them
                floor = score_of(floor_of(row[:size], k, k))
                size, full = _reaching(row[:size], key_of(floor, 0, 0)), k + k // 4
        starts[i + 1], widest = starts[i] + size, max(widest, size)
    best = np.zeros((len(queries), widest), np.int64)
    for i in range(len(queries)):
        for j in range(starts[i + 1] - starts[i]):
            best[i, j] = keys[starts[i] + j]
    return best


@inline
def _reaching(keys: Array, lowest: int) -> int:
    """Move the keys that reach the `lowest` to the front, and return their number."""
    size = 0
    for i in range(len(keys)):
        keys[size] = keys[i]
        size += keys[i] >= lowest
    return size


@inner
def _mark_required(entries: Array, required: Array, allowed: Array, marks: Array) -> None:
    for doc in range(len(marks)):
        marks[doc] = False
    for term in range(len(entries)):
        mark_documents(entries[term : term + required[term]], marks)
    for doc in range(len(marks)):
        marks[doc] &= allowed[doc]
