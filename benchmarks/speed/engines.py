"""What the benchmark asks of an engine, and lipisearch's three ways of answering."""

from abc import ABC, abstractmethod
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from benchmarks.speed.workload import GRAMS, Query, Workload
from lipisearch import BM25, Index, index_files
from lipisearch.backends.local.scope import LocalScope
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernels.batching import batches
from lipisearch.kernels.ragged import starts_of
from lipisearch.kernels.threads import spread
from lipisearch.queries import syntax
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import ids_of

K = 10
_BATCH = 150
K1, B = 1.2, 0.75
"""tantivy has no other BM25."""
WARM_UP = (
    "ek do teen char",
    "amar tomar",
    "एक दो तीन",
    "আমার তোমার",
    "ekdoteen amartomaar",
    "one two three four five six seven",
)
"""Enough for lipisearch to load its models, its tables of translations and its kernels."""

Results = list[list[tuple[str, float]]]


class Engine(ABC):
    """Only `build` and `search` are timed, each in a new process."""

    name: ClassVar[str]
    warm_up: ClassVar = 200
    """Dev queries that are searched first, for compilers and the file cache."""
    sample: ClassVar[int | None] = None
    """A slow engine gets this many queries, and one round."""

    def __init__(self, work: Workload, preset: str, threads: int) -> None:
        self.work, self.preset, self.threads = work, preset, threads
        self.folder = work.folder / f"{self.name.split()[0]}-{preset}"

    def load(self) -> None:  # noqa: B027
        """Import and compile what `build` needs."""

    @abstractmethod
    def build(self) -> None: ...

    @abstractmethod
    def open(self) -> None: ...

    def prepare(self, query: Query) -> Any:
        """The query as `search` takes it."""
        return query.terms[self.preset]

    @abstractmethod
    def search(self, queries: list[Any]) -> Any: ...

    @abstractmethod
    def results(self, found: Any) -> Results:
        """Ids and scores, from what `search` gave."""

    def size(self) -> int:
        """The bytes that searching needs, without stored documents."""
        return sum(path.stat().st_size for path in self.files())

    def files(self) -> list[Path]:
        return list(self.folder.iterdir())


class Default(Engine):
    """The whole product: raw text in, for documents and for queries."""

    name = "lipisearch"
    warm_up = 1
    """More would fill its caches of words and postings."""

    def build(self) -> None:
        index_files([self.work.source], self.folder, preset=DEFAULT)

    def open(self) -> None:
        self.index = Index.open(self.folder)
        self.index.search_many(WARM_UP)

    def prepare(self, query: Query) -> Any:
        return query.text

    def search(self, queries: list[Any]) -> Any:
        return self.index.search_many(queries, K)

    def results(self, found: Any) -> Results:
        return [[(hit.id, hit.score) for hit in hits] for hits in found]

    def size(self) -> int:
        return super().size() - sum(len(s.store.records) for s in Snapshot(self.folder).segments)


class ReadyText(Default):
    """BM25 alone, from text that is deromanized already. It still makes the n-grams."""

    name = "lipisearch BM25 from text"

    def build(self) -> None:
        index_files([self.work.native], self.folder, preset=GRAMS)

    def prepare(self, query: Query) -> Any:
        return query.native

    def search(self, queries: list[Any]) -> Any:
        return self.index.search_many(queries, K, scorer=BM25(K1, B))


class ReadyTerms(ReadyText):
    """The same index, searched as the peers are: by ready-made terms."""

    name = "lipisearch BM25"

    def open(self) -> None:
        self.snapshot = Snapshot(self.folder)

    def prepare(self, query: Query) -> Any:
        terms = np.array([int(term, 16) for term in query.terms[self.preset]], np.int64)
        return np.unique(terms, return_counts=True)

    def search(self, queries: list[Any]) -> Any:
        parts = list(batches(queries, max_items=_BATCH))
        return list(chain.from_iterable(spread(self._search, parts)))

    def _search(self, queries: list[Any]) -> Any:
        terms, counts = zip(*queries, strict=True)
        batch = WeightedTerms(np.concatenate(terms), starts_of(terms), np.concatenate(counts) * 1.0)
        scope = LocalScope(self.snapshot, syntax.Query(""))
        best = scope.first_stage(batch, BM25(K1, B), False).best(K)
        return list(zip(ids_of(best, self.snapshot.segments), best["score"], strict=True))

    def results(self, found: Any) -> Results:
        return [list(zip(ids, scores.tolist(), strict=False)) for ids, scores in found]
