"""The back end for an index in a folder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from lipisearch.backends.local.scope import LocalScope
from lipisearch.derom.fingerprints import digest_of
from lipisearch.errors import LipisearchError
from lipisearch.indexer.document import Document
from lipisearch.indexer.inspection import Summary, summary_of
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.store import manifest
from lipisearch.indexer.store.segment import Segment, encoded
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.lexical.scorers import Scorer, default_scorer


class LocalBackend(Snapshot):
    candidates_per_batch = 32_000

    def __init__(self, folder: Path, opened: Iterable[Segment] = ()) -> None:
        self._folder, self._commit = folder, _commit_of(folder)
        super().__init__(folder, opened)
        self.scorer = default_scorer(self.preset)

    @cached_property
    def summary(self) -> Summary:
        return summary_of(self.segments, self.fields)

    @cached_property
    def digest(self) -> str:
        return digest_of(sorted(segment.digest for segment in self.segments))

    def latest(self) -> "LocalBackend":
        is_same = _commit_of(self._folder) == self._commit
        return self if is_same else LocalBackend(self._folder, self.segments)

    def check(self, scorer: Scorer) -> None:
        """A folder supports every scorer."""

    def scope(self, query: Query) -> LocalScope:
        return LocalScope(self, query)

    def term_statistics(self, terms: Array) -> tuple[Array, Array]:
        df, cf = np.sum([segment.term_statistics(terms) for segment in self.segments], axis=0)
        return df, cf

    def find(self, id: str) -> tuple[Segment, int] | None:
        for segment in self.segments:
            if (doc := int(segment.find(encoded([id]))[0])) >= 0:
                return segment, doc
        return None

    def documents(self) -> Iterator[Document]:
        return chain.from_iterable(segment.documents() for segment in self.segments)


def _commit_of(folder: Path) -> tuple[int, bytes] | None:
    """Identifies a commit. The time counts, since restoring a backup may replace the files and
    write the same manifest. If that cannot be read, opening the index will say why.
    """
    with suppress(OSError, LipisearchError):
        return (folder / manifest.FILE).stat().st_mtime_ns, manifest.read_bytes(folder)
    return None
