"""The documents on the cluster that pass a query's conditions."""

from lipisearch.backends.opensearch import estimating, layout
from lipisearch.backends.opensearch.clauses import (
    EVERYTHING,
    Clause,
    Filters,
    any_of,
    with_any_term,
    with_ids,
)
from lipisearch.backends.opensearch.fetched import Fetched
from lipisearch.backends.opensearch.matches import RemoteMatches
from lipisearch.backends.opensearch.phrase_checks import Phrases
from lipisearch.backends.opensearch.ranking import RemoteStage
from lipisearch.backends.opensearch.remote_index import RemoteIndex
from lipisearch.errors import LipisearchError
from lipisearch.queries.syntax import Ids, Phrase, Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.filter.fields import passing
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.matches import Matching


class RemoteScope:
    """Filters are clauses. Phrases are checked on the documents that are fetched."""

    def __init__(self, index: RemoteIndex, query: Query) -> None:
        self._index, phrases, filters = index, [], EVERYTHING
        for test, wanted in query.conditions():
            if isinstance(test, Phrase):
                phrases.append((test, wanted))
            elif isinstance(test, Ids):
                filters &= with_ids(test.ids) if wanted else ~with_ids(test.ids)
            else:
                (clause,) = passing(test, index.fields, [Filters()])
                filters &= clause if wanted else ~clause
        self._phrases = Phrases(index, tuple(phrases))
        self._clause = index.counts.searched & filters & self._phrases.possible
        if self._clause.size > index.cluster.clause_limit // 2:
            raise LipisearchError("the filters have too many words for OpenSearch")
        of_passages = filters | any_of(layout.FIELDS, [layout.UNFILTERED])
        self._fetched = Fetched(index, self._clause, of_passages, self._phrases)
        self.segments = self._fetched.segments

    def first_stage(self, terms: WeightedTerms, scorer: Scorer, match_all: bool) -> RemoteStage:
        """Passages compete with documents by their scores, so an index with any stays exact."""
        index = self._index
        is_large = index.doc_count >= estimating.FEWEST_PER_SHARD * index.counts.shards
        is_exact = match_all or not scorer.is_bounded or index.counts.parts[layout.PASSAGE]
        stage = estimating.EstimatingStage if is_large and not is_exact else RemoteStage
        return stage(self._fetched, terms, scorer, match_all)

    def matches(self, matching: Matching) -> RemoteMatches:
        clause, is_exact = self._phrases.checked(self._clause & self._wanted(matching))
        return RemoteMatches(self._index, clause, is_exact)

    def _wanted(self, matching: Matching) -> Clause:
        """Past the cluster's limit, further words are not asked for. So many leave few matches."""
        wanted, room = EVERYTHING, self._index.cluster.clause_limit // 2
        for clause in map(with_any_term, matching.clauses):
            if wanted.size + clause.size < room:
                wanted &= clause
        return wanted | with_ids(matching.ids) if matching.clauses else EVERYTHING
