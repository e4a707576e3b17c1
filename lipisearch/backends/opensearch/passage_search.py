"""Fetching the passages of long documents that one query needs, and no others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import PASSAGES, Clause, any_of
from lipisearch.backends.opensearch.cluster import PAGE_SIZE, Page
from lipisearch.backends.opensearch.fetched import Fetched
from lipisearch.backends.opensearch.packing import PackedDocument, extended, term_bytes
from lipisearch.backends.opensearch.phrase_checks import MOST_READ
from lipisearch.backends.opensearch.remote_index import BY_ID
from lipisearch.backends.opensearch.scored_queries import ScoredQueries
from lipisearch.backends.opensearch.sources import word_terms
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.passage_hits import PER_DOCUMENT


class Scored(NamedTuple):
    score: float
    part: PackedDocument
    """It has one passage."""

    @property
    def version(self) -> str:
        return self.part.version

    @property
    def key(self) -> str:
        return layout.part_key(self.version, self.part.passages[0].number)


class PassageSearch:
    """For the query with this index in its batch, and with these `terms`."""

    def __init__(self, fetched: Fetched, queries: ScoredQueries, query: int, terms: Array) -> None:
        self._fetched, self._index, self._cluster = fetched, fetched.index, fetched.index.cluster
        self._queries, self._query, self._terms = queries, query, terms

    def completed(self, documents: list[PackedDocument]) -> list[PackedDocument]:
        """Give each long document its best passage, and the query's words that it has anywhere."""
        if not (versions := [x.version for x in documents if x.version]) or not len(self._terms):
            return documents
        within = PASSAGES & any_of(layout.VERSION, versions)
        best = islice(self._firsts(within, len(versions), 0), len(versions))
        return extended(self._with_words(documents), (x.part for x in best))

    def best(self, depth: int, floor: float) -> list[Scored]:
        """The passages that score at least `floor`, and may be among `depth` candidates.

        Their documents are then among the fetched ones, with those passages.
        """
        fetched, firsts, documents = self._fetched, list[Scored](), dict[str, PackedDocument]()
        found = self._firsts(self._index.passages & fetched.of_passages, depth, floor)
        for page in batches(islice(found, depth + MOST_READ), max_items=min(depth, PAGE_SIZE)):
            if unknown := [x.version for x in page if x.version not in fetched.long]:
                hits = self._index.hits(fetched.clause & any_of(layout.VERSION, unknown))
                documents |= {x.version: x for x in self._with_words(fetched.new(hits))}
            documents |= {
                v: fetched.long[v] for v in fetched.long.keys() & {x.version for x in page}
            }
            firsts += (x for x in page if x.version in documents)
            if len(firsts) >= depth:
                break
        chosen = firsts + self._further(firsts, depth, floor)
        fetched.add(extended(list(documents.values()), (x.part for x in chosen)))
        return chosen

    def _firsts(self, within: Clause, size: int, floor: float) -> Iterator[Scored]:
        """The best passage of each document, best first. Such a search has no `search_after`."""
        seen: list[str] = []
        while True:
            rest = within & ~any_of(layout.VERSION, seen)
            page, is_last = self._page(rest, size, floor, {"collapse": {"field": layout.VERSION}})
            yield from page
            if is_last:
                return
            seen += (x.version for x in page)

    def _further(self, firsts: list[Scored], depth: int, floor: float) -> list[Scored]:
        """The next best passages of these documents. One that has its share is asked no more."""
        counts, further = Counter(x.version for x in firsts), list[Scored]()
        seen = [x.key for x in firsts]
        while len(further) < depth:
            room = {version: PER_DOCUMENT - n for version, n in counts.items() if n < PER_DOCUMENT}
            if not room:
                break
            within = PASSAGES & any_of(layout.VERSION, list(room)) & ~any_of("_id", seen)
            page, is_last = self._page(within, min(sum(room.values()), depth // 2 + 1), floor, {})
            for x in page:
                seen.append(x.key)
                counts[x.version] += 1
                further += [x] * (counts[x.version] <= PER_DOCUMENT)
            if is_last:
                break
        return further

    def _page(
        self, within: Clause, size: int, floor: float, more: Json
    ) -> tuple[list[Scored], bool]:
        """Of equal passages, the earlier comes first."""
        body = {"sort": [{"_score": "desc"}, layout.NUMBER, BY_ID], "min_score": floor} | more
        body |= self._index.packed_field

        def ask(_: int) -> list[Page]:
            return self._cluster.pages([body | self._queries.search(self._query, within)], size)

        ((hits, is_last),) = self._cluster.within_clause_limit(ask, within.size)
        return [Scored(hit["sort"][0], self._index.unpacked(hit)) for hit in hits], is_last

    def _with_words(self, documents: list[PackedDocument]) -> list[PackedDocument]:
        """Each word is a named query, and a hit lists the names of those that it matches."""
        if not (long := {layout.order_of(x.id): x.version for x in documents if x.version}):
            return documents
        within = (self._index.counts.searched & any_of(layout.ORDER, list(long))).query
        terms = word_terms(self._terms, PRESETS[self._index.preset])
        words = defaultdict[str, list[int]](list)
        for some in batches(map(str, terms.tolist()), max_items=self._cluster.clause_limit // 2):
            named = [{"term": {layout.TERMS: {"value": x, "_name": x}}} for x in some]
            query = {"bool": {"filter": within, "should": named}}
            body = {"query": query, "sort": [BY_ID], "stored_fields": "_none_"}
            for hit in self._cluster.hits(body, 1 + len(long)):
                words[long[hit["sort"][0]]] += map(int, hit.get("matched_queries", ()))
        return [
            x._replace(words=x.words + term_bytes(np.array(words[x.version]))) if x.version else x
            for x in documents
        ]
