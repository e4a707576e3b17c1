"""The documents of a folder that pass a query's conditions."""

import numpy as np

from lipisearch.backends.local.first_stage import LocalFirstStage
from lipisearch.backends.local.matches import LocalMatches
from lipisearch.backends.local.pending_phrases import PendingPhrases
from lipisearch.indexer.fields.terms import Scale
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.store.postings import MAX_DOCS
from lipisearch.indexer.store.segment import Segment, encoded
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Ids, Phrase, Query
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.filter.fields import passing
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.matches import Matching

_EVERY = np.frombuffer(b"\1" * MAX_DOCS, bool)  # scopes without conditions share these flags


class LocalScope:
    """Filters are applied at once. Phrases stay `pending` until the first stage needs them."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot, self.segments, phrases = snapshot, snapshot.segments, []
        self._allowed = [_EVERY[: segment.doc_count] for segment in self.segments]
        if conditions := list(query.conditions()):
            self._allowed = list(map(np.array, self._allowed))
        for condition, is_required in conditions:
            if isinstance(condition, Phrase):
                phrases.append((condition, is_required))
                continue
            parts = list(map(_Flags, self.segments))
            if isinstance(condition, Ids):
                flags = [part.with_ids(encoded(list(condition.ids))) for part in parts]
            else:
                flags = passing(condition, snapshot.fields, parts)
            for docs, passes in zip(self._allowed, flags, strict=True):
                docs &= passes == is_required
        self.pending = PendingPhrases(snapshot, self._allowed, phrases) if phrases else None
        # Phrases are checked as far as k asks, so this is counted before any is.
        count = sum(map(np.count_nonzero, self._allowed)) if conditions else snapshot.doc_count
        count = self.pending.in_scope if self.pending else count
        self._share = max(count, 1) / max(snapshot.doc_count, 1)

    def first_stage(self, terms: WeightedTerms, scorer: Scorer, match_all: bool) -> LocalFirstStage:
        snapshot, allowed = self._snapshot, self._allowed
        return LocalFirstStage(
            snapshot, allowed, terms, scorer, match_all, self.pending, self._share
        )

    def matches(self, matching: Matching) -> LocalMatches:
        return LocalMatches(self._snapshot, self._allowed, self.pending, matching)


class _Flags:
    """The `FieldLookup` of one segment. A set of documents is an array with a flag for each."""

    def __init__(self, segment: Segment) -> None:
        self._segment, self.having = segment, segment.having

    def in_range(self, field: str, scale: Scale, low: float, high: float) -> Array:
        docs, numbers = self._segment.fields.numbers(field, scale)
        found = np.zeros(self._segment.doc_count, bool)
        found[docs[(numbers >= low) & (numbers <= high)]] = True
        return found

    def with_ids(self, ids: Array) -> Array:
        docs, found = self._segment.find(ids), np.zeros(self._segment.doc_count, bool)
        found[docs[docs >= 0]] = True
        return found

    def detected(self, is_script: bool, numbers: list[int]) -> Array:
        detected = self._segment.detected
        return np.isin(np.arange(256), numbers)[detected.scripts if is_script else detected.labels]
