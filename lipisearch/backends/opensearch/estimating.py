"""The default search's first stage on large shards, where it need not be exact BM25.

Most queries are settled by their first few candidates. About half of their terms are enough to find
those, and each shard scores by its own statistics, which spares a round of requests to all of them.
Only the other queries are then sent as they are, for all their candidates.
"""

from collections.abc import Callable

import numpy as np

from lipisearch.backends.opensearch.ranking import RemoteStage, Shortcuts
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import candidates_of
from lipisearch.retrieval.ordering import best_keys
from lipisearch.settings import Settings

FEWEST_PER_SHARD = 1000
"""A shard with so many documents has about the statistics of the whole index."""


class EstimatingStage(RemoteStage):
    _first: tuple[Array, Array] | None = None
    """The keys of each query's first candidates, and whether those settle it."""

    def stop_early(self, settings: Settings, are_settled: Callable[[Array], Array]) -> None:
        if self.budget and settings.first_depth < settings.depth:
            keys = self._estimated(settings.first_depth, is_brief=True)
            self._first = keys, are_settled(candidates_of(keys))

    def _likely_keys(self, k: int) -> tuple[Array, Array]:
        if self.budget and self.min_fraction:  # the search for copies
            keys = self._estimated(k, is_brief=False)
            return keys, keys[:, -1] > 0
        if not self._first:
            return super()._likely_keys(k)
        first, is_settled = self._first
        keys = np.zeros((len(first), k), np.int64)
        keys[is_settled, : first.shape[1]] = first[is_settled]
        if len(others := (~is_settled).nonzero()[0]):
            exact = self._best_keys(k, others)
            keys[others, : exact.shape[1]] = exact
        return keys, is_settled

    def _document_frequencies(self, wanted: Array) -> Array:
        """A settled query's spellings count by their weights alone, which spares it a request.

        Their frequencies would matter only to a candidate that has most of them, but not all.
        """
        if self._first:
            wanted = wanted & ~self._first[1].repeat(np.diff(self._terms.starts))
        return super()._document_frequencies(wanted)

    def _estimated(self, k: int, is_brief: bool) -> Array:
        queries = list(range(len(self._terms.starts) - 1))
        shortcuts = Shortcuts(is_local=True, is_brief=is_brief, min_fraction=self.min_fraction)
        return best_keys(self._fetch(k, queries, shortcuts), self._segments, k)
