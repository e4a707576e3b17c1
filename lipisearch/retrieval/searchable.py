"""What a retriever needs from an index. Each back end provides it."""

from typing import Protocol

from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array
from lipisearch.queries.analysis import IndexStatistics
from lipisearch.queries.syntax import Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.lexical.first_stage import FirstStage
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.matches import Matches, Matching


class Scope(Protocol):
    """The documents that pass a query's conditions."""

    segments: list[Segment]  # candidates point into these; a first stage may append to them

    def first_stage(self, terms: WeightedTerms, scorer: Scorer, match_all: bool) -> FirstStage: ...

    def matches(self, matching: Matching) -> Matches: ...


class Searchable(IndexStatistics, Protocol):
    candidates_per_batch: int
    encoder: EncoderId | None  # with one, its first stage is also a `dense.fusing.Stage`

    @property
    def fields(self) -> FieldCatalog: ...

    def scope(self, query: Query) -> Scope: ...

    def term_statistics(self, terms: Array) -> tuple[Array, Array]:
        """How many documents have each term, and how often it occurs in all of them."""
