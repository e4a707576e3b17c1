"""Collectors receive the documents that the first stage matches, and keep what they need of them.

The scoring loop knows only the `Collector` interface. Documents arrive as `top_k` keys, which hold
a score, a segment and a document number.
"""

from abc import ABC, abstractmethod

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.retrieval.candidates import candidates_of
from lipisearch.retrieval.top_k import best_keys, floor_of, score_of


class Collector(ABC):
    """Receives at least the best `depth` matches of each of these `queries` of a batch, once each.

    A collector that needs every match asks for a depth of the index's size.
    """

    def __init__(self, queries: Array, depth: int) -> None:
        self.queries, self.depth = queries, depth

    @abstractmethod
    def add(self, keys: Array) -> None:
        """Take some matches. Each query has a row of keys, in any order and padded with zeros."""

    def min_scores(self) -> Array:
        """For each query, the score below which further matches may be skipped."""
        return np.zeros(len(self.queries), np.float32)


class TopK(Collector):
    """Keeps each query's best `depth` documents."""

    _keys: Array | None = None

    def add(self, keys: Array) -> None:
        self._keys = keys if self._keys is None else _appended(self._keys, keys)

    def min_scores(self) -> Array:
        return super().min_scores() if self._keys is None else _kth_scores(self._keys, self.depth)

    def candidates(self, segments: list[Segment]) -> Array:
        """`CANDIDATE` records by (query, rank)."""
        assert self._keys is not None
        return candidates_of(best_keys(self._keys, segments, self.depth))


@kernel
def _appended(keys: Array, more: Array) -> Array:
    """Join the rows of two arrays, with as little padding as the fullest row allows."""
    joined, widest = np.zeros((len(keys), keys.shape[1] + more.shape[1]), np.int64), 1
    for query in range(len(keys)):
        size = 0
        for part in (keys, more):
            for key in part[query]:
                joined[query, size], size = key, size + (key != 0)
        widest = max(widest, size)
    return joined[:, :widest].copy()


@kernel
def _kth_scores(keys: Array, k: int) -> Array:
    scores = np.empty(len(keys), np.float32)
    for query in range(len(keys)):
        scores[query] = score_of(floor_of(keys[query], k, k))
    return scores
