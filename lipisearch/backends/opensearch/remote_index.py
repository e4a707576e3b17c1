"""What a search needs to know about an index on the cluster, as it was when it was counted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import Scan, buckets
from lipisearch.backends.opensearch.clauses import PASSAGES, Clause, any_of, path_of
from lipisearch.backends.opensearch.cluster import PAGE_SIZE, Cluster
from lipisearch.backends.opensearch.counts import Counts
from lipisearch.backends.opensearch.keywords import PARTITION_DIGITS, SHAPE_PREFIX, values_prefix
from lipisearch.backends.opensearch.mapping import Mapping
from lipisearch.backends.opensearch.mending import unbalanced
from lipisearch.backends.opensearch.packing import PackedDocument
from lipisearch.backends.opensearch.stored_choices import read_choices
from lipisearch.backends.opensearch.stored_documents import long_record
from lipisearch.backends.opensearch.transport import Json
from lipisearch.backends.opensearch.value_lists import ValueLists
from lipisearch.errors import Unavailable
from lipisearch.indexer.analysis.detection import lang_counts
from lipisearch.indexer.analysis.terms import as_tokens
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.choices import NO_CHOICES
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.lexical.scorers import idf

BY_ID = {layout.ORDER: "desc"}
BY_SCORE: Json = {"sort": [{"_score": "desc"}, BY_ID]}
_MOST_REMEMBERED, _MOST_PHRASES = 100_000, 16


class RemoteIndex:
    encoder: EncoderId | None = None

    def __init__(
        self, cluster: Cluster, mapping: Mapping, counts: Counts, lists: ValueLists
    ) -> None:
        self.cluster, self.mapping, self.counts, self.lists = cluster, mapping, counts, lists
        self.preset, self.scorer = mapping.preset, mapping.scorers[0]
        self.doc_count = counts.langs.total()
        self.rows = self.doc_count + counts.parts[layout.PASSAGE]
        """The documents and passages, which the cluster's statistics do not tell apart."""
        # A long document is fetched with the passages that one query needs, so it has no batch.
        self.candidates_per_batch = 1 if counts.parts[layout.PASSAGE] else 6400
        self.lang_counts = lang_counts(counts.langs, counts.labels, counts.scripts)
        self._has_doc_values = mapping.has_doc_values
        self._frequencies: dict[int, int] = {}
        self.verdicts = lru_cache(_MOST_PHRASES)(lambda _: dict[str, bool]())
        """For some phrases, by `layout.order_of`: whether each checked document has passed them."""

    @cached_property
    def fields(self) -> FieldCatalog:
        choices = read_choices(self.cluster) if self.counts.parts[layout.CHOICES] else NO_CHOICES
        return FieldCatalog(_FieldSource(self.cluster, self.counts.searched, self.lists), choices)

    @cached_property
    def name_idfs(self) -> dict[int, float]:
        """By its term, the idf of each value that plain queries search. Spellings share a term."""
        idfs: dict[int, float] = {}
        for _, (_, counts, terms) in self.fields.searched:
            order = counts.argsort(kind="stable")
            rarities = idf(np.minimum(counts[order], self.doc_count), self.doc_count)
            idfs.update(zip(terms[order].tolist(), rarities.tolist(), strict=True))
        return idfs

    @cached_property
    def passages(self) -> Clause:
        """The passages that are not stale."""
        stale = unbalanced(self.cluster)[0] if self.counts.balance else []
        return PASSAGES & ~any_of(layout.VERSION, stale) if stale else PASSAGES

    @cached_property
    def packed_field(self) -> Json:
        """The part of a search that asks for what `unpacked` reads."""
        if self._has_doc_values:
            return {"stored_fields": "_none_", "docvalue_fields": [layout.PACKED]}
        return {"_source": [layout.PACKED]}

    def unpacked(self, hit: Json) -> PackedDocument:
        """The hit must be sorted last `BY_ID`. Asking for its `_id` would read its source."""
        try:
            if self._has_doc_values:
                return PackedDocument.unpack(hit["fields"][layout.PACKED][0])
            return PackedDocument.unpack(hit["_source"]["analysis"]["packed"])
        except (LookupError, ValueError) as error:
            url, id = self.cluster.url, key_of(hit).removeprefix("#")
            raise Unavailable(
                f"{url}: another program has changed the analysis of the document {id!r}; "
                f"`lipisearch reindex --index {url}` mends it"
            ) from error

    def hits(self, clause: Clause, size: int = PAGE_SIZE) -> Iterator[Json]:
        """The documents of a clause, by falling id, to be `unpacked`."""
        return self.cluster.hits({"query": clause.query, "sort": [BY_ID]} | self.packed_field, size)

    def ids_of(self, keys: list[str]) -> list[str]:
        """The ids of the documents with these `layout.order_of`."""
        ids = {key: layout.id_in(key) for key in keys}
        if cut := [key for key in keys if ids[key] is None]:
            hits = self.hits(self.counts.searched & any_of(layout.ORDER, cut))
            ids |= {key_of(hit): self.unpacked(hit).id for hit in hits}
        return [id for id in ids.values() if id is not None]

    def whole_record(self, document: PackedDocument) -> dict[str, Any]:
        return long_record(self.cluster, document)

    def document_frequencies(self, terms: Array) -> Array:
        """How many documents and passages have each term."""
        known = self._frequencies if len(self._frequencies) < _MOST_REMEMBERED else {}
        new = [term for term in dict.fromkeys(terms.tolist()) if term not in known]
        counts = self.counts_of([{"term": {path_of(term): str(term)}} for term in new])
        known.update(zip(new, np.minimum(counts, self.rows).tolist(), strict=True))
        self._frequencies = known
        return np.array([known[term] for term in terms.tolist()], np.int64)

    def term_statistics(self, terms: Array) -> tuple[Array, Array]:
        """Lucene tells these for the terms of a made-up document, one shard at a time.

        It counts passages and replaced documents too. If there are any, the documents are counted
        again, and each of the others is taken to have had the term once.
        """
        tokens, counts, held = as_tokens(terms), np.zeros((2, len(terms)), np.int64), 0
        body = {"doc": {"analysis": {"terms": " ".join(tokens)}}, "fields": [layout.TERMS]}
        wanted = {"term_statistics": True, "positions": False, "offsets": False}
        for shard in range(self.counts.shards if tokens else 0):
            path = f"/_termvectors?realtime=false&preference=_shards:{shard}"
            vectors = self.cluster.request("GET", path, body | wanted).get("term_vectors", {})
            found = vectors.get(layout.TERMS, {}).get("terms", {})
            counts += [[found.get(x, {}).get(n, 0) for x in tokens] for n in ("doc_freq", "ttf")]
            held += vectors.get(layout.TERMS, {}).get("field_statistics", {}).get("doc_count", 0)
        df, cf = counts
        if held <= self.doc_count:
            return df, cf
        clauses = (self.counts.searched & Clause({"term": {layout.TERMS: x}}) for x in tokens)
        exact = self.counts_of([clause.query for clause in clauses])
        return exact, np.maximum(cf - (df - exact), exact)

    def counts_of(self, queries: list[Json]) -> Array:
        """How many hits each query has."""
        bodies = [{"size": 0, "track_total_hits": True, "query": query} for query in queries]
        replies = self.cluster.search(bodies)
        return np.array([reply["hits"]["total"]["value"] for reply in replies], np.int64)


def key_of(hit: Json) -> str:
    """The `layout.order_of` a hit's document."""
    return str(hit["sort"][-1])


class _FieldSource:
    def __init__(self, cluster: Cluster, searched: Clause, lists: ValueLists) -> None:
        self._cluster, self._searched, self._lists = cluster, searched, lists

    def shapes(self) -> dict[str, dict[int, int]]:
        shapes = defaultdict[str, dict[int, int]](dict)
        for x in buckets(self._cluster, Scan(self._searched.query, layout.SHAPES, SHAPE_PREFIX)):
            shape, _, field = x.key.partition(":")
            shapes[field][int(shape)] = x.documents
        return shapes

    def texts(self, field: str, split: bool, limit: int) -> dict[str, int] | None:
        return self._lists.texts(self._searched, field, split, limit)

    def examples(self, field: str, count: int) -> list[str]:
        scan = Scan(self._searched.query, layout.VALUES, values_prefix(field, False), count)
        return [x.key[PARTITION_DIGITS:] for x in islice(buckets(self._cluster, scan), count)]
