"""The first stage on the cluster. What it finds is fetched into segments in memory."""

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import NOTHING, Filters, possible
from lipisearch.backends.opensearch.cluster import Cluster, TooManyClauses
from lipisearch.backends.opensearch.counts import Counts
from lipisearch.backends.opensearch.mapping import Mapping
from lipisearch.backends.opensearch.packing import PackedDocument, segment_of
from lipisearch.backends.opensearch.transport import Json
from lipisearch.errors import Unavailable
from lipisearch.indexer.analysis.detection import lang_counts
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.terms import KIND_SHIFT, PREFIX, as_tokens
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.collectors import Collector
from lipisearch.retrieval.filter.fields import passing
from lipisearch.retrieval.filter.phrases import PhraseMatcher
from lipisearch.retrieval.lexical.first_stage import MATCH_ALL_SCORE, NO_TERMS, FirstStage
from lipisearch.retrieval.lexical.scorers import BM25, Scorer
from lipisearch.retrieval.top_k import key_of

MOST_READ = 10_000
"""A query stops looking for more hits once this many documents have failed its phrases."""
_FEWEST_CLAUSES = 16
_BY_ID = {layout.ORDER: "desc"}


class RemoteIndex:
    """What a search needs to know about an index on the cluster."""

    def __init__(self, cluster: Cluster, mapping: Mapping, counts: Counts) -> None:
        self.cluster, self.mapping, self.counts = cluster, mapping, counts
        self.preset, self.scorer, self.summary = mapping.preset, mapping.scorers[0], counts.summary
        self.doc_count = counts.langs.total()
        self.lang_counts = lang_counts(counts.langs, counts.summary.languages)


class Fetched:
    """A batch's filters and phrases, and the documents fetched so far that satisfy them."""

    def __init__(self, index: RemoteIndex, query: Query) -> None:
        self.index, self.clause = index, index.counts.searched
        self.segments: list[Segment] = []
        self.addresses: dict[str, tuple[int, int]] = {}
        """For each hit's `_key_of`: the index of its segment, and its document number there."""
        self._phrases: list[tuple[PhraseMatcher, bool]] = []
        for test, wanted in query.conditions():
            if isinstance(test, Phrase):
                self._phrases.append((phrase := PhraseMatcher(test), wanted))
                if wanted and PRESETS[index.preset].has_skeletons:
                    self.clause &= possible(phrase, list(index.counts.langs))
            else:
                (clause,) = passing(test, [Filters()])
                self.clause &= clause if wanted else ~clause

    def first_stage(self, terms: WeightedTerms, scorer: Scorer, match_all: bool) -> "RemoteStage":
        return RemoteStage(self, terms, scorer, match_all)

    def fields(self) -> Json:
        """The part of a search that asks for the hits' packed documents."""
        if self.index.mapping.has_doc_values:
            return {"stored_fields": "_none_", "docvalue_fields": [layout.PACKED]}
        return {"_source": [layout.PACKED]}

    def add(self, hits: list[Json]) -> None:
        new = {key: hit for hit in hits if (key := _key_of(hit)) not in self.addresses}
        documents = [self._unpacked(hit) for hit in new.values()]
        keys = {document.id: key for key, document in zip(new, documents, strict=True)}
        if documents and self._phrases:
            segment, docs = segment_of(documents), np.arange(len(documents))
            for test, wanted in self._phrases:
                docs = docs[test.having(segment, docs)[docs] == wanted]
            passing = set(_ids(segment, docs))
            documents = [document for document in documents if document.id in passing]
        if documents:
            self.segments.append(segment := segment_of(documents))
            for doc, id in enumerate(_ids(segment, np.arange(len(documents)))):
                self.addresses[keys[id]] = len(self.segments) - 1, doc

    def _unpacked(self, hit: Json) -> PackedDocument:
        try:
            if self.index.mapping.has_doc_values:
                return PackedDocument.unpack(hit["fields"][layout.PACKED][0])
            return PackedDocument.unpack(hit["_source"]["analysis"]["packed"])
        except (LookupError, ValueError) as error:
            url, id = self.index.cluster.url, _key_of(hit).removeprefix("#")
            raise Unavailable(
                f"{url}: another program has changed the analysis of the document {id!r}; "
                f"`lipisearch reindex --index {url}` mends it"
            ) from error


def _key_of(hit: Json) -> str:
    """A hit's unique sort key. Asking for its `_id` would make the cluster read its source."""
    return str(hit["sort"][1])


