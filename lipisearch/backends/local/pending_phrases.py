"""Checking phrases late. A check reads the document's letters, so it waits until that one ranks."""

import numpy as np

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Phrase
from lipisearch.retrieval.filter.phrases import PhraseMatcher


class PendingPhrases:
    """Tracks the `count` allowed documents that may still fail a required or excluded phrase.

    `allowed` has flags for each segment. A document that fails is cleared there.
    """

    def __init__(
        self, snapshot: Snapshot, allowed: list[Array], phrases: list[tuple[Phrase, bool]]
    ) -> None:
        self._segments, self._allowed, self._phrases = snapshot.segments, allowed, []
        self._has_skeletons = PRESETS[snapshot.preset].has_skeletons
        self._unchecked = [np.zeros_like(docs) for docs in allowed]
        for phrase, is_required in phrases:
            possible = _possible(snapshot, matcher := PhraseMatcher(phrase))
            self._phrases.append((matcher, is_required, possible))
            for docs, unchecked, may_have in zip(allowed, self._unchecked, possible, strict=True):
                if is_required:
                    docs &= may_have
                unchecked |= may_have
                unchecked &= docs
        self.count = sum(map(np.count_nonzero, self._unchecked))

    def check(self, found: Array | None = None) -> bool:
        """Check these candidates, or else all documents. Returns whether they all pass."""
        all_pass = True
        for number, unchecked in enumerate(self._unchecked if self.count else ()):
            docs = np.flatnonzero(unchecked) if found is None else _docs_in(number, found)
            docs = docs[unchecked[docs]]
            unchecked[docs], self.count = False, self.count - len(docs)
            for matcher, is_required, possible in self._phrases:
                segment, scanned = self._segments[number], docs[possible[number][docs]]
                having = matcher.having(segment, scanned, self._has_skeletons)[docs]
                self._allowed[number][failed := docs[having != is_required]] = False
                docs, all_pass = docs[having == is_required], all_pass and not len(failed)
        return all_pass


def _docs_in(segment: int, found: Array) -> Array:
    docs = found["doc"][(found["segment"] == segment) & (found["doc"] >= 0)]
    return np.unique(docs).astype(np.int64)


def _possible(snapshot: Snapshot, phrase: PhraseMatcher) -> list[Array]:
    """For each segment, flags for the documents whose terms allow them to have the phrase."""
    if not PRESETS[snapshot.preset].has_skeletons:
        return [np.ones(segment.doc_count, bool) for segment in snapshot.segments]
    possible = []
    for segment in snapshot.segments:
        possible.append(np.zeros(segment.doc_count, bool))
        for lang in np.flatnonzero(np.bincount(segment.letters.langs)).tolist():
            docs = segment.letters.langs == lang
            for terms in phrase.clauses(lang):
                docs &= segment.having(terms)
            possible[-1] |= docs
    return possible
