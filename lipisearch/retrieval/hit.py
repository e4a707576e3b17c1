"""A search result."""

from collections.abc import Iterable
from typing import Any

from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.indexer.document import searchable
from lipisearch.indexer.schema import metadata_of
from lipisearch.indexer.store.segment import Segment
from lipisearch.retrieval.candidates import PARTS
from lipisearch.retrieval.dense.nearness import DENSE_PART, Nearness
from lipisearch.retrieval.highlight.excerpts import Span
from lipisearch.retrieval.highlight.marks import Marks, Position
from lipisearch.retrieval.hit_source import Source, mark
from lipisearch.retrieval.lazy import lazy
from lipisearch.retrieval.query_parts import QueryPart
from lipisearch.retrieval.translated_similarity import translated_similarity

_EXPLAINED = "query_parts", "metadata_highlights"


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
        return {name: getattr(self, name) for name in (*shown, *_EXPLAINED, "_head", "_marks")}

    @lazy
    def document(self) -> dict[str, Any]:
        """The record as it was added. Nothing else of a hit reads all of a long text."""
        segment, doc = self.address
        return self._head if segment.bounds_of(doc) is None else segment.record(doc)

    @property
    def metadata(self) -> dict[str, Any]:
        """The record without its id, title and text."""
        return metadata_of(self._head)

    @lazy
    def lang(self) -> str:
        """The code of the document's Indic language, or `en` or `other`."""
        segment, doc = self.address
        return LABELS[int(segment.detected.labels.item(doc))]

    @lazy
    def script(self) -> str:
        """The script of most of the document's words."""
        segment, doc = self.address
        return SCRIPTS[int(segment.detected.scripts.item(doc))]

    @property
    def title(self) -> str:
        return searchable(self._head)[0]

    @property
    def snippet(self) -> str:
        """The matching line of the text, as it is written there."""
        return self._marks.snippet

    @property
    def highlights(self) -> list[Span]:
        """The start and end of each matched word in `snippet`."""
        return self._marks.highlights

    @property
    def position(self) -> Position:
        """Where in the whole text the snippet's matching words are."""
        return self._marks.position

    @property
    def title_highlights(self) -> list[Span]:
        return self._marks.title_highlights

    @lazy
    def metadata_highlights(self) -> dict[str, list[str]]:
        """By the key of a metadata value, the names in it that the query matched."""
        if not self._candidate["names"]:
            return {}
        queries, query = self.source.queries, self.source.query
        is_unmarked = not (self.highlights or self.title_highlights)  # a hit shows why it is one
        return queries.matched_values(query, self._candidate, self.metadata, is_unmarked)

    @lazy
    def query_parts(self) -> list[QueryPart]:
        """The query, cut into the parts that this document explains and those that it does not."""
        return self.source.queries.parts_in(self.source.query, self.address[0], self._candidate)

    @lazy
    def parts(self) -> dict[str, float]:
        """The named parts that add up to the score."""
        parts = dict(zip(PARTS, self._candidate["parts"].tolist(), strict=True))
        return parts if self.source.neighbours is None else parts | {DENSE_PART: self.nearness.part}

    @lazy
    def nearness(self) -> Nearness:
        """What the index's vectors say about the document. It is all zeros without them."""
        return self.source.nearness(self._rank)

    @lazy
    def translated_similarity(self) -> float:
        """The fraction of the query's words that it has, or 0 unless it has some by translation."""
        return translated_similarity(self.source.queries.batch, self.source.query, *self.address)

    @lazy
    def similarity(self) -> float:
        """How much of the query the title or text and the names explain, from 0 to 1.

        It is the best of the alignment's similarity, the fraction of the words that the hit has if
        some are translated, and how near an encoder finds the best sentence in meaning.
        """
        lexical = min(
            max(*self._candidate["similarities"].tolist(), self.translated_similarity), 1.0
        )
        return max(lexical, self.nearness.similarity) if self.source.neighbours else lexical

    def to_dict(self) -> dict[str, Any]:
        """What `search --json` prints."""
        snippet, highlights, title_highlights, (start, end, line) = self._marks
        fields = {
            "id": self.id,
            "score": self.score,
            "title": self.title,
            "snippet": snippet,
            "highlights": highlights,
            "title_highlights": title_highlights,
            "lang": self.lang,
            "script": self.script,
            "position": {"start": start, "end": end, "line": line},
            "metadata": self.metadata,
            "metadata_highlights": self.metadata_highlights,
        }
        return (
            fields | {"copies": [hit.to_dict() for hit in self.copies]} if self.copies else fields
        )

    def with_parts(self, parts: dict[str, float]) -> "Hit":
        """A copy whose score is the sum of these parts. `copy.copy` would load all of the hit."""
        hit = object.__new__(Hit)
        vars(hit).update(vars(self), parts=parts, score=sum(parts.values()))
        return hit

    @property
    def _candidate(self) -> Any:
        return self.source.candidates[self._rank]

    @lazy
    def address(self) -> tuple[Segment, int]:
        """The document's segment, and its number there."""
        hit = self._candidate
        return self.source.segments[hit["segment"]], int(hit["doc"])

    @lazy
    def _head(self) -> dict[str, Any]:
        return self.source.head(self._rank, *self.address)

    @lazy
    def _marks(self) -> Marks:
        return self.source.marks(self._rank)


def highlight(hits: Iterable[Hit]) -> None:
    """Work out these hits' snippets now. It is faster together, even for several queries."""
    mark((hit.source, hit._rank) for hit in hits)
