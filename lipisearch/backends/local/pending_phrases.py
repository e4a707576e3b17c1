"""Checking phrases late. A check reads the document's letters, so it waits until that one ranks."""

from weakref import WeakKeyDictionary

import numpy as np

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Phrase
from lipisearch.retrieval.filter.phrases import PhraseMatcher
from lipisearch.retrieval.filter.rare_languages import HeldLanguages

_READING = 5000
"""Reading a phrase in the rare languages takes about as long as checking so many documents."""
_LANGUAGES = WeakKeyDictionary[Snapshot, HeldLanguages]()


class PendingPhrases:
    """Tracks the allowed documents that may still fail a required or excluded phrase.

    `allowed` has flags for each segment. A document that fails is cleared there.
    """

    def __init__(
        self, snapshot: Snapshot, allowed: list[Array], phrases: list[tuple[Phrase, bool]]
    ) -> None:
        self._segments, self._allowed, self._phrases = snapshot.segments, allowed, []
        self._has_skeletons = PRESETS[snapshot.preset].has_skeletons
        self._unchecked = [np.zeros_like(docs) for docs in allowed]
        self._languages = _LANGUAGES.get(snapshot) or _LANGUAGES.setdefault(
            snapshot, HeldLanguages(snapshot.segments)
        )
        self._unread: list[tuple[int, Array]] = []  # segments, and documents in rare languages
        for phrase, is_required in phrases:
            possible = self._possible(matcher := PhraseMatcher(phrase), is_required)
            self._phrases.append((matcher, is_required, possible))
            for docs, unchecked, may_have in zip(allowed, self._unchecked, possible, strict=True):
                if is_required:
                    docs &= may_have
                unchecked |= may_have
                unchecked &= docs
        self.in_scope = sum(map(np.count_nonzero, allowed))
        """How many documents are allowed before any is checked."""
        for matcher in (matcher for matcher, is_required, _ in self._phrases if not is_required):
            for number, lang, docs in self._languages.common:
                allowed[number] &= ~(docs & matcher.surely_having(self._segments[number], lang))
                self._unchecked[number] &= allowed[number]
        self._count = sum(map(np.count_nonzero, self._unchecked))

    @property
    def count(self) -> int:
        """The work of checking all that are left, in documents."""
        must_read = any(self._unchecked[number][docs].any() for number, docs in self._unread)
        return int(self._count + _READING * must_read)

    def _possible(self, phrase: PhraseMatcher, is_required: bool) -> list[Array]:
        """For each segment, flags for the documents that may have the phrase.

        An excluded phrase is read in a rare language only if a document of it ranks. A required
        one has few hits, so nearly any document ranks, and those of rare languages are checked now.
        """
        if not self._has_skeletons:
            return [np.ones(segment.doc_count, bool) for segment in self._segments]
        possible = [np.zeros(segment.doc_count, bool) for segment in self._segments]
        for number, lang, docs in self._languages.common:
            for terms in phrase.clauses(lang):
                docs = docs & self._segments[number].having(terms)
            possible[number] |= docs
        rare = self._languages.rare_candidates(phrase.typed, self._allowed, is_required)
        for number, docs in rare:
            if is_required:
                possible[number] |= phrase.having(self._segments[number], docs, True)
            else:
                possible[number][docs] = True
                self._unread.append((number, docs))
        return possible

    def check(self, found: Array | None = None) -> bool:
        """Check these candidates, or else all documents. Returns whether they all pass."""
        all_pass = True
        if found is not None:
            filled = found["doc"] >= 0
            owners, ranked = found["segment"][filled], found["doc"][filled]
        for number, unchecked in enumerate(self._unchecked if self._count else ()):
            wanted = np.full(len(unchecked), found is None)
            if found is not None:
                wanted[ranked[owners == number]] = True
            if not len(docs := np.flatnonzero(wanted & unchecked)):
                continue
            unchecked[docs], self._count = False, self._count - len(docs)
            for matcher, is_required, possible in self._phrases:
                segment, scanned = self._segments[number], docs[possible[number][docs]]
                having = matcher.having(segment, scanned, self._has_skeletons)[docs]
                self._allowed[number][failed := docs[having != is_required]] = False
                docs, all_pass = docs[having == is_required], all_pass and not len(failed)
        return all_pass
