"""The back end for an index on OpenSearch."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from lipisearch.backends.local.backend import LocalBackend
from lipisearch.backends.opensearch import migration
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.counts import Counts
from lipisearch.backends.opensearch.fetched_segments import FetchedSegment
from lipisearch.backends.opensearch.mapping import Mapping
from lipisearch.backends.opensearch.remote_index import RemoteIndex
from lipisearch.backends.opensearch.scope import RemoteScope
from lipisearch.backends.opensearch.stored_choices import read_choices
from lipisearch.backends.opensearch.stored_documents import packed_document, stored_documents
from lipisearch.backends.opensearch.transport import Denied
from lipisearch.backends.opensearch.value_lists import ValueLists
from lipisearch.backends.protocol import Backend
from lipisearch.derom.fingerprints import digest_of
from lipisearch.errors import LipisearchError, refuse
from lipisearch.formats.messages import log
from lipisearch.indexer import writer
from lipisearch.indexer.document import Document
from lipisearch.indexer.inspection import Summary
from lipisearch.indexer.store.segment import Segment
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.lexical.scorers import BM25, Scorer

_T = TypeVar("_T")


def open_index(cluster: Cluster, lists: ValueLists) -> Backend:
    """An index of another version is migrated or, if this client may not write, copied."""
    mapping = Mapping.read(cluster)
    try:
        return OpenSearch(cluster, *migration.up_to_date(cluster, mapping), lists)
    except Denied:
        return LocalCopy(cluster, mapping.preset, lists)


class OpenSearch(RemoteIndex):
    """Searches see the documents as they are now, and `latest` brings the counts up to date."""

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.counts.labels, self.counts.scripts, self.fields.counts)

    @property
    def digest(self) -> str:
        return digest_of([f"{self.mapping.stamp} {self.doc_count} {self.counts.sums[1]}"])

    def latest(self) -> Backend:
        counts = Counts.take(self.cluster, self.preset)
        if counts == self.counts:
            return self
        if counts.stale == self.counts.stale and Mapping.read(self.cluster) == self.mapping:
            return OpenSearch(self.cluster, self.mapping, counts, self.lists)
        return open_index(self.cluster, self.lists)

    def if_latest(self, work: Callable[[Backend], _T]) -> _T | None:
        return self.counts.still_true().result_of(lambda: work(self))

    def check(self, scorer: Scorer) -> None:
        if scorer not in (scorers := self.mapping.scorers):
            names = (
                f"bm25 with k1 {x.k1} and b {x.b}" if isinstance(x, BM25) else "dfr-g with mu 800"
                for x in scorers
            )
            raise LipisearchError(f"on OpenSearch, this index's scorer is {', or '.join(names)}")

    def scope(self, query: Query) -> RemoteScope:
        return RemoteScope(self, query)

    def find(self, id: str) -> tuple[Segment, int] | None:
        found = packed_document(self.cluster, id, self.preset, self.mapping.stamp)
        return (FetchedSegment([found]), 0) if found and found.id == id else None

    def documents(self) -> Iterator[Document]:
        return stored_documents(self.cluster, refuse)


class LocalCopy(LocalBackend):
    """The documents of an index that needs a migration, analyzed into a temporary folder."""

    def __init__(self, cluster: Cluster, preset: str, lists: ValueLists) -> None:
        self._lists = lists
        self._cluster, self._counts = cluster, Counts.take(cluster, preset)
        log.warning(
            "The index was made by another version and is read-only, so each opening converts a "
            "copy. Run `lipisearch reindex --index %s` once with write access.",
            cluster.url,
        )
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        writer.create(folder, preset, read_choices(cluster))
        with migration.leaving_out() as on_bad:
            writer.add(folder, stored_documents(cluster, on_bad))
        super().__init__(folder)

    def if_latest(self, work: Callable[[Backend], _T]) -> _T | None:
        """The work would send no request that could tell."""
        return None

    def latest(self) -> Backend:  # type: ignore[override]
        """A change makes a new copy, unless it is only another client's migration under way."""
        now, before = Counts.take(self._cluster, self.preset), self._counts
        is_migrating = 0 < now.stale < before.stale
        is_migrating &= now.langs.total() + now.stale == before.langs.total() + before.stale
        return self if now == before or is_migrating else open_index(self._cluster, self._lists)
