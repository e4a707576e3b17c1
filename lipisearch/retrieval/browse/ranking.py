"""A query's ranked hits, fetched as far as they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

from lipisearch.kernels.batching import batches
from lipisearch.queries.syntax import Ids, Query
from lipisearch.retrieval.align.rounds import FIRST_SHORTLIST
from lipisearch.retrieval.candidates import PARTS
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.searcher import Retriever

_IDS_PER_SEARCH = 5000


class Ranking:
    def __init__(self, retriever: Retriever, query: Query) -> None:
        self._retriever, self._query = retriever, query
        self._known: tuple[list[Hit], int] = [], 0  # some hits, and how many were asked for

    def first(self, k: int) -> list[Hit]:
        hits, asked = self._known
        if k > asked == len(hits):
            (hits,) = Ranking.fetch(self._retriever, [self], k)
        return hits[:k]

    def until(self, are_enough: Callable[[list[Hit]], bool], most: int) -> list[Hit]:
        """The first `most` hits; or fewer, if those at hand already pass `are_enough`."""
        hits = self._known[0][:most]
        return hits if hits and are_enough(hits) else self.first(most)

    def aligned(self, most: int) -> list[Hit]:
        """Those of the first `most` hits that are at hand, and know where they match."""
        hits = self._known[0][:most]
        similarities = hits[0].source.candidates["similarities"].max(1).tolist() if hits else []
        return list(compress(hits, similarities))

    @staticmethod
    def fetch(retriever: Retriever, rankings: Sequence["Ranking"], k: int) -> list[list[Hit]]:
        """Get the first `k` hits of several rankings in one batch."""
        found = retriever.search([ranking._query for ranking in rankings], k)
        for ranking, hits in zip(rankings, found, strict=True):
            ranking._known = hits, k
        return found


def hits_with(
    retriever: Retriever, query: Query, ids: list[str], known: Sequence[Hit] = ()
) -> list[Hit]:
    """These documents as hits of the query's words, in the same order and without a score.

    Those among the `known` hits are not searched for again.
    """
    hits = {hit.id: hit for hit in known}
    unranked = replace(aligning_all(retriever), feedback=None)
    queries = [
        query._replace(required=(Ids(tuple(some)),), excluded=())
        for some in batches((id for id in ids if id not in hits), max_items=_IDS_PER_SEARCH)
    ]
    found = unranked.search(queries, min(len(ids), _IDS_PER_SEARCH))
    hits |= {hit.id: hit for some in found for hit in some}
    kept = filter(hits.__contains__, ids)  # a cluster may have lost one meanwhile
    return [hits[id].with_parts(dict.fromkeys(PARTS, 0.0)) for id in kept]


def aligning_all(retriever: Retriever) -> Retriever:
    """A retriever that finds the similarity of every candidate, and not only of the likely best."""
    depth = retriever.settings.depth
    settings = retriever.settings._replace(
        first_depth=FIRST_SHORTLIST // 2, early_stop_matches=0, shortlist=2 * depth
    )
    return replace(retriever, settings=settings)
