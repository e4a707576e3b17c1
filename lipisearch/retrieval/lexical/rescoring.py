"""Looking up a query's terms in its candidates alone, for their scores and their coverage."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.locating import postings_at
from lipisearch.indexer.store.postings import DOC_BITS, MAX_DOCS, packed
from lipisearch.indexer.store.probing import prefetch_for_probe, probe
from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.retrieval.candidates import CANDIDATE, set_key
from lipisearch.retrieval.lexical.blending import clear
from lipisearch.retrieval.lexical.coverage import NONE, SPELLINGS, VARIANTS, WORDS, Coverage
from lipisearch.retrieval.lexical.maxscore import NO_SCORING, ScoringTerms
from lipisearch.retrieval.lexical.scorers import add_row
from lipisearch.retrieval.ordering import rank_keys, room_to_sort, sort_by_half
from lipisearch.retrieval.top_k import ADDRESS_MASK, address_in, key_of

_SCANNED_PER_DOC = 16
"""A list is read through if it has fewer postings for each candidate, and is bisected otherwise."""
_AHEAD = 1


class _Room(NamedTuple):
    """Scratch space with a column for each of a query's candidates, from column 1 on."""

    frequencies: Array  # a row for each term
    docs: Array
    lengths: Array
    spare: Array
    columns: Array  # by document of the segment at hand: its column there, or 0


def measured(
    keys: Array,
    lists: TermLists,
    ids: Array,
    coverage: Coverage,
    k: int,
    pool: int | None = None,
    scoring: ScoringTerms = NO_SCORING,
) -> Array:
    """The best `k` of each row of keys, as `CANDIDATE` records with their coverage, in order.

    With a `pool`, so many of the best first get the BM25 scores of `scoring`. These equal those of
    `maxscore` to the bit. `ids` is an `id_table`.
    """
    return _measure(keys, lists.addresses, lists.entries, ids, coverage, k, pool or k, scoring)


@kernel
def new_room(addresses: Array, starts: Array, width: int) -> _Room:
    """`starts` says where each query's terms start."""
    most_terms = most_docs = 0
    for query in range(len(starts) - 1):
        most_terms = max(most_terms, starts[query + 1] - starts[query])
    for own in addresses:
        most_docs = max(most_docs, own.docs)
    return _Room(
        np.empty((most_terms, width), np.uint16),
        np.empty(width, np.int64),
        np.empty(width, np.float32),
        np.empty((2, width), np.int64),
        np.zeros(most_docs, np.uint16),
    )


@kernel
def _measure(
    keys: Array,
    addresses: Array,
    entries: Array,
    ids: Array,
    coverage: Coverage,
    k: int,
    pool: int,
    scoring: ScoringTerms,
) -> Array:
    starts, width = coverage.starts, min(pool, keys.shape[1])
    room = new_room(addresses, starts, width + 1)
    scores, sums = np.empty(width, np.float32), np.empty((VARIANTS + 1, width), np.float32)
    found, order = np.zeros((len(keys), min(k, width)), CANDIDATE), room_to_sort(keys.shape[1])
    chosen, is_scored = np.empty(width, np.int64), len(scoring.order) > 0
    for query in range(len(keys)):
        first, end = starts[query], starts[query + 1]
        row, start = chosen[: _by_address(keys[query], ids, order, chosen)], 0
        skipped = coverage.measures[first : first if is_scored else end]
        for i in range(len(row)):
            segment, room.docs[i + 1] = address_in(row[i])
            if i + 1 == len(row) or address_in(row[i + 1])[0] != segment:
                terms = entries[segment][first:end]
                fill_columns(addresses[segment], terms, skipped, start + 1, i + 2, room)
                start = i + 1
        if is_scored:
            _score(scoring, query, room, sums[NONE][: len(row)], scores[: len(row)])
            for i in range(len(row)):
                row[i] = key_of(scores[i], 0, 0) | row[i] & ADDRESS_MASK
        for measure in range(WORDS, VARIANTS + 1):
            _cover(coverage, query, measure, room, sums[measure][: len(row)])
        rank_keys(row, ids, 0, k, order)
        for rank in range(found.shape[1]):
            hit, i = found[query, rank], order[0, rank]
            set_key(hit, row[i] if rank < len(row) else 0)
            if rank < len(row):
                hit.word_coverage, hit.spelling_coverage = sums[WORDS, i], sums[SPELLINGS, i]
                hit.variant_coverage = sums[VARIANTS, i]
    return found


