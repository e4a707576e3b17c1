"""Collectors receive the documents that the first stage matches, and keep what they need of them.

The scoring loop knows only the `Collector` interface. Documents arrive as `top_k` keys, which hold
a score, a segment and a document number.
"""

from abc import ABC, abstractmethod

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.ordering import best_keys


class Collector(ABC):
    """Receives at least the best `depth` matches of each of these `queries` of a batch, once each.

    A collector that needs every match asks for a depth of the index's size.
    """

    def __init__(self, queries: Array, depth: int) -> None:
        self.queries, self.depth = queries, depth

    @abstractmethod
    def add(self, keys: Array) -> None:
        """Take the matches. Each query has a row of keys, in any order and padded with zeros."""


class TopK(Collector):
    """Keeps each query's best `depth` documents."""

    def add(self, keys: Array) -> None:
        self.matches = keys

    def keys(self, segments: list[Segment]) -> Array:
        """By (query, rank)."""
        return best_keys(self.matches, segments, self.depth)
