"""Coverage: the fraction of a query's words that a candidate has, measured in three ways."""

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.retrieval.lexical.maxscore import SegmentPostings

NONE, WORDS, SPELLINGS, VARIANTS = range(4)
MEASURES = np.full(kinds.FIELD + 1, NONE)
"""For each kind of term, the measure that it counts towards."""
MEASURES[[kinds.SOUND, kinds.STEM, kinds.ENGLISH_STEM, kinds.PAIR, kinds.FIELD]] = WORDS
MEASURES[kinds.SPELLING], MEASURES[kinds.VARIANT] = SPELLINGS, VARIANTS


@kernel
def fill_in(
    segment: SegmentPostings, starts: Array, measures: Array, worth: Array, found: Array
) -> None:
    """Set the coverage of this segment's candidates. Each term counts as much as its `worth`."""
    lists, room = segment.lists, found.shape[1] + 1
    slots, docs = np.zeros(len(segment.allowed), np.uint32), np.empty(room, np.uint32)
    ranks, sums = np.empty(room, np.int64), np.empty((VARIANTS + 1, room), np.float32)
    totals = np.empty(VARIANTS + 1)
    for query, row in enumerate(found):
        count = 1  # slot 0 stands for the documents that are not candidates
        for rank, hit in enumerate(row):
            if hit.doc >= 0 and hit.segment == segment.number:
                slots[hit.doc], docs[count], ranks[count] = count, hit.doc, rank
                count += 1
        if count == 1:
            continue
        sums[:, :count], totals[:] = 0, 1e-30
        for term in range(starts[query], starts[query + 1]):
            totals[measures[term]] += worth[term]
        for term in range(starts[query], starts[query + 1]):
            entry, measure = lists.entries[term], measures[term]
            if measure == NONE:
                continue
            fraction = np.float32(worth[term] / totals[measure])
            if entry.is_row:
                frequencies = lists.rows[entry.start :]
                for slot in range(1, count):
                    sums[measure, slot] += fraction * np.float32(frequencies[docs[slot]] > 0)
            else:
                for posting in lists.postings[entry.is_kept][entry.start : entry.start + entry.df]:
                    if slots[np.uint16(posting)]:
                        sums[measure, slots[np.uint16(posting)]] += fraction
        for slot in range(1, count):
            hit, slots[docs[slot]] = row[ranks[slot]], 0
            hit.word_coverage, hit.spelling_coverage = sums[WORDS, slot], sums[SPELLINGS, slot]
            hit.variant_coverage = sums[VARIANTS, slot]
