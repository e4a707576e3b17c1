"""Scoring the passages of a folder's long documents."""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.lexical.first_stage import NO_TERMS
from lipisearch.retrieval.lexical.maxscore import ScoringTerms, SegmentPostings, score_segment
from lipisearch.retrieval.passage_hits import PER_DOCUMENT, best_passages
from lipisearch.retrieval.top_k import SCORE_SHIFT

_KEYS_AT_ONCE = 1 << 19
"""Queries are scored a few at a time, so that the keys of all passages take little memory."""


class PassageScores:
    """The passages' postings for a batch's `terms`. `allowed` flags each segment's documents."""

    def __init__(
        self, segments: Sequence[Segment], allowed: list[Array], terms: Array, rows: bool
    ) -> None:
        self._allowed = allowed
        self._stored = {n: x.passages for n, x in enumerate(segments) if x.passages}
        self._lists = {n: stored.lists(terms, rows) for n, stored in self._stored.items()}
        self.count = sum(map(len, self._stored.values()))
        self.added_terms = sum(stored.added_terms for stored in self._stored.values())
        self.df = sum(lists.entries["df"].astype(np.int64) for lists in self._lists.values())

    def postings(self) -> list[SegmentPostings]:
        """A passage is in scope as long as its document is."""
        return [
            SegmentPostings(n, self._lists[n], x.postings.lengths, self._allowed[n][x.docs])
            for n, x in self._stored.items()
        ]

    def best(self, scoring: ScoringTerms, floors: Array, depth: int) -> Array:
        """For each query, the keys of all passages that can be among its first `depth` candidates.

        One book may have all of the best passages. So all that reach a query's floor are kept.
        """
        parts, size = [], depth + PER_DOCUMENT
        for postings in self.postings():
            docs, queries = self._stored[postings.number].docs, np.arange(len(floors))
            kept = []
            for some in np.array_split(queries, -(-len(queries) * len(docs) // _KEYS_AT_ONCE)):
                keys = score_segment(scoring, postings, NO_TERMS, some, len(docs), floors[some])
                kept.append([_highest(x, size) for x in best_passages(keys, docs)])
            parts.append(list(map(_stacked, zip(*kept, strict=True))))
        if len(parts) == 1:
            return np.hstack(parts[0])
        return np.hstack([_highest(np.hstack(kind), size) for kind in zip(*parts, strict=True)])

    def documents_of(self, found: Array) -> Array:
        """Candidates for the documents of candidates that are passages."""
        documents = found.copy()
        for number, stored in self._stored.items():
            is_here = (found["segment"] == number) & (found["doc"] >= 0)
            documents["doc"][is_here] = stored.docs[found["doc"][is_here]]
        return documents


def _highest(keys: Array, count: int) -> Array:
    """The `count` highest keys of each row, and all that tie with them, with little padding."""
    keys = np.sort(keys)[:, ::-1]
    if keys.shape[1] > count:
        keys = keys * (keys >> SCORE_SHIFT >= keys[:, count - 1, None] >> SCORE_SHIFT)
    return keys[:, : max(np.count_nonzero(keys.any(0)), 1)].copy()


def _stacked(blocks: Sequence[Array]) -> Array:
    """The rows of all blocks, padded to one width."""
    if len(blocks) == 1:
        return blocks[0]
    width = max(block.shape[1] for block in blocks)
    return np.vstack([np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in blocks])
