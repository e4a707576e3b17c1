"""The documents that one search has fetched so far, in segments in memory."""

from collections.abc import Iterable

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import Clause
from lipisearch.backends.opensearch.fetched_segments import FetchedSegment, ids_in
from lipisearch.backends.opensearch.packing import PackedDocument
from lipisearch.backends.opensearch.phrase_checks import Phrases
from lipisearch.backends.opensearch.remote_index import RemoteIndex, key_of
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.store.segment import Segment


class Fetched:
    """`clause` has the documents that may be in scope, and `of_passages` their passages."""

    def __init__(
        self, index: RemoteIndex, clause: Clause, of_passages: Clause, phrases: Phrases
    ) -> None:
        self.index, self.clause, self.of_passages = index, clause, of_passages
        self.segments: list[Segment] = []
        self.addresses: dict[str, tuple[int, int]] = {}
        """By `layout.order_of`: the index of a document's segment, and its number there."""
        self.long: dict[str, PackedDocument] = {}
        """By version: the long documents, with the passages that their segments have."""
        self._phrases = phrases

    def new(self, hits: Iterable[Json]) -> list[PackedDocument]:
        """The documents of these hits that have no address yet, if they pass the phrases."""
        return self._phrases.passing(hit for hit in hits if key_of(hit) not in self.addresses)

    def add(self, documents: list[PackedDocument]) -> None:
        """A long document may be added again with more passages, and then has a new address."""
        if documents:
            self.segments.append(segment := FetchedSegment(documents, self.index.whole_record))
            self.long |= {x.version: x for x in documents if x.version}
            for doc, id in enumerate(ids_in(segment)):
                self.addresses[layout.order_of(id)] = len(self.segments) - 1, doc
