"""The documents on the cluster that pass a query's conditions."""

from functools import reduce
from itertools import islice
from operator import and_

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import (
    EVERYTHING,
    Clause,
    Filters,
    any_of,
    union,
    with_any_term,
    with_ids,
)
from lipisearch.backends.opensearch.cluster import PAGE_SIZE
from lipisearch.backends.opensearch.fetched import MOST_READ, Fetched
from lipisearch.backends.opensearch.matches import RemoteMatches
from lipisearch.backends.opensearch.phrase_checks import PhraseCheck
from lipisearch.backends.opensearch.ranking import RemoteStage
from lipisearch.backends.opensearch.remote_index import RemoteIndex
from lipisearch.errors import LipisearchError
from lipisearch.kernels.batching import batches
from lipisearch.queries.syntax import Ids, Phrase, Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.browse.matches import Matching
from lipisearch.retrieval.filter.fields import passing
from lipisearch.retrieval.lexical.scorers import Scorer


class RemoteScope:
    """Filters are clauses. Phrases are checked on the documents that are fetched."""

    def __init__(self, index: RemoteIndex, query: Query) -> None:
        self._index, self._phrases, filters = index, list[PhraseCheck](), EVERYTHING
        for test, wanted in query.conditions():
            if isinstance(test, Phrase):
                self._phrases.append(PhraseCheck(index, test, wanted))
            elif isinstance(test, Ids):
                filters &= with_ids(test.ids) if wanted else ~with_ids(test.ids)
            else:
                (clause,) = passing(test, index.fields, [Filters()])
                filters &= clause if wanted else ~clause
        required = (phrase.possible for phrase in self._phrases if phrase.wanted)
        self._clause = reduce(and_, required, index.counts.searched & filters)
        if self._clause.size > index.cluster.clause_limit // 2:
            raise LipisearchError("the filters have too many words for OpenSearch")
        of_passages = filters | any_of(layout.FIELDS, [layout.UNFILTERED])
        self._fetched = Fetched(index, self._clause, of_passages, self._phrases)
        self.segments = self._fetched.segments

    def first_stage(self, terms: WeightedTerms, scorer: Scorer, match_all: bool) -> RemoteStage:
        return RemoteStage(self._fetched, terms, scorer, match_all)

    def matches(self, matching: Matching) -> RemoteMatches:
        """Of the documents that may have a phrase, only the first `MOST_READ` are checked."""
        index, clause = self._index, self._clause & self._wanted(matching)
        if not self._phrases:
            return RemoteMatches(index, clause, True)
        unsure = EVERYTHING
        if not any(phrase.wanted for phrase in self._phrases):
            unsure = union(phrase.possible for phrase in self._phrases)
        hits, ids = index.hits(clause & unsure), list[str]()
        for page in batches(islice(hits, MOST_READ), max_items=PAGE_SIZE):
            ids += (x.id for x in self._fetched.passing(list(map(index.unpacked, page))))
        return RemoteMatches(index, clause & (~unsure | with_ids(ids)), next(hits, None) is None)

    def _wanted(self, matching: Matching) -> Clause:
        """Past the cluster's limit, further words are not asked for. So many leave few matches."""
        wanted, room = EVERYTHING, self._index.cluster.clause_limit // 2
        for clause in map(with_any_term, matching.clauses):
            if wanted.size + clause.size < room:
                wanted &= clause
        return wanted | with_ids(matching.ids) if matching.clauses else EVERYTHING
