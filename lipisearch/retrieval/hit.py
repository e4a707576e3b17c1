"""A search result."""

from functools import cached_property
from typing import Any, NamedTuple

from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.indexer.document import searchable
from lipisearch.indexer.schema import metadata_of
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import PARTS
from lipisearch.retrieval.dense.nearness import DENSE_PART, Nearness, Neighbours
from lipisearch.retrieval.highlight.snippets import Marked, Position, Span, marked
from lipisearch.retrieval.highlight.words import WordMatcher
from lipisearch.retrieval.query_parts import Queries, QueryPart
from lipisearch.retrieval.translated_similarity import translated_similarity

_EXPLAINED = "query_parts", "metadata_highlights"


class Source(NamedTuple):
    """What all the hits of one query share."""

    segments: list[Segment]
    candidates: Array
    neighbours: Neighbours | None  # None if no vectors are used
    matcher: WordMatcher
    queries: Queries
    query: int  # its index in `queries`


class Hit:
    """A document that matched. Everything but `id` and `score` is worked out on first use."""

    copies: tuple["Hit", ...] = ()  # the hits that `collapse` grouped with this one

    def __init__(self, id: str, score: float, rank: int, source: Source) -> None:
        self.id, self.score = id, score
        self._rank, self.source = rank, source

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickled hit carries all that it shows, and no longer needs its index."""
        shown = ("id", "score", "copies", "document", "lang", "script", "parts", "similarity")
        return {name: getattr(self, name) for name in (*shown, *_EXPLAINED, "_head", "_marked")}

    @cached_property
    def document(self) -> dict[str, Any]:
        """The record as it was added. Nothing else of a hit reads all of a long text."""
        segment, doc = self.address
        return self._head if segment.bounds_of(doc) is None else segment.record(doc)

    @property
    def metadata(self) -> dict[str, Any]:
        """The record without its id, title and text."""
        return metadata_of(self._head)

    @cached_property
    def lang(self) -> str:
        """The code of the document's Indic language, or `en` or `other`."""
        segment, doc = self.address
        return LABELS[int(segment.detected.labels[doc])]

    @cached_property
    def script(self) -> str:
        """The script of most of the document's words."""
        segment, doc = self.address
        return SCRIPTS[int(segment.detected.scripts[doc])]

    @property
    def title(self) -> str:
        return searchable(self._head)[0]

    @property
    def snippet(self) -> str:
        """The matching line of the text, as it is written there."""
        return self._marked[1].text

    @property
    def highlights(self) -> list[Span]:
        """The start and end of each matched word in `snippet`."""
        return self._marked[1].highlights

    @property
    def position(self) -> Position:
        """Where in the whole text the snippet's matching words are."""
        return self._marked[2]

    @property
    def title_highlights(self) -> list[Span]:
        return self._marked[0].highlights

    @cached_property
    def metadata_highlights(self) -> dict[str, list[str]]:
        """By the key of a metadata value, the names in it that the query matched."""
        *_, queries, query = self.source
        if not self._candidate["names"]:
            return {}
        is_unmarked = not (self.highlights or self.title_highlights)  # a hit shows why it is one
        return queries.matched_values(query, self._candidate, self.metadata, is_unmarked)

    @cached_property
    def query_parts(self) -> list[QueryPart]:
        """The query, cut into the parts that this document explains and those that it does not."""
        *_, queries, query = self.source
        return queries.parts_in(query, self.address[0], self._candidate)

    @cached_property
    def parts(self) -> dict[str, float]:
        """The named parts that add up to the score."""
        parts = dict(zip(PARTS, self._candidate["parts"].tolist(), strict=True))
        return parts if self.source.neighbours is None else parts | {DENSE_PART: self.nearness.part}

    @cached_property
    def nearness(self) -> Nearness:
        """What the index's vectors say about the document. It is all zeros without them."""
        address = int(self._candidate["segment"]), int(self._candidate["doc"])
        return (self.source.neighbours or {}).get(address, Nearness())

    @cached_property
    def similarity(self) -> float:
        """How much of the query the title or text and the names explain, from 0 to 1.

        It is the best of the alignment's similarity, the fraction of the words that the hit has if
        some are translated, and how near an encoder finds the best sentence in meaning.
        """
        *_, queries, query = self.source
        translated = translated_similarity(queries.batch, query, *self.address)
        lexical = min(max(float(self._candidate["similarities"].max()), translated), 1.0)
        return max(lexical, self.nearness.similarity) if self.source.neighbours else lexical

    def to_dict(self) -> dict[str, Any]:
        """What `search --json` prints."""
        shown = ("id", "score", "title", "snippet", "highlights", "title_highlights", "lang")
        fields = {name: getattr(self, name) for name in (*shown, "script")}
        fields |= {"position": self.position._asdict(), "metadata": self.metadata}
        fields["metadata_highlights"] = self.metadata_highlights
        return fields | ({"copies": [hit.to_dict() for hit in self.copies]} if self.copies else {})

    def with_parts(self, parts: dict[str, float]) -> "Hit":
        """A copy whose score is the sum of these parts. `copy.copy` would load all of the hit."""
        hit = object.__new__(Hit)
        vars(hit).update(vars(self), parts=parts, score=sum(parts.values()))
        return hit

    @property
    def _candidate(self) -> Any:
        return self.source.candidates[self._rank]

    @cached_property
    def address(self) -> tuple[Segment, int]:
        """The document's segment, and its number there."""
        hit = self._candidate
        return self.source.segments[hit["segment"]], int(hit["doc"])

    @cached_property
    def _head(self) -> dict[str, Any]:
        segment, doc = self.address
        return segment.head(doc)

    @cached_property
    def _marked(self) -> tuple[Marked, Marked, Position]:
        hit, is_dense = self._candidate, self.source.neighbours
        sentence = self.nearness.shown_beside(hit["parts"].sum()) if is_dense else None
        aligned = hit["spans"], hit["similarities"]
        return marked(*self.address, self._head, self.source.matcher, *aligned, sentence)
