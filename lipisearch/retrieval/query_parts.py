"""Telling a user which words of a query one hit explains, and by what."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from lipisearch.indexer.schema import fields_of
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import UNEXPLAINED, Parts, parts_around
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.retrieval.names.marking import terms_in
from lipisearch.retrieval.names.searched import SearchedNames
from lipisearch.text.tokens import WORD

_TIE = 0.05  # names that explain a query about as well as the text does are what is shown
_Label = tuple[str | None, str | None]


class QueryPart(NamedTuple):
    """Some consecutive words of a query, which stand at `start:end` in it."""

    text: str
    start: int
    end: int
    field: str | None
    """What has them: `title`, `text` or a metadata field. None if the hit does not."""
    value: str | None
    """The field's value that they match, as the document wrote it."""


class Queries(NamedTuple):
    """A batch of queries, as the ranking understood them."""

    texts: Sequence[str]
    batch: QueryBatch
    parts: Parts
    searched: SearchedNames

    def names(self, query: int) -> Array:
        """The `NAME` records of one query."""
        return self.parts.names.row(query)

    def parts_in(self, query: int, segment: Segment, hit: Any) -> list[QueryPart]:
        """Outside the aligned stretch, a word counts as text if the document has it anywhere."""
        text, source = self.texts[query], _source_of(hit)
        words = list(WORD.finditer(text))
        has = self._has_words(query, segment, hit)
        labels: list[_Label] = [("text" if has_it else None, None) for has_it in has]
        first, end = hit["words"][source].tolist()
        labels[first:end] = [("title" if source == TITLE else "text", None)] * (end - first)
        for name in self.used(query, hit, source):
            labels[name["first"] : name["end"]] = [self._label(name)] * (
                name["end"] - name["first"]
            )
        parts = []
        for label, run in groupby(zip(labels, words, strict=False), lambda pair: pair[0]):
            start, *_, stop = (offset for _, word in run for offset in word.span())
            parts.append(QueryPart(text[start:stop], start, stop, *label))
        return parts

    def matched_values(
        self, query: int, hit: Any, metadata: Mapping[str, Any], weak_too: bool
    ) -> dict[str, list[str]]:
        """By the record's own key, the names in its value that explain words of the query.

        If there is none, `weak_too` asks for those that matched too poorly to explain any.
        """
        chosen = self.used(query, hit, _source_of(hit))
        chosen = self.names(query) if weak_too and not len(chosen) else chosen
        used = {(x["first"], x["end"]) for x in chosen}
        labels = [
            self._label(name)
            for bit, name in enumerate(self.names(query))
            if hit["names"] >> bit & 1 and (name["first"], name["end"]) in used
        ]
        found = {
            key: [
                name
                for field, text, _ in fields_of({key: value})
                for label, name in dict.fromkeys(labels)
                if label == field and name in text
            ]
            for key, value in metadata.items()
        }
        return {key: list(dict.fromkeys(names)) for key, names in found.items() if names}

    def _label(self, name: Any) -> tuple[str, str]:
        entry, searched = name["entry"], self.searched
        return searched.fields[searched.entries["field"][entry]], searched.texts[entry]

    def used(self, query: int, hit: Any, source: int) -> Array:
        """The query's names in the cheapest cut around this source's span."""
        if not hit["names"]:
            return self.names(query)[:0]
        row = self._row(query, hit)
        cut = parts_around(self.parts, query, row, hit, source)[:, 2]
        used: Array = self.names(query)[cut[cut != UNEXPLAINED]]
        return used

    def _row(self, query: int, hit: Any) -> int:
        return int(hit["row"]) if hit["is_rescored"] else int(self.batch.rows[query, 0])

    def _has_words(self, query: int, segment: Segment, hit: Any) -> list[bool]:
        """Whether the document has each word in some spelling or inflection, or a translation."""
        analysis, blends, row = self.batch.analysis, self.batch.terms.blends, self._row(query, hit)
        words = slice(*analysis.starts[row : row + 2])
        readings = analysis.readings[words]
        spoken = analysis.spoken[np.where(readings < 0, readings[:, :1], readings)]
        terms = np.hstack(
            [analysis.written[words], spoken.reshape(len(readings), 2 * readings.shape[1])]
        )
        has: Any = (
            terms_in(segment, hit["doc"], terms.ravel()).reshape(terms.shape) & (terms > 0)
        ).any(1)
        for blend in range(*blends.starts[query : query + 2]) if len(blends.weights) else ():
            if terms_in(segment, hit["doc"], blends.members.row(blend)).any():
                has[slice(*blends.words[blend])] = True
        flags: list[bool] = has.tolist()
        return flags


def _source_of(hit: Any) -> int:
    """What explains most of the query. A span that was too weak to keep does not count."""
    has_span = [*(hit["spans"][:, 1] > 0), True]
    return max(
        (NAMES, TITLE, TEXT),
        key=lambda x: hit["similarities"][x] * has_span[x] + _TIE * (x == NAMES),
    )
