"""Which of a query's names a candidate has."""

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.unpacking import Lists
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.candidates import no_candidates
from lipisearch.retrieval.names.searched import MAX_NAMES


def mark_names(names: Ragged, segments: list[Segment], found: Array) -> None:
    """Set bit `i` of a candidate's `names` if its document has name `i` of the query."""
    if len(names.values):
        terms = np.ascontiguousarray(names.values["term"])
        for number, segment in enumerate(segments):
            _mark(segment.lists(terms), segment.doc_count, number, names.starts, found)


def terms_in(segment: Segment, doc: int, terms: Array) -> Array:
    """Whether one document has each of these terms, which may be of any kind."""
    starts = np.append(np.arange(0, len(terms), MAX_NAMES), len(terms))
    found = no_candidates(len(starts) - 1, 1)
    found["doc"] = doc
    _mark(segment.lists(terms), segment.doc_count, 0, starts, found)
    bits: Array = found["names"] >> np.arange(MAX_NAMES) & 1
    return bits.ravel()[: len(terms)].astype(bool)


@kernel
def _mark(lists: Lists, doc_count: int, segment: int, starts: Array, found: Array) -> None:
    bits = np.zeros(doc_count, np.int64)
    for query, row in enumerate(found):
        entries = lists.entries[starts[query] : starts[query + 1]]
        _toggle(lists, entries, bits)
        for hit in row:
            if hit.doc >= 0 and hit.segment == segment:
                hit.names = bits[hit.doc]
                for i, entry in enumerate(entries):
                    if entry.is_row and lists.rows[entry.start + hit.doc]:
                        hit.names |= 1 << i
        _toggle(lists, entries, bits)


@inner
def _toggle(lists: Lists, entries: Array, bits: Array) -> None:
    for i, entry in enumerate(entries):
        if not entry.is_row:
            for posting in lists.postings[entry.is_kept][entry.start : entry.start + entry.df]:
                bits[np.uint16(posting)] ^= 1 << i
