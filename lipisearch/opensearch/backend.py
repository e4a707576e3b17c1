"""The back end for an index on OpenSearch."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from opensearchpy import exceptions, helpers

from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.errors import LipisearchError, Unavailable
from lipisearch.indexer.document import Document
from lipisearch.indexer.inspection import Summary
from lipisearch.indexer.segment import Segment
from lipisearch.indexer.traits import LABELS, SCRIPTS
from lipisearch.opensearch import schema
from lipisearch.opensearch.cluster import Cluster, Json
from lipisearch.opensearch.stage import Fetched, RemoteStage
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.backend import Space
from lipisearch.retrieval.filters import TRAITS
from lipisearch.retrieval.scorers import BM25, Scorer, default_scorer

FRESH = 1.0
"""Seconds for which the counts and the fingerprint are trusted: OpenSearch's refresh interval."""
_MOST_FIELDS = 10_000


def stored_meta(cluster: Cluster) -> Json | None:
    """None if there is no index. The node that is asked answers, even if it has no manager."""
    with cluster.errors():
        try:
            mappings = cluster.client.indices.get_mapping(index=cluster.name, local=True)
        except exceptions.NotFoundError as error:
            if error.error == "index_not_found_exception":
                return None
            raise
    try:
        (own,) = mappings.values()
        meta: Json = own["mappings"]["_meta"][schema.META]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Unavailable(f"{cluster.url}: not one index that lipisearch has made") from None
    if meta["format"] > schema.FORMAT:
        raise Unavailable(f"{cluster.url}: made by a newer version of lipisearch")
    return meta


def existing_meta(cluster: Cluster) -> Json:
    if (meta := stored_meta(cluster)) is None:
        raise Unavailable(f"{cluster.url}: no such index")
    return meta


def current_preset(cluster: Cluster) -> str:
    meta = existing_meta(cluster)
    if meta != schema.meta_of(preset := str(meta["preset"])):
        how = f"`lipisearch reindex --index {cluster.url}` analyzes it again"
        raise Unavailable(f"{cluster.url}: made by another analyzer or other models; {how}")
    return preset


def stored_documents(cluster: Cluster) -> Iterator[Document]:
    query = {"_source": ["id", "lang", "record"]}
    with cluster.errors():
        for hit in helpers.scan(cluster.client, query, index=cluster.name, scroll="30m"):
            yield schema.document_of(hit["_source"])


def fetch(cluster: Cluster, ids: list[str], whole: bool) -> list[Json]:
    """OpenSearch's answer for each id."""
    with cluster.errors():
        body = {"ids": list(map(schema.key_of, ids))}
        found: list[Json] = cluster.client.mget(body=body, index=cluster.name, _source=whole)[
            "docs"
        ]
    return [cluster.whole(each) if "error" in each else each for each in found]


class OpenSearch:
    """Searches see the documents as they are now. The counts are those of its opening."""

    candidates_per_batch = 2000

    def __init__(self, cluster: Cluster, clause_limit: int = 1024) -> None:
        self.cluster, self.clause_limit, self._opened = cluster, clause_limit, time.monotonic()
        self.preset = current_preset(cluster)
        self._bm25 = schema.bm25_of(self.preset)
        is_bm25 = isinstance(default_scorer(self.preset), BM25)
        self.scorer: Scorer = self._bm25 if is_bm25 else schema.DFR_G
        names = "lang", "label", "script", "names"
        counting = {name: {"terms": {"field": name, "size": _MOST_FIELDS}} for name in names}
        (reply,) = cluster.search([{"size": 0, "aggs": counting}])
        langs, labels, scripts, fields = (_counts(reply["aggregations"][name]) for name in names)
        self.summary = Summary(_named(labels, LABELS), _named(scripts, SCRIPTS), fields)
        by_lang = [langs.get(str(lang), 0) for lang in range(len(LANGUAGES))]
        self.lang_counts = np.array([*by_lang, self.summary.languages.get(ENGLISH, 0)])
        self.doc_count = sum(by_lang)

    def latest(self) -> "OpenSearch":
        is_fresh = time.monotonic() - self._opened < FRESH
        return self if is_fresh else OpenSearch(self.cluster, self.clause_limit)

    def check(self, scorer: Scorer) -> None:
        if scorer not in (self._bm25, schema.DFR_G):
            own = f"bm25 with k1 {self._bm25.k1} and b {self._bm25.b}"
            raise LipisearchError(f"on OpenSearch the scorer is {own}, or dfr-g with mu 800")

    def is_field(self, name: str) -> bool:
        return name in TRAITS or name in self.summary.fields

    def space(self, conditions: Query | None) -> Space:
        fetched = Fetched(self, conditions)
        if fetched.clause.size > self.clause_limit // 2:
            raise LipisearchError("the filters have too many words for OpenSearch")
        return Space(fetched.segments, partial(RemoteStage, fetched))

    def find(self, id: str) -> tuple[Segment, int] | None:
        (found,) = fetch(self.cluster, [id], whole=True)
        is_found = found["found"] and found["_source"]["id"] == id
        return (schema.segment_of([found["_source"]]), 0) if is_found else None

    def documents(self) -> Iterator[Document]:
        return stored_documents(self.cluster)


def _counts(aggregation: Any) -> dict[str, int]:
    return dict(sorted((each["key"], each["doc_count"]) for each in aggregation["buckets"]))


def _named(counts: dict[str, int], names: tuple[str, ...]) -> dict[str, int]:
    return dict(sorted((names[int(place)], count) for place, count in counts.items()))
