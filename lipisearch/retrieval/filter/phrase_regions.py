"""The parts of long texts that have to be scanned for a phrase.

A *region* is a run of passages. Every match lies whole in a region, however many cuts it crosses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.terms import SKELETON_SIZE
from lipisearch.indexer.store.segment import Letters
from lipisearch.indexer.store.stored_passages import StoredPassages
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import ranges

_MOST_JOINED = 16
"""Matches start in at most this many passages of a region, so that a scan can stop early."""
_GROWTH = 4


class Regions(NamedTuple):
    """Each region's document, and its first and last passage. They are in the order of the text."""

    docs: Array
    firsts: Array
    lasts: Array

    def passages(self) -> Array:
        """The passages of all regions."""
        return ranges(self.firsts, self.lasts + 1)

    def as_documents(self, stored: StoredPassages, letters: Letters) -> Letters:
        """The segment's letters, so that region `i` is the text of document `2 * i`."""
        windows = stored.bounds["letters"]
        spans = np.column_stack([windows[self.firsts, 0], windows[self.lasts, 1]])
        starts = (letters.letter_starts[self.docs, None] + spans).ravel()
        no_titles = np.zeros(len(starts), letters.title_lengths.dtype)
        starts.flags.writeable = no_titles.flags.writeable = False  # as kernels expect
        return letters._replace(letter_starts=starts, title_lengths=no_titles)


def regions_of(stored: StoredPassages, docs: Array, reach: int, clauses: list[Array]) -> Regions:
    """The regions of these long documents whose terms allow a match.

    A match has at most `reach` consonants, and a skeleton term from each of the `clauses`.
    """
    chosen = ranges(stored.starts[docs], stored.starts[docs + 1])
    owners, stored_at = stored.docs[chosen], stored.bounds["bytes"][chosen]
    starts, ends = stored.bounds["consonants"][chosen].T
    goes_on = np.append((owners[1:] == owners[:-1]) & (stored_at[1:, 0] < stored_at[:-1, 1]), False)
    runs = (np.cumsum(~goes_on) - ~goes_on) << 32  # numbers the runs of overlapping passages
    following, indices = np.roll(starts, -1), np.arange(len(chosen))
    # A match that starts before the following passage does ends within the passage `lasts`.
    lasts = (runs + ends).searchsorted(runs + following + reach, "right")
    lasts = np.where(goes_on, np.minimum(lasts, runs.searchsorted(runs, "right") - 1), indices)
    loses_skeletons = goes_on & (ends - following < SKELETON_SIZE)
    is_possible = np.ones(len(chosen), bool)
    for terms in clauses:
        before = np.append(0, np.cumsum(stored.having(terms)[chosen] | loses_skeletons))
        is_possible &= before[lasts + 1] > before[:-1]
    joins_next = is_possible & np.roll(is_possible, -1) & goes_on & (indices % _MOST_JOINED > 0)
    firsts, lasts = indices[is_possible & ~np.roll(joins_next, 1)], lasts[is_possible & ~joins_next]
    return Regions(owners[firsts].astype(np.int64), chosen[firsts], chosen[lasts])


def in_rounds(regions: Regions, is_decided: Array) -> Iterator[Regions]:
    """Each document's first region, then ever more at a time, until the caller flags it."""
    ranks, start, end = np.arange(len(regions.docs)) - regions.docs.searchsorted(regions.docs), 0, 1
    while (wanted := (ranks >= start) & (ranks < end) & ~is_decided[regions.docs]).any():
        yield Regions(*(column[wanted] for column in regions))
        start, end = end, _GROWTH * end
