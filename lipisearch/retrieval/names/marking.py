"""Which of a query's names a candidate has."""

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.lexical.first_stage import FirstStage
from lipisearch.retrieval.lexical.rescoring import fill_columns, new_room
from lipisearch.retrieval.names.searched import MAX_NAMES


def mark_names(names: Ragged, stage: FirstStage, found: Array) -> None:
    """Set bit `i` of a candidate's `names` if its document has name `i` of the query.

    The names are among the terms that the first stage has looked up.
    """
    if len(names.values):
        terms, lists = stage.looked_up()
        order = (found["segment"].astype(np.int64) << DOC_BITS | found["doc"]).argsort(1)
        _mark(lists.addresses, lists.entries, Ragged(*terms[:2]), names, order, found)


def terms_in(segment: Segment, doc: int, terms: Array) -> Array:
    """Whether one document has each of these terms, which may be of any kind."""
    lists = TermLists([segment], terms, rows=True, unpacked=True)
    return _held(lists.addresses, lists.entries[0], int(doc))


@kernel
def _held(addresses: Array, entries: Array, doc: int) -> Array:
    starts, is_held = np.zeros(2, np.int64), np.empty(len(entries), np.bool_)
    starts[1] = len(entries)
    room = new_room(addresses, starts, 2)
    room.docs[1] = doc
    fill_columns(addresses[0], entries, starts[:0], 1, 2, room)
    for i in range(len(entries)):
        is_held[i] = room.frequencies[i, 1]
    return is_held


@kernel
def _mark(
    addresses: Array, entries: Array, terms: Ragged, names: Ragged, order: Array, found: Array
) -> None:
    """`order` sorts each query's candidates by segment and document, which passages may share."""
    room = new_room(addresses, names.starts, found.shape[1] + 1)
    indices, own = np.empty(MAX_NAMES, np.int64), np.empty(MAX_NAMES, entries.dtype)
    columns = np.empty(found.shape[1], np.int64)
    for query in range(len(found)):
        hits, ranks, count = found[query], order[query], 0
        for name in names.values[names.starts[query] : names.starts[query + 1]]:
            indices[count] = terms.starts[query]
            while terms.values[indices[count]] != name.term:
                indices[count] += 1
            count += 1
        first = 0
        while count and first < len(ranks):
            if hits[ranks[first]].doc < 0:
                first += 1
                continue
            segment, end, column = hits[ranks[first]].segment, first, 0
            while end < len(ranks) and hits[ranks[end]].segment == segment:
                column += column == 0 or room.docs[column] != hits[ranks[end]].doc
                room.docs[column], columns[end], end = hits[ranks[end]].doc, column, end + 1
            for i in range(count):
                own[i] = entries[segment, indices[i]]
            fill_columns(addresses[segment], own[:count], indices[:0], 1, column + 1, room)
            for n in range(first, end):
                bits = 0
                for i in range(count):
                    bits |= (1 if room.frequencies[i, columns[n]] else 0) << i
                hits[ranks[n]].names = bits
            first = end
