"""Reading an index's documents back, from any format."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import EVERYTHING, Clause, has
from lipisearch.backends.opensearch.cluster import PAGE_SIZE, Cluster, unchanged_since
from lipisearch.backends.opensearch.fetched_segments import joined
from lipisearch.backends.opensearch.packing import PackedDocument
from lipisearch.backends.opensearch.sources import sources_of
from lipisearch.backends.opensearch.transport import Json
from lipisearch.errors import LipisearchError, OnBad, Unavailable
from lipisearch.indexer.document import NO_FILE, UNKNOWN_FILE, Document
from lipisearch.indexer.store.segment import parsed
from lipisearch.text.languages import LANGUAGES

_FIELDS = ["record", "language", "file", "lang"]
_FORMAT_1_LANGUAGES = {"0": "bn", "1": "hi"}
"""Format 1 stored a document's language as one of these numbers, in `lang`."""

Versions = dict[str, Json]
"""By `_id`: the parameters with which a write succeeds only if the document is still as read."""


class Unreadable(Unavailable):
    """A document on the cluster holds no record of ours."""

    key = ""
    """Its `_id`."""


def stored_documents(
    cluster: Cluster, on_bad: OnBad, clause: Clause = EVERYTHING, versions: Versions | None = None
) -> Iterator[Document]:
    """Each document that matches, with the language that it was read in. Fills `versions`."""
    for hit in _scan(cluster, (~has(layout.PART) & clause).query):
        try:
            document = _document_of(cluster, hit)
        except Unreadable as error:
            on_bad(error)
            continue
        if versions is not None:
            versions[hit["_id"]] = unchanged_since(hit)
        yield document


def documents_with(cluster: Cluster, ids: list[str]) -> Iterator[Document]:
    """The readable documents that have any of these ids."""
    for hit in cluster.get(list(map(layout.key_of, ids)), _FIELDS):
        with suppress(Unreadable):
            yield _document_of(cluster, hit)


def packed_document(cluster: Cluster, id: str, preset: str, stamp: str) -> PackedDocument | None:
    """The document with this id. If it is stale, or a script has edited it, it is analyzed here."""
    key, fields = layout.key_of(id), [*_FIELDS, layout.PACKED, layout.WHOLE, "analysis.stamp"]
    if layout.is_part_key(key) or not (hits := cluster.get([key], fields)):
        return None
    with suppress(KeyError, TypeError, ValueError):
        packed = _whole(source := hits[0]["_source"])
        record = (joined(packed) if packed.passages else packed).record
        if (record.decode(), source["analysis"]["stamp"]) == (source["record"], stamp):
            return packed
    (sources,) = sources_of([_document_of(cluster, hits[0])], preset).values()
    return _whole(sources.document)


def long_record(cluster: Cluster, found: PackedDocument) -> dict[str, Any]:
    """The record of a long document, of which a search has fetched only some passages."""
    for hit in cluster.get([layout.key_of(found.id)], [*_FIELDS, "analysis.version"]):
        if (hit["_source"].get("analysis") or {}).get("version") == found.version:
            return parsed(_document_of(cluster, hit).stored.decode())
    problem = f"the document {found.id[:100]!r} has been changed or deleted since it was found"
    raise Unavailable(f"{cluster.url}: {problem}; search again")


def _whole(source: Json) -> PackedDocument:
    analysis = source["analysis"]
    return PackedDocument.unpack(analysis["whole" if "whole" in analysis else "packed"])


def _document_of(cluster: Cluster, hit: Json) -> Document:
    key, problem = hit["_id"], "it has no record that lipisearch wrote"
    with suppress(KeyError, ValueError, TypeError, AttributeError, RecursionError, LipisearchError):
        source, origin = hit["_source"], f"the stored document {key!r}"
        if "language" in source:
            lang, file = source["language"], int(source.get("file", str(NO_FILE)), 16)
        else:
            lang, file = _FORMAT_1_LANGUAGES.get(str(source.get("lang"))), UNKNOWN_FILE
        record = parsed(source["record"])
        document = Document.again(record, origin, lang if lang in LANGUAGES else None, file)
        if layout.key_of(document.id) == key:
            return document
        problem = f"its record has another id, {document.id[:100]!r}"
    problem = f"the document {key[:100]!r} cannot be read: {problem}"
    unreadable = Unreadable(f"{cluster.url}: {problem}. Delete it, or add it again")
    unreadable.key = key
    raise unreadable


def _scan(cluster: Cluster, query: Json) -> Iterator[Json]:
    """Each hit once, shard by shard, in the order of their last writes.

    Unlike a scroll this keeps no state on the cluster, so any page can be asked for again, of any
    node. A document that is written meanwhile moves to the end, and so is never missed.
    """
    (reply,) = cluster.search([{"size": 0, "track_total_hits": False}])
    body = {"query": query, "_source": _FIELDS, "seq_no_primary_term": True}
    for shard in range(reply["_shards"]["total"]):
        seen, after = set[str](), -1
        while True:
            position = {"sort": ["_seq_no"], "search_after": [after]}
            (page,) = cluster.pages([body | position], PAGE_SIZE, shard)
            yield from (hit for hit in page.hits if hit["_id"] not in seen)
            if page.is_last:
                break
            seen.update(hit["_id"] for hit in page.hits)
            after = page.hits[-1]["_seq_no"]
