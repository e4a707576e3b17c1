"""Looking up a query's terms in its candidates alone, for their scores and their coverage."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS, MAX_DOCS, packed
from lipisearch.indexer.store.probing import prefetch_for_probe, probe
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.term_lists import TermLists, postings_at
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.retrieval.candidates import CANDIDATE, set_key
from lipisearch.retrieval.lexical.blending import clear
from lipisearch.retrieval.lexical.coverage import NONE, SPELLINGS, VARIANTS, WORDS, Coverage
from lipisearch.retrieval.lexical.maxscore import NO_SCORING, ScoringTerms
from lipisearch.retrieval.lexical.scorers import add_row
from lipisearch.retrieval.top_k import ADDRESS_MASK, SCORE_SHIFT, address_in, key_of, order_of

_SCANNED_PER_DOC = 16
"""A list is read through if it has fewer postings for each candidate, and is bisected otherwise."""
_AHEAD = 1


class _Room(NamedTuple):
    """Scratch space with a column for each of a query's candidates, from column 1 on."""

    frequencies: Array  # a row for each term
    docs: Array
    lengths: Array
    scores: Array
    spare: Array
    columns: Array  # by document of the segment at hand: its column there, or 0


class Measured(NamedTuple):
    """Each query's candidates, in no order."""

    keys: Array
    coverages: Array  # by (query, measure, candidate)

    def best(self, segments: list[Segment], k: int) -> Array:
        """The best `k` as `CANDIDATE` records, by (query, rank)."""
        return _records(self.keys, self.coverages, order_of(self.keys, segments, k))

    def all(self) -> Array:
        """All as records, which may be of passages, since no id is needed."""
        return _records(self.keys, self.coverages, (-self.keys).argsort(1))


def measured(
    keys: Array, lists: TermLists, coverage: Coverage, scoring: ScoringTerms = NO_SCORING
) -> Measured:
    """Unless `scoring` has no terms, the keys get its BM25 scores, to the bit as in `maxscore`."""
    keys = keys << SCORE_SHIFT | keys >> SCORE_SHIFT  # so that they sort by address
    keys.sort()
    return Measured(keys, _measure(lists.addresses, lists.entries, coverage, scoring, keys))


@kernel
def _records(keys: Array, coverages: Array, order: Array) -> Array:
    found = np.zeros(order.shape, CANDIDATE)
    for query in range(len(found)):
        for rank in range(order.shape[1]):
            hit, i = found[query, rank], order[query, rank]
            set_key(hit, keys[query, i])
            if hit.doc >= 0:
                hit.word_coverage = coverages[query, WORDS, i]
                hit.spelling_coverage = coverages[query, SPELLINGS, i]
                hit.variant_coverage = coverages[query, VARIANTS, i]
    return found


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
        np.empty(width, np.float32),
        np.empty((2, width), np.int64),
        np.zeros(most_docs, np.uint16),
    )


@kernel
def _measure(
    addresses: Array, entries: Array, coverage: Coverage, scoring: ScoringTerms, keys: Array
) -> Array:
    """The `keys` have their halves swapped, and rise. They are left as plain keys."""
    starts, width = coverage.starts, keys.shape[1] + 1
    room = new_room(addresses, starts, width)
    coverages = np.empty((len(keys), VARIANTS + 1, width - 1), np.float32)
    is_scored = len(scoring.order) > 0
    for query in range(len(keys)):
        row, first, end, padding = keys[query], starts[query], starts[query + 1], 0
        for i in range(len(row)):
            row[i] = row[i] << SCORE_SHIFT | row[i] >> SCORE_SHIFT
            room.docs[i + 1], padding = address_in(row[i])[1], padding + (row[i] == 0)
        skipped, start = coverage.measures[first : first if is_scored else end], padding + 1
        for column in range(start, width):
            segment = address_in(row[column - 1])[0]
            if column == len(row) or address_in(row[column])[0] != segment:
                terms = entries[segment][first:end]
                fill_columns(addresses[segment], terms, skipped, start, column + 1, room)
                start = column + 1
        if is_scored:
            _score(scoring, query, padding + 1, coverages[query, NONE][padding:], room)
            for i in range(padding, len(row)):
                row[i] = key_of(room.scores[i + 1], 0, 0) | row[i] & ADDRESS_MASK
        for measure in range(WORDS, VARIANTS + 1):
            _cover(coverage, query, measure, padding + 1, room, coverages[query, measure][padding:])
    return coverages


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
def _score(scoring: ScoringTerms, query: int, start: int, sums: Array, room: _Room) -> None:
    """Score the columns from `start` on. `sums` is scratch space for as many."""
    first, blends = scoring.starts[query], scoring.blends.blends
    scores, lengths = room.scores[start:], room.lengths[start:]
    clear(scores)
    own = blends.starts[query : query + 2]
    for b in range(own[0], own[1]) if len(own) else range(0):
        clear(sums)
        for m in range(blends.members.starts[b], blends.members.starts[b + 1]):
            row = room.frequencies[blends.members.values[m] - first][start:]
            p = np.float32(blends.probabilities[m])
            for i in range(len(sums)):
                sums[i] += p * np.float32(row[i])
        constants = scoring.shared, scoring.blends.per_blend[b], blends.weights[b]
        add_row(sums, lengths, constants, scores)
    for term in scoring.order[first : scoring.starts[query + 1]]:
        if scoring.weights[term]:
            constants = scoring.shared, scoring.per_term[term], scoring.weights[term]
            add_row(room.frequencies[term - first][start:], lengths, constants, scores)


@inner
def _cover(
    coverage: Coverage, query: int, measure: int, start: int, room: _Room, out: Array
) -> None:
    first, end, total = coverage.starts[query], coverage.starts[query + 1], 1e-30
    clear(out)
    for term in range(first, end):
        total += coverage.worth[term] * (coverage.measures[term] == measure)
    for term in range(first, end):
        if coverage.measures[term] == measure:
            row = room.frequencies[term - first][start:]
            fraction = np.float32(coverage.worth[term] / total)
            for i in range(len(out)):
                out[i] += fraction * np.float32(row[i] > 0)
