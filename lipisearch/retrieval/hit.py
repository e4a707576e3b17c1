"""A search result."""

from functools import cached_property
from typing import Any, NamedTuple

from lipisearch.derom.languages import LANGUAGES
from lipisearch.indexer.document import searchable
from lipisearch.indexer.segment import Segment
from lipisearch.kernel import Array
from lipisearch.retrieval.highlights import Marked, Span, mark
from lipisearch.retrieval.query import Queries


class Evidence(NamedTuple):
    """A batch's queries and results, and which of its queries a hit answers."""

    segments: list[Segment]
    queries: Queries
    results: Array
    query: int


class Hit:
    """A document that matched. All but `id` and `score` is read when it is first used."""

    def __init__(self, id: str, score: float, rank: int, evidence: Evidence) -> None:
        self.id, self.score = id, score
        self._rank, self._evidence = rank, evidence

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    @cached_property
    def document(self) -> dict[str, Any]:
        """The record as it was added."""
        segment, doc = self._place
        return segment.record(doc)

    @property
    def lang(self) -> str:
        """The language in which the document's Roman words were read."""
        segment, doc = self._place
        return list(LANGUAGES)[int(segment.letters.langs[doc])]

    @property
    def title(self) -> str:
        return searchable(self.document)[0]

    @property
    def snippet(self) -> str:
        """The matching line of the text, as it is written there."""
        return self._marked[1].text

    @property
    def highlights(self) -> list[Span]:
        """The start and end of each matched word in `snippet`."""
        return self._marked[1].highlights

    @property
    def title_highlights(self) -> list[Span]:
        return self._marked[0].highlights

    def to_dict(self) -> dict[str, Any]:
        """What `search --json` prints."""
        shown = ("id", "score", "title", "snippet", "highlights", "title_highlights", "lang")
        metadata = {k: v for k, v in self.document.items() if k not in ("id", "title", "text")}
        return {name: getattr(self, name) for name in shown} | {"metadata": metadata}

    @property
    def _place(self) -> tuple[Segment, int]:
        result = self._evidence.results[self._evidence.query, self._rank]
        return self._evidence.segments[result["segment"]], int(result["doc"])

    @cached_property
    def _marked(self) -> tuple[Marked, Marked]:
        segment, doc = self._place
        start, end = segment.letters.letter_starts[doc : doc + 2]
        letters = segment.letters.letters[start:end]
        places = self._evidence.results[self._evidence.query, self._rank]["places"].tolist()
        _, queries, _, query = self._evidence
        pattern = queries.letters.row(queries.rows[query, segment.letters.langs[doc]])
        return mark(*searchable(self.document), letters, places, queries.terms.row(query), pattern)