@inner
def _by_address(keys: Array, ids: Array, order: Array, out: Array) -> int:
    """Write as many of the best keys as fit to `out`, by rising address, and count them."""
    rank_keys(keys, ids, len(out), len(out), order)
    size = 0
    while size < len(out) and keys[order[0, size]]:
        out[size], size = keys[order[0, size]], size + 1
    sort_by_half(out[:size], 0, order)
    for i in range(size):
        order[1, i] = out[order[0, size - 1 - i]]
    for i in range(size):
        out[i] = order[1, i]
    return size


@inner
def fill_columns(
    addresses: np.void, entries: Array, measures: Array, start: int, end: int, room: _Room
) -> None:
    """Fill the columns of one segment. With `measures`, the terms that have none are left out."""
    postings, docs, columns = postings_at(addresses), room.docs[start:end], room.columns
    lengths = array_at(addresses["float_lengths"], addresses["docs"], np.float32)
    for i in range(len(docs)):
        columns[docs[i]], room.lengths[start + i] = i + 1, lengths[docs[i]]
    for term in range(len(entries)):
        entry, out = entries[term], room.frequencies[term][start:end]
        coming = entries[min(term + _AHEAD, len(entries) - 1)]
        if coming.is_packed:
            prefetch_for_probe(postings, packed(coming), docs)
        if len(measures) and measures[term] == NONE:
            continue
        if entry.is_packed:
            probe(postings, packed(entry), docs, room.spare, out)
        elif entry.is_row:
            row = array_at(entry.at, len(lengths), np.uint8)
            for i in range(len(docs)):
                out[i] = row[np.uint64(docs[i])]
        elif entry.df < _SCANNED_PER_DOC * len(docs) and len(docs) < MAX_DOCS:
            wider = room.frequencies[term][start - 1 : end]
            _scan(array_at(entry.at, entry.df, np.uint32), columns, wider)
        else:
            _bisect(array_at(entry.at, entry.df, np.uint32), docs, room.spare[0], out)
    for doc in docs:
        columns[doc] = 0


@inline
def _scan(postings: Array, columns: Array, out: Array) -> None:
    """The documents that are not candidates write to column 0, which is then put back."""
    before = out[0]
    for i in range(len(out)):
        out[i] = 0
    for posting in postings:
        out[columns[np.uint16(posting)]] = posting >> DOC_BITS
    out[0] = before


@inline
def _bisect(postings: Array, docs: Array, places: Array, out: Array) -> None:
    """All searches take each step together, so their waits for memory overlap."""
    for i in range(len(docs)):
        places[i], out[i] = 0, 0
    count = len(postings)
    while count > 1:
        half = count >> 1
        for i in range(len(docs)):
            is_reached = np.int64(np.uint16(postings[np.uint64(places[i] + half)])) <= docs[i]
            places[i] += half & -np.int64(is_reached)
        count -= half
    for i in range(len(docs) * count):
        posting = np.int64(postings[places[i]])
        out[i] = (posting >> DOC_BITS) * (posting & MAX_DOCS - 1 == docs[i])


@inner
def _score(scoring: ScoringTerms, query: int, room: _Room, sums: Array, scores: Array) -> None:
    """`sums` is scratch space for a blend's frequencies."""
    first, blends = scoring.starts[query], scoring.blends.blends
    lengths = room.lengths[1:]
    clear(scores)
    own = blends.starts[query : query + 2]
    for b in range(own[0], own[1]) if len(own) else range(0):
        clear(sums)
        for m in range(blends.members.starts[b], blends.members.starts[b + 1]):
            row = room.frequencies[blends.members.values[m] - first][1:]
            p = np.float32(blends.probabilities[m])
            for i in range(len(sums)):
                sums[i] += p * np.float32(row[i])
        constants = scoring.shared, scoring.blends.per_blend[b], blends.weights[b]
        add_row(sums, lengths, constants, scores)
    for term in scoring.order[first : scoring.starts[query + 1]]:
        if scoring.weights[term]:
            constants = scoring.shared, scoring.per_term[term], scoring.weights[term]
            add_row(room.frequencies[term - first][1:], lengths, constants, scores)


@inner
def _cover(coverage: Coverage, query: int, measure: int, room: _Room, out: Array) -> None:
    first, end, total = coverage.starts[query], coverage.starts[query + 1], 1e-30
    clear(out)
    for term in range(first, end):
        total += coverage.worth[term] * (coverage.measures[term] == measure)
    for term in range(first, end):
        if coverage.measures[term] == measure:
            row = room.frequencies[term - first][1:]
            fraction = np.float32(coverage.worth[term] / total)
            for i in range(len(out)):
                out[i] += fraction * np.float32(row[i] > 0)
