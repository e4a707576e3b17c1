"""The documents that one search has fetched so far, in segments in memory."""

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import Clause
from lipisearch.backends.opensearch.fetched_segments import ids_in, segment_of
from lipisearch.backends.opensearch.packing import PackedDocument
from lipisearch.backends.opensearch.phrase_checks import PhraseCheck
from lipisearch.backends.opensearch.remote_index import RemoteIndex, key_of
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.store.segment import Segment

MOST_READ = 10_000
"""A query stops looking for more hits once this many documents have failed its phrases."""


class Fetched:
    """`clause` has the documents that may be in scope, and `of_passages` their passages."""

    def __init__(
        self, index: RemoteIndex, clause: Clause, of_passages: Clause, phrases: list[PhraseCheck]
    ) -> None:
        self.index, self.clause, self.of_passages = index, clause, of_passages
        self.segments: list[Segment] = []
        self.addresses: dict[str, tuple[int, int]] = {}
        """By `layout.order_of`: the index of a document's segment, and its number there."""
        self.long: dict[str, PackedDocument] = {}
        """By version: the long documents, with the passages that their segments have."""
        self._phrases, self._failed = phrases, set[str]()

    def passing(self, documents: list[PackedDocument]) -> list[PackedDocument]:
        for phrase in self._phrases:
            documents = phrase.passing(documents)
        return documents

    def new(self, hits: list[Json]) -> list[PackedDocument]:
        """The documents of these hits that have no address yet, if they pass the phrases."""
        unseen = {key: hit for hit in hits if (key := key_of(hit)) not in self.addresses}
        documents = {k: self.index.unpacked(x) for k, x in unseen.items() if k not in self._failed}
        passed = self.passing(list(documents.values()))
        ids = {document.id for document in passed}
        self._failed.update(key for key, document in documents.items() if document.id not in ids)
        return passed

    def add(self, documents: list[PackedDocument]) -> None:
        """A long document may be added again with more passages, and then has a new address."""
        if documents:
            self.segments.append(segment := segment_of(documents, self.index.whole_record))
            self.long |= {x.version: x for x in documents if x.version}
            for doc, id in enumerate(ids_in(segment)):
                self.addresses[layout.order_of(id)] = len(self.segments) - 1, doc
