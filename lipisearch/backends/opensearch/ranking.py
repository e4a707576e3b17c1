"""The first stage on the cluster. What it finds is fetched into segments in memory."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.cluster import Page
from lipisearch.backends.opensearch.fetched import Fetched
from lipisearch.backends.opensearch.fetched_segments import ids_in
from lipisearch.backends.opensearch.passage_search import PassageSearch, Scored
from lipisearch.backends.opensearch.phrase_checks import MOST_READ
from lipisearch.backends.opensearch.remote_index import BY_SCORE, key_of
from lipisearch.backends.opensearch.scored_queries import ScoredQueries
from lipisearch.backends.opensearch.transport import Json
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval import top_k
from lipisearch.retrieval.lexical.first_stage import MATCH_ALL_SCORE, NO_TERMS, FirstStage
from lipisearch.retrieval.lexical.scorers import Scorer

_Match = tuple[float, int, int]
"""A score, a segment, and the number of a document or a passage there."""


class Shortcuts(NamedTuple):
    """How a search on the cluster may depart from the exact ranking."""

    is_local: bool = False  # whether each shard uses its own statistics
    is_brief: bool = False  # as in `ScoredQueries.search`
    min_fraction: float = 0  # as `FirstStage.min_fraction`


_EXACT = Shortcuts()


class RemoteStage(FirstStage):
    def __init__(
        self, fetched: Fetched, terms: WeightedTerms, scorer: Scorer, match_all: bool
    ) -> None:
        super().__init__(fetched.index, fetched.segments, terms, match_all)
        self._fetched, self._size = fetched, fetched.index.rows
        self._queries = ScoredQueries(fetched.index, terms, scorer, match_all)

    def _matches(self, queries: Array, k: int, required: Array) -> Array:
        return self._fetch(k, queries.tolist(), _EXACT, required)

    def _fetch(
        self, k: int, queries: list[int], shortcuts: Shortcuts, required: Array = NO_TERMS
    ) -> Array:
        """A row of keys for each of the `queries`, whose documents are then in the segments."""
        fetched = self._fetched
        rows = fetched.index.cluster.within_clause_limit(
            lambda _: self._paged(k, queries, shortcuts, required), fetched.clause.size
        )
        return keys_of_matches(
            [[(x, *fetched.addresses[key]) for key, x in row.items()] for row in rows]
        )

    def _paged(
        self, k: int, queries: list[int], shortcuts: Shortcuts, required: Array
    ) -> list[dict[str, float]]:
        """Per query, the scores of its best `k` documents that pass the phrases too."""
        fetched, rows = self._fetched, [dict[str, float]() for _ in queries]
        common = BY_SCORE | fetched.index.packed_field
        pending: dict[int, Json] = {
            i: self._queries.search(x, fetched.clause, required, shortcuts.is_brief) | common
            for i, x in enumerate(queries)
        }
        size, read, cluster = k, 0, fetched.index.cluster
        while pending and read < k + MOST_READ:
            pages = cluster.pages(list(pending.values()), size, is_local=shortcuts.is_local)
            if shortcuts.min_fraction:
                pages = [_near_best(page, shortcuts.min_fraction) for page in pages]
            documents = fetched.new(hit for page in pages for hit in page.hits)
            # Where there are long documents, a batch has only one query.
            fetched.add(self._passages(queries[0]).completed(documents))
            for i, (hits, is_last) in zip(list(pending), pages, strict=True):
                for hit in hits:
                    if (key := key_of(hit)) in fetched.addresses and len(rows[i]) < k:
                        rows[i].setdefault(key, hit["sort"][0])
                if is_last or len(rows[i]) == k:
                    del pending[i]
                else:
                    pending[i]["search_after"] = hits[-1]["sort"]
            longest = max(len(page.hits) for page in pages)
            read, size = read + longest, 4 * longest
        return rows

    def _passages(self, query: int) -> PassageSearch:
        terms = self._terms.values[slice(*self._terms.starts[query : query + 2])]
        return PassageSearch(self._fetched, self._queries, query, terms)

    def _passage_keys(self, found: Array, depth: int) -> Array | None:
        """The documents that get more passages move to a new segment, also in `found`."""
        fetched = self._fetched
        if not (fetched.long or fetched.index.counts.parts[layout.PASSAGE]):
            return None
        floors = found["score"][:, -1] * (found["doc"][:, -1] >= 0) * (found.shape[1] == depth)
        rows = [self._passages(query).best(depth, x) for query, x in enumerate(floors.tolist())]
        ids = list(map(ids_in, self._segments))
        for hit in (hit for row in found for hit in row if hit["doc"] >= 0):
            key = layout.order_of(ids[hit["segment"]][hit["doc"]])
            hit["segment"], hit["doc"] = fetched.addresses[key]
        return keys_of_matches([list(map(self._match_of, row)) for row in rows])

    def _match_of(self, found: Scored) -> _Match:
        document = self._fetched.long[found.version]
        segment, doc = self._fetched.addresses[layout.order_of(document.id)]
        stored = self._segments[segment].passages
        assert stored
        return found.score, segment, stored.of(doc)[document.passages.index(found.part.passages[0])]

    def _document_frequencies(self, wanted: Array) -> Array:
        df = np.zeros(len(wanted), np.int64)
        df[wanted] = self._fetched.index.document_frequencies(self._terms.values[wanted])
        return df


def _near_best(page: Page, fraction: float) -> Page:
    hits = [hit for hit in page.hits if hit["sort"][0] >= fraction * page.hits[0]["sort"][0]]
    return Page(hits, page.is_last or len(hits) < len(page.hits))


def keys_of_matches(rows: list[list[_Match]]) -> Array:
    matches = np.array(list(chain.from_iterable(rows)), np.float64).reshape(-1, 3)
    return _rows_of_keys(matches, np.array(list(map(len, rows))), max(1, *map(len, rows)))


@kernel
def _rows_of_keys(matches: Array, lengths: Array, width: int) -> Array:
    keys, i = np.zeros((len(lengths), width), np.int64), 0
    for row in range(len(lengths)):
        for rank in range(lengths[row]):
            score = float(max(matches[i, 0], MATCH_ALL_SCORE))
            keys[row, rank], i = top_k.key_of(score, int(matches[i, 1]), int(matches[i, 2])), i + 1
    return keys
