"""Sparing a phrase from being read in the languages that only a few documents are in.

Reading unseen words takes longer than a whole search, and each language reads them anew. But one
word that a document lacks is enough to rule it out, and a phrase's common words have usually been
read before. So what is cached decides how fast a phrase is, and never what it finds.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from lipisearch.indexer.analysis.terms import SOUND_FOLD
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.filter.phrases import PhraseMatcher, Trace

MOST_DOCS, LARGEST_SHARE = 100, 0.01
"""A language is rare if at most so many documents, and this fraction of all, were read in it."""
_FOLD = SOUND_FOLD.tobytes()
_REPEATED = re.compile(rb"(.)(?=\1)", re.DOTALL)


class HeldLanguages:
    """The documents of each language. Which are rare goes by all segments together."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        counts = [np.bincount(segment.letters.langs).tolist() for segment in segments]
        totals = sum((Counter(dict(enumerate(own))) for own in counts), Counter[int]())
        most = min(MOST_DOCS, LARGEST_SHARE * totals.total())
        self.common: list[tuple[int, int, Array]] = []
        """A segment's number, a language that is not rare, and flags for its documents there."""
        self._rare: list[tuple[int, int, _Documents]] = []
        for number, segment in enumerate(segments):
            for lang in np.flatnonzero(counts[number]).tolist():
                flags = segment.letters.langs == lang
                if totals[lang] > most:
                    self.common.append((number, lang, flags))
                else:
                    self._rare.append((number, lang, _Documents(segment, np.flatnonzero(flags))))

    def rare_candidates(
        self, phrase: PhraseMatcher, allowed: list[Array]
    ) -> Iterator[tuple[int, Array]]:
        """For each rare language of a segment: its number, and the documents that may match."""
        for number, lang, documents in self._rare:
            if len(docs := documents.with_all(phrase.traces(lang), allowed[number])):
                yield number, docs


class _Documents:
    def __init__(self, segment: Segment, docs: Array) -> None:
        self._segment, self._docs = segment, docs

    @cached_property
    def _texts(self) -> dict[int, bytes]:
        """Each document's sounds. A long one has no entry, since only its opening is loaded."""
        docs, passages = self._docs, self._segment.passages
        self._segment.check_letters(docs := docs[~passages.is_long[docs]] if passages else docs)
        letters, starts = self._segment.letters[:2]
        return {x: _sounds(letters[starts[x] : starts[x + 1]].tobytes()) for x in docs.tolist()}

    def with_all(self, words: Iterable[Trace], allowed: Array) -> Array:
        """The allowed documents that may have each of the words."""
        docs, texts = self._docs[allowed[self._docs]].tolist(), self._texts
        for letters, spellings in words:
            sounds = set(map(_option_sounds, letters))
            lacking = {x for x in docs if x in texts and not any(y in texts[x] for y in sounds)}
            if lacking and len(spellings):
                is_spelled = self._segment.having(spellings)
                lacking = {x for x in lacking if not is_spelled[x]}
            if not (docs := [x for x in docs if x not in lacking]):
                break
        return np.array(docs, np.int64)


def _sounds(letters: bytes) -> bytes:
    """Without silent letters and repeats, a word's sounds are a substring of its matches'."""
    return _REPEATED.sub(b"", letters.translate(_FOLD).replace(b"\0", b""))


_option_sounds = lru_cache(1 << 14)(_sounds)