def _ids(segment: Segment, docs: Array) -> list[str]:
    return [id.decode() for id in segment.store.ids[docs].tolist()]


class RemoteStage(FirstStage):
    def __init__(
        self, fetched: Fetched, terms: WeightedTerms, scorer: Scorer, match_all: bool
    ) -> None:
        super().__init__(fetched.index, fetched.segments, terms, match_all)
        self._fetched, self._suffix = fetched, "" if isinstance(scorer, BM25) else ".dfr"

    def collect(self, collector: Collector, required: Array = NO_TERMS) -> None:
        cluster, queries, k = self._fetched.index.cluster, collector.queries, collector.depth
        while True:
            limit = cluster.clause_limit
            try:
                rows = self._paged(k, [self._query(query, required, limit) for query in queries])
                break
            except TooManyClauses:  # the cluster's limit is below the default
                if limit <= _FEWEST_CLAUSES or self._fetched.clause.size > limit // 2:
                    raise
                cluster.clause_limit = limit // 2
        keys = np.zeros((len(rows), max(1, *map(len, rows))), np.int64)
        for row, scores in zip(keys, rows, strict=True):
            for rank, (key, score) in enumerate(scores.items()):
                segment, doc = self._fetched.addresses[key]
                row[rank] = key_of(max(score, float(MATCH_ALL_SCORE)), segment, doc)
        collector.add(keys)

    def _paged(self, k: int, queries: list[Json]) -> list[dict[str, float]]:
        """Per query, the scores of its best `k` documents that pass the phrases too."""
        fetched, rows = self._fetched, [dict[str, float]() for _ in queries]
        pending: dict[int, Json] = {i: {} for i in range(len(queries))}
        common = {"sort": [{"_score": "desc"}, _BY_ID]} | fetched.fields()
        size, read = k, 0
        while pending and read < k + MOST_READ:
            bodies = [{"query": queries[i]} | common | after for i, after in pending.items()]
            pages = fetched.index.cluster.pages(bodies, size)
            fetched.add([hit for page in pages for hit in page.hits])
            for i, (hits, is_last) in zip(list(pending), pages, strict=True):
                for hit in hits:
                    if _key_of(hit) in fetched.addresses and len(rows[i]) < k:
                        rows[i].setdefault(_key_of(hit), hit["sort"][0])
                if is_last or len(rows[i]) == k:
                    del pending[i]
                else:
                    pending[i] = {"search_after": hits[-1]["sort"]}
            longest = max(len(page.hits) for page in pages)
            read, size = read + longest, 4 * longest
        return rows

    def _query(self, query: int, required: Array, limit: int) -> Json:
        """The request for one query. Beyond `limit` clauses, its lightest terms are left out."""
        (terms, starts, weights), clause = self._terms[:3], self._fetched.clause
        kept = np.arange(starts[query], starts[query + 1])
        filters = [clause.query]
        if len(required):
            filters.append({"terms": {layout.TERMS: as_tokens(terms[kept[required[kept]]])}})
        room = max(limit - clause.size - _FEWEST_CLAUSES * len(required[:1]) - 1, 1)
        kept = np.sort(kept[(-weights[kept]).argsort(kind="stable")[:room]])
        kept = kept[weights[kept] > 0]
        if not (len(kept) or self._match_all):
            return NOTHING.query
        is_prefix = terms[kept] >> KIND_SHIFT == PREFIX
        fields = np.where(is_prefix, layout.PREFIXES, layout.TERMS).tolist()
        rows = zip(fields, as_tokens(terms[kept]), weights[kept].tolist(), strict=True)
        should = [{"term": {f + self._suffix: {"value": x, "boost": w}}} for f, x, w in rows]
        least = int(not self._match_all)
        return {"bool": {"should": should, "filter": filters, "minimum_should_match": least}}

    def _document_frequencies(self, wanted: Array) -> Array:
        terms, cluster = self._terms.values, self._fetched.index.cluster
        distinct, inverse = np.unique(terms[wanted], return_inverse=True)
        count = {"size": 0, "track_total_hits": True}
        bodies = [count | {"query": {"term": {layout.TERMS: term}}} for term in as_tokens(distinct)]
        counts = np.array([x["hits"]["total"]["value"] for x in cluster.search(bodies)], np.int64)
        df = np.zeros(len(terms), np.int64)
        df[wanted] = np.minimum(counts, self._index.doc_count)[inverse]
        return df
