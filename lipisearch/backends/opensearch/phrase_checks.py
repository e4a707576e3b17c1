"""Checking phrases on fetched documents. A long one is read only where it may have the phrase."""

from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import accumulate, compress, islice
from operator import and_

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.aggregations import Scan, buckets
from lipisearch.backends.opensearch.clauses import (
    EVERYTHING,
    PASSAGES,
    Clause,
    any_of,
    union,
    with_any_term,
)
from lipisearch.backends.opensearch.cluster import PAGE_SIZE
from lipisearch.backends.opensearch.fetched_segments import FetchedSegment, ids_in
from lipisearch.backends.opensearch.packing import PackedDocument, extended
from lipisearch.backends.opensearch.remote_index import BY_ID, RemoteIndex, key_of
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.analysis.cutting import STRIDE
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.kernels.batching import batches
from lipisearch.queries.syntax import Phrase
from lipisearch.retrieval.filter.phrases import PhraseMatcher
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.tokens import WORD

MOST_READ = 10_000
"""A search gives up on phrases after this many documents, beyond those that it was asked for."""
_FIRST_PAGE = 4
"""For each long document, this many passages are asked for at first."""
_IN_ORDER = [layout.NUMBER, layout.VERSION, BY_ID]
"""Early passages come first, so that a page is spread over all the documents."""


class Phrases:
    """The phrases of a query, each with whether it is wanted or else excluded.

    The counts of facets ask about the same documents many times, so the index keeps the verdicts.
    """

    def __init__(self, index: RemoteIndex, phrases: tuple[tuple[Phrase, bool], ...]) -> None:
        self._index, self._checks = index, [_Check(index, *phrase) for phrase in phrases]
        self._verdicts = index.verdicts(phrases) if phrases else {}
        wanted = [check.possible for check in self._checks if check.wanted]
        self.possible = reduce(and_, wanted, EVERYTHING)
        """No other documents can pass."""
        self._unsure = EVERYTHING if wanted else union(check.possible for check in self._checks)

    def passing(self, hits: Iterable[Json]) -> list[PackedDocument]:
        """The documents of those hits that pass."""
        verdicts, by_key = self._verdicts, {key_of(hit): hit for hit in hits}
        documents = {k: self._index.unpacked(x) for k, x in by_key.items() if verdicts.get(k, True)}
        if not self._checks:
            return list(documents.values())
        unknown = {key: x for key, x in documents.items() if key not in verdicts}
        rest = reduce(lambda some, x: x.passing(some), self._checks, list(unknown.values()))
        passed = {document.id for document in rest}
        verdicts.update((key, document.id in passed) for key, document in unknown.items())
        return [document for key, document in documents.items() if verdicts[key]]

    def checked(self, clause: Clause) -> tuple[Clause, bool]:
        """Those of a clause's `possible` documents that pass, and whether all were checked."""
        if not self._checks:
            return clause, True
        scan = Scan((clause & self._unsure).query, layout.ORDER, descending=True)
        keys = [x.key for x in islice(buckets(self._index.cluster, scan), MOST_READ + 1)]
        unknown = (key for key in keys[:MOST_READ] if key not in self._verdicts)
        for some in batches(unknown, max_items=PAGE_SIZE - 1):
            self.passing(self._index.hits(self._index.counts.searched & any_of(layout.ORDER, some)))
        passed = any_of(layout.ORDER, list(filter(self._verdicts.get, keys[:MOST_READ])))
        return clause & (~self._unsure | passed), len(keys) <= MOST_READ


class _Check:
    def __init__(self, index: RemoteIndex, phrase: Phrase, wanted: bool) -> None:
        self._index, self._phrase, self.wanted = index, phrase, wanted
        self._matcher = PhraseMatcher(phrase)
        self.possible = self._possible(self._matcher)

    def passing(self, documents: list[PackedDocument]) -> list[PackedDocument]:
        found = self._having(documents)
        if not self._phrase.in_title:
            found |= self._in_passages([x for x in documents if x.version and x.id not in found])
        return [x for x in documents if (x.id in found) == self.wanted]

    def _having(self, documents: list[PackedDocument]) -> set[str]:
        """The ids of those that have the phrase in what has been fetched of them."""
        if not documents:
            return set()
        segment = FetchedSegment(documents)
        flags = self._matcher.having(segment, np.arange(len(documents)))
        return set(compress(ids_in(segment), flags))

    def _in_passages(self, pending: list[PackedDocument]) -> set[str]:
        """The phrase's first words lie whole in some passage. The rest may be in those after it."""
        index, found, size = self._index, set[str](), _FIRST_PAGE * len(pending)
        body = {"sort": _IN_ORDER} | index.packed_field
        while pending:
            within = any_of(layout.VERSION, [x.version for x in pending])
            (page,) = index.cluster.pages([body | {"query": (self._starts & within).query}], size)
            parts = self._with_following(list(map(index.unpacked, page.hits)))
            versions = {x.version for x in parts}
            found |= self._having(extended([x for x in pending if x.version in versions], parts))
            if page.is_last:
                break
            pending = [x for x in pending if x.id not in found]
            body["search_after"], size = page.hits[-1]["sort"], 2 * size
        return found

    @cached_property
    def _starts(self) -> Clause:
        """The passages in which the phrase may start."""
        words = WORD.findall(self._phrase.text)
        count = sum(size <= layout.SURE_OVERLAP for size in accumulate(map(len, words)))
        if not count:
            return PASSAGES
        opening = PhraseMatcher(Phrase(" ".join(words[:count]), False))
        return PASSAGES & (self._possible(opening) | any_of(layout.FIELDS, [layout.THIN]))

    def _with_following(self, parts: list[PackedDocument]) -> list[PackedDocument]:
        """These passages, and those that the phrase may reach into from them."""
        index, reach = self._index, 1 + 2 * len(self._phrase.text) // STRIDE
        places = {(x.version, x.passages[0].number) for x in parts}
        wanted = {(version, n + i) for version, n in places for i in range(1, 1 + reach)}
        keys = [layout.part_key(*place) for place in wanted - places]
        body = {"query": any_of("_id", keys).query, "sort": _IN_ORDER} | index.packed_field
        return [
            *parts,
            *map(index.unpacked, index.cluster.hits(body, 1 + len(keys)) if keys else ()),
        ]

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
