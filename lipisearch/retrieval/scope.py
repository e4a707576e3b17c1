"""The documents among which a query is searched."""

from functools import cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom.languages import LANGUAGES
from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernel import Array
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.filters import passing
from lipisearch.retrieval.phrases import PhraseTest


class Doubts:
    """The allowed documents that may yet fail a phrase, which only reading their letters shows.

    Those that fail are taken out of `allowed`.
    """

    def __init__(
        self, snapshot: Snapshot, allowed: list[Array], phrases: list[tuple[Phrase, bool]]
    ) -> None:
        self._segments, self._allowed = snapshot.segments, allowed
        self._open = [np.zeros_like(docs) for docs in allowed]
        self._tests = [(PhraseTest(phrase), wanted) for phrase, wanted in phrases]
        self._possible = [_possible(snapshot, test) for test, _ in self._tests]
        for (_, wanted), possible in zip(self._tests, self._possible, strict=True):
            for docs, doubtful, own in zip(allowed, self._open, possible, strict=True):
                doubtful |= own
                if wanted:
                    docs &= own
        for docs, doubtful in zip(allowed, self._open, strict=True):
            doubtful &= docs
        self.count = sum(map(np.count_nonzero, self._open))

    def settle(self, found: Array | None = None) -> bool:
        """Read these candidates, or else all documents. Returns whether they all pass."""
        passed = True
        for number, doubtful in enumerate(self._open if self.count else ()):
            docs = np.flatnonzero(doubtful) if found is None else _docs(found, number)
            docs = docs[doubtful[docs]]
            doubtful[docs], self.count = False, self.count - len(docs)
            for (test, wanted), possible in zip(self._tests, self._possible, strict=True):
                having = test.having(self._segments[number], docs[possible[number][docs]])[docs]
                self._allowed[number][failed := docs[having != wanted]] = False
                docs, passed = docs[having == wanted], passed and not len(failed)
        return passed


def _docs(found: Array, segment: int) -> Array:
    docs = found["doc"][(found["segment"] == segment) & (found["doc"] >= 0)]
    return np.unique(docs).astype(np.int64)


def _possible(snapshot: Snapshot, test: PhraseTest) -> list[Array]:
    """Per segment and document: whether its terms allow it to have the phrase."""
    if snapshot.preset != DEFAULT:
        return [segment.live for segment in snapshot.segments]
    clauses, possible = cache(test.clauses), []
    for segment in snapshot.segments:
        possible.append(np.zeros_like(segment.live))
        for lang in range(len(LANGUAGES)):
            docs = segment.letters.langs == lang
            for terms in clauses(lang) if docs.any() else ():
                docs &= segment.having(terms)
            possible[-1] |= docs
    return possible


class Scope(NamedTuple):
    snapshot: Snapshot
    allowed: list[Array]
    """Per segment and document. Statistics are those of the whole index all the same."""
    all_match: bool = False
    """Whether being allowed makes a document a hit."""
    doubts: Doubts | None = None

    @classmethod
    def whole(cls, snapshot: Snapshot) -> "Scope":
        return cls(snapshot, [segment.live for segment in snapshot.segments])

    @classmethod
    def of(cls, snapshot: Snapshot, conditions: Query, all_match: bool) -> "Scope":
        allowed = passing(snapshot, conditions)
        phrases = [(x, wanted) for x, wanted in conditions.tests() if isinstance(x, Phrase)]
        doubts = Doubts(snapshot, allowed, phrases) if phrases else None
        return cls(snapshot, allowed, all_match, doubts)
