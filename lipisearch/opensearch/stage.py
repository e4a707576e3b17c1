"""The first stage on the cluster. What it finds is fetched into segments in memory."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.segment import Segment
from lipisearch.indexer.terms import KIND_SHIFT, PREFIX, SPELLING, as_tokens
from lipisearch.kernel import Array
from lipisearch.opensearch.clauses import EVERYTHING, NOTHING, Filters, possible
from lipisearch.opensearch.cluster import Json, TooManyClauses
from lipisearch.opensearch.schema import segment_of
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.candidates import no_candidates
from lipisearch.retrieval.filters import passed
from lipisearch.retrieval.phrases import PhraseTest
from lipisearch.retrieval.pruning import Source
from lipisearch.retrieval.query import Terms
from lipisearch.retrieval.scorers import BM25, Scorer
from lipisearch.retrieval.stage import EVERY_DOCUMENT, Stage

if TYPE_CHECKING:
    from lipisearch.opensearch.backend import OpenSearch

PAGE = 1000
MOST_READ = 10_000
"""Documents that fail a phrase before a query stops looking for more."""
_FEWEST_CLAUSES = 16


class Fetched:
    """A batch's conditions, and the documents that have passed them. Each is kept once."""

    def __init__(self, index: "OpenSearch", conditions: Query | None) -> None:
        self.index, self.clause = index, EVERYTHING
        self.segments: list[Segment] = []
        self.places: dict[str, tuple[int, int]] = {}
        self._phrases: list[tuple[PhraseTest, bool]] = []
        for test, wanted in conditions.tests() if conditions else ():
            if isinstance(test, Phrase):
                self._phrases.append((phrase := PhraseTest(test), wanted))
                if wanted and index.preset == DEFAULT:
                    self.clause &= possible(phrase)
            else:
                (own,) = passed(test, [Filters()])
                self.clause &= own if wanted else ~own

    def add(self, sources: list[Json]) -> None:
        new = {source["id"]: source for source in sources if source["id"] not in self.places}
        if new and self._phrases:
            segment, docs = segment_of(list(new.values())), np.arange(len(new))
            for test, wanted in self._phrases:
                docs = docs[test.having(segment, docs)[docs] == wanted]
            new = {id: new[id] for id in _ids(segment, docs)}
        if new:
            self.segments.append(segment := segment_of(list(new.values())))
            for doc, id in enumerate(_ids(segment, np.arange(len(new)))):
                self.places[id] = len(self.segments) - 1, doc


def _ids(segment: Segment, docs: Array) -> list[str]:
    return [id.decode() for id in segment.store.ids[docs].tolist()]


class RemoteStage(Stage):
    def __init__(self, fetched: Fetched, terms: Terms, scorer: Scorer, all_match: bool) -> None:
        super().__init__(fetched.index, terms, all_match)
        self._fetched, self._suffix = fetched, "" if isinstance(scorer, BM25) else ".dfr"

    def _best(self, k: int, queries: Array, needed: Array) -> Array:
        index = self._fetched.index
        while True:
            limit = index.clause_limit
            try:
                rows = self._paged(k, [self._query(query, needed, limit) for query in queries])
                break
            except TooManyClauses:  # the cluster's limit is below the default
                if limit <= _FEWEST_CLAUSES or self._fetched.clause.size > limit // 2:
                    raise
                index.clause_limit = limit // 2
        found = no_candidates(len(rows), max(1, *map(len, rows)))
        for own, scores in zip(found, rows, strict=True):
            places = np.array([self._fetched.places[id] for id in scores]).reshape(-1, 2)
            own["segment"][: len(scores)], own["doc"][: len(scores)] = places.T
            own["score"][: len(scores)] = np.maximum(list(scores.values()), EVERY_DOCUMENT)
        return found

    def _paged(self, k: int, queries: list[Json]) -> list[dict[str, float]]:
        """Per query, the scores of its best `k` documents that pass the phrases too."""
        fetched, rows = self._fetched, [dict[str, float]() for _ in queries]
        pending: dict[int, Json] = {i: {} for i in range(len(queries))}
        order, size, read = [{"_score": "desc"}, {"id": "desc"}], min(k, PAGE), 0
        while pending and read < k + MOST_READ:
            page = {"size": size, "sort": order, "track_total_hits": False}
            bodies = [{"query": queries[i]} | page | after for i, after in pending.items()]
            pages: list[Any] = [x["hits"]["hits"] for x in fetched.index.cluster.search(bodies)]
            fetched.add([hit["_source"] for hits in pages for hit in hits])
            for i, hits in zip(list(pending), pages, strict=True):
                for score, id in (hit["sort"] for hit in hits):
                    if id in fetched.places and len(rows[i]) < k:
                        rows[i].setdefault(id, score)
                if len(hits) < size or len(rows[i]) == k:
                    del pending[i]
                else:
                    pending[i] = {"search_after": hits[-1]["sort"]}
            read, size = read + size, min(4 * size, PAGE)
        return rows

    def _query(self, query: int, needed: Array, limit: int) -> Json:
        """Past the limit of clauses, the terms that weigh least are left out."""
        (terms, starts, weights), clause = self._terms, self._fetched.clause
        own = np.arange(starts[query], starts[query + 1])
        filters = [clause.query]
        if len(needed):
            filters.append({"terms": {"terms": as_tokens(terms[own[needed[own]]])}})
        room = max(limit - clause.size - _FEWEST_CLAUSES * len(needed[:1]) - 1, 1)
        own = np.sort(own[(-weights[own]).argsort(kind="stable")[:room]])
        own = own[weights[own] > 0]
        if not (len(own) or self._all_match):
            return NOTHING.query
        fields = np.where(terms[own] >> KIND_SHIFT == PREFIX, "prefixes", "terms").tolist()
        rows = zip(fields, as_tokens(terms[own]), weights[own].tolist(), strict=True)
        should = [{"term": {f + self._suffix: {"value": x, "boost": w}}} for f, x, w in rows]
        least = int(not self._all_match)
        return {"bool": {"should": should, "filter": filters, "minimum_should_match": least}}

    def _statistics(self) -> tuple[list[Source], Array]:
        """Of the other words' share only its being above 0 counts, so only spellings need a df."""
        terms, cluster = self._terms.values, self._fetched.index.cluster
        is_spelling = (terms >> KIND_SHIFT == SPELLING) & (self._index.preset == DEFAULT)
        distinct, places = np.unique(terms[is_spelling], return_inverse=True)
        count = {"size": 0, "track_total_hits": True}
        bodies = [count | {"query": {"term": {"terms": term}}} for term in as_tokens(distinct)]
        counts = np.array([x["hits"]["total"]["value"] for x in cluster.search(bodies)], np.int64)
        df = np.zeros(len(terms), np.int64)
        df[is_spelling] = np.minimum(counts, self._index.doc_count)[places]
        sources = [
            Source(number, segment.lists(terms), segment.postings.lengths, segment.live)
            for number, segment in enumerate(self._fetched.segments)
        ]
        return sources, df
