"""Scoring the passages of a folder's long documents."""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.lexical.first_stage import NO_TERMS
from lipisearch.retrieval.lexical.matching_keys import matching_keys
from lipisearch.retrieval.lexical.maxscore import ScoringTerms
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
        self.lists = TermLists([x.passages for x in segments], terms, rows, unpacked=True)
        self.count = sum(map(len, self._stored.values()))
        self.added_terms = sum(stored.added_terms for stored in self._stored.values())

    def best(self, scoring: ScoringTerms, floors: Array, depth: int) -> Array:
        """For each query, the keys of all passages that can be among its first `depth` candidates.

        One book may have all of the best passages. So all that reach a query's floor are kept.
        """
        parts, size = [], depth + PER_DOCUMENT
        for number, stored in self._stored.items():
            docs, queries, kept = stored.docs, np.arange(len(floors)), []
            # A passage is in scope as long as its document is.
            allowed = [x[docs] if n == number else None for n, x in enumerate(self._allowed)]
            for some in np.array_split(queries, -(-len(queries) * len(docs) // _KEYS_AT_ONCE)):
                wanted = some, len(docs), NO_TERMS
                keys = matching_keys(scoring, self.lists, allowed, *wanted, min_scores=floors[some])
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
