"""Checking phrases on fetched documents. A long one is read only where it may have the phrase."""

import json
from collections.abc import Iterable
from functools import reduce
from itertools import accumulate, groupby
from operator import and_
from typing import Any

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import (
    EVERYTHING,
    PASSAGES,
    Clause,
    any_of,
    union,
    with_any_term,
)
from lipisearch.backends.opensearch.fetched_segments import ids_in, segment_of, stitched
from lipisearch.backends.opensearch.packing import PackedDocument, PackedPassage
from lipisearch.backends.opensearch.remote_index import BY_ID, RemoteIndex
from lipisearch.indexer.analysis.cutting import STRIDE
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.document import searchable
from lipisearch.indexer.store.segment import parsed
from lipisearch.queries.syntax import Phrase
from lipisearch.retrieval.filter.phrases import PhraseMatcher
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.tokens import WORD

_FIRST_PAGE = 4
"""For each long document, this many passages are asked for at first."""
_IN_ORDER = [layout.NUMBER, layout.VERSION, BY_ID]
"""Early passages come first, so that a page is spread over all the documents."""
_UNTITLED: dict[str, Any] = {"record": b"{}", "title_length": 0, "letters": b""}


class PhraseCheck:
    """One phrase of a query, which is `wanted` or else excluded."""

    def __init__(self, index: RemoteIndex, phrase: Phrase, wanted: bool) -> None:
        self._index, self._phrase, self.wanted = index, phrase, wanted
        self._matcher = PhraseMatcher(phrase)
        self.possible = self._possible(self._matcher)

    def passing(self, documents: list[PackedDocument]) -> list[PackedDocument]:
        found = self._having([_piece(x, x.passages) if x.passages else x for x in documents])
        if not self._phrase.in_title:
            unread = (x for x in documents if x.passages and x.id not in found)
            found |= self._in_passages({x.version: x for x in unread})
        return [x for x in documents if (x.id in found) == self.wanted]

    def _having(self, pieces: list[PackedDocument]) -> set[str]:
        """The ids of the pieces that have the phrase. A document may have several."""
        if not pieces:
            return set()
        segment = segment_of([x._replace(id=str(i)) for i, x in enumerate(pieces)], fields=False)
        flags = self._matcher.having(segment, np.arange(len(pieces)))
        return {pieces[int(i)].id for i, flag in zip(ids_in(segment), flags, strict=True) if flag}

    def _in_passages(self, pending: dict[str, PackedDocument]) -> set[str]:
        """The phrase's first words lie whole in some passage. The rest may be in those after it."""
        index, found, size = self._index, set[str](), _FIRST_PAGE * len(pending)
        starts = PASSAGES & self._starts() if pending else PASSAGES
        body = {"sort": _IN_ORDER} | index.packed_field
        while pending:
            body["query"] = (starts & any_of(layout.VERSION, list(pending))).query
            (page,) = index.cluster.pages([body], size)
            parts = self._with_following(list(map(index.unpacked, page.hits)))
            pieces = [
                _piece(pending[version]._replace(**_UNTITLED), run)
                for version, same in groupby(parts, lambda x: x.version)
                for run in _runs([x.passages[0] for x in same])
            ]
            found |= self._having(pieces)
            if page.is_last:
                break
            pending = {version: x for version, x in pending.items() if x.id not in found}
            body["search_after"], size = page.hits[-1]["sort"], 2 * size
        return found

    def _starts(self) -> Clause:
        """The passages in which the phrase may start."""
        words = WORD.findall(self._phrase.text)
        count = sum(size <= layout.SURE_OVERLAP for size in accumulate(map(len, words)))
        if not count:
            return EVERYTHING
        opening = PhraseMatcher(Phrase(" ".join(words[:count]), False))
        return self._possible(opening) | any_of(layout.FIELDS, [layout.THIN])

    def _with_following(self, parts: list[PackedDocument]) -> list[PackedDocument]:
        """These passages and those that the phrase may reach into, in order."""
        index, reach = self._index, 1 + 2 * len(self._phrase.text) // STRIDE
        places = {(x.version, x.passages[0].number): x for x in parts}
        wanted = {(version, n + i) for version, n in places for i in range(1, 1 + reach)}
        if keys := [layout.part_key(*place) for place in wanted - places.keys()]:
            body = {"query": any_of("_id", keys).query, "sort": _IN_ORDER} | index.packed_field
            more = map(index.unpacked, index.cluster.hits(body, 1 + len(keys)))
            places |= {(x.version, x.passages[0].number): x for x in more}
        return [places[place] for place in sorted(places)]

    def _possible(self, matcher: PhraseMatcher) -> Clause:
        """The documents or passages whose skeleton terms allow them to contain the phrase.

        The phrase is read only in the languages that the index held when it was last counted. So no
        document that has been added in another language since then is ruled out.
        """

        def in_language(code: str) -> Clause:
            clauses = map(with_any_term, matcher.clauses(list(LANGUAGES).index(code)))
            return reduce(and_, clauses, any_of(layout.LANGUAGE, [code]))

        if not PRESETS[self._index.preset].has_skeletons:
            return EVERYTHING
        held = list(self._index.counts.langs)
        return union([~any_of(layout.LANGUAGE, held), *map(in_language, held)])


def _runs(passages: list[PackedPassage]) -> Iterable[list[PackedPassage]]:
    """Group passages that follow each other."""
    runs = groupby(enumerate(passages), lambda x: x[1].number - x[0])
    return ([passage for _, passage in run] for _, run in runs)


def _piece(document: PackedDocument, run: Iterable[PackedPassage]) -> PackedDocument:
    """A short document whose text is that of some passages in a row."""
    text, letters, _ = stitched(run := list(run))
    title = json.dumps(searchable(parsed(document.record.decode()))[0]).encode()
    return document._replace(
        record=b'{"title": %b, "text": "%b"}' % (title, text),
        letters=document.letters + letters,
        words=b"".join(passage.words for passage in run),
        passages=(),
    )
