"""Sparing a phrase from being read in the languages that only a few documents are in.

Reading a phrase takes longer than a whole search, and each language reads it anew. But a document
can match only if its sounds have those of the phrase's words in a row. The words whose readings are
in a language's table are tried first, and often rule all of its documents out.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from lipisearch.derom.decode.precomputed import load_common_decoder
from lipisearch.indexer.analysis.terms import SOUND_FOLD, written_terms
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.filter.phrases import CACHED_WORDS, spellings_of
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import letters_of
from lipisearch.text.normalization import plain_roman
from lipisearch.text.scripts import needs_models, script_of

MOST_DOCS, LARGEST_SHARE = 100, 0.01
"""A language is rare if at most so many documents, and this fraction of all, were read in it."""
_FOLD = SOUND_FOLD.tobytes()
_REPEATED = re.compile(rb"(.)(?=\1)", re.DOTALL)


class _Word(NamedTuple):
    """A document with the word has one of these sounds, or has it `typed` in Roman letters."""

    sounds: set[bytes]
    typed: tuple[str, ...] = ()


_UNREAD = _Word(set())


class HeldLanguages:
    """The documents of each language. Which are rare goes by all segments together."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        counts = [np.bincount(segment.letters.langs).tolist() for segment in segments]
        totals = sum((Counter(dict(enumerate(own))) for own in counts), Counter[int]())
        most = min(MOST_DOCS, LARGEST_SHARE * totals.total())
        self._segments = segments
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
        self, phrase: list[str], allowed: list[Array], is_thorough: bool
    ) -> Iterator[tuple[int, Array]]:
        """For each rare language of a segment: its number, and the documents that may match.

        Unless it `is_thorough`, no network is run, and more documents are left.
        """
        having = [cache(partial(_having, segment)) for segment in self._segments]
        for number, lang, documents in self._rare:
            docs, code = documents.allowed(allowed[number]), list(LANGUAGES)[lang]
            for words in _easiest_first(phrase, code, is_thorough) if docs else ():
                if not (docs := documents.with_all(words, docs, having[number])):
                    break
            if docs:
                yield number, np.array(docs, np.int64)


class _Documents:
    """Those of one rare language in one segment."""

    def __init__(self, segment: Segment, docs: Array) -> None:
        self._segment, self._docs = segment, docs

    @cached_property
    def _texts(self) -> dict[int, bytes]:
        """Each document's sounds. A long one has no entry, since only its opening is loaded."""
        docs, passages = self._docs, self._segment.passages
        self._segment.check_letters(docs := docs[~passages.is_long[docs]] if passages else docs)
        letters, starts = self._segment.letters[:2]
        return {x: _sounds(letters[starts[x] : starts[x + 1]].tobytes()) for x in docs.tolist()}

    def allowed(self, flags: Array) -> list[int]:
        docs: list[int] = self._docs[flags[self._docs]].tolist()
        return docs

    def with_all(
        self, words: list[_Word], docs: list[int], having: Callable[[tuple[str, ...]], Array]
    ) -> list[int]:
        """Those of `docs` that may have the words in a row."""

        def may_match(doc: int) -> bool:
            text, runs = self._texts[doc], {b""}
            for word in words:
                if word is _UNREAD or (word.typed and having(word.typed)[doc]):
                    runs = {b""}
                    continue
                longer = (x + y.removeprefix(x[-1:]) for x in runs for y in word.sounds)
                if not (runs := {run for run in longer if run in text}):
                    return False
            return True

        return [doc for doc in docs if doc not in self._texts or may_match(doc)]


def _having(segment: Segment, spellings: tuple[str, ...]) -> Array:
    return segment.having(_spelling_terms(spellings))


@lru_cache(CACHED_WORDS)
def _spelling_terms(spellings: tuple[str, ...]) -> Array:
    return written_terms(list(spellings))[:, 0].copy()


def _easiest_first(phrase: list[str], lang: str, is_thorough: bool) -> Iterator[list[_Word]]:
    """The phrase without the words that only the language's network can read, and then whole."""
    checkpoint()
    table, script = load_common_decoder(lang).table, LANGUAGES[lang].scripts[0]
    rows = zip(phrase, table.find(list(map(plain_roman, phrase))), strict=True)
    easy = [x for x, row in rows if row >= 0 or _reads_as_itself(x, script)]
    if easy:
        known = dict(zip(easy, _word_cache(lang)(easy), strict=True))
        yield [known.get(word, _UNREAD) for word in phrase]
    if is_thorough and len(easy) < len(phrase):
        yield _word_cache(lang)(phrase)


def _reads_as_itself(word: str, script: str) -> bool:
    return not plain_roman(word) and not needs_models(script_of(word), script)


@cache
def _word_cache(lang: str) -> BatchCache[_Word]:
    return BatchCache(partial(_words, lang), CACHED_WORDS)


def _words(lang: str, words: list[str]) -> Iterator[_Word]:
    """They have the sounds of all the options that a `PhraseMatcher` gives them, and a few more."""
    script, pairs = LANGUAGES[lang].scripts[0], zip(words, spellings_of(words), strict=True)
    sides = [
        (same, romans) if _reads_as_itself(word, script) else (same + romans, [])
        for word, (same, romans) in pairs
    ]
    spellings = [x for read, _ in sides for x in read]
    readings = {x: [x] for x in spellings}
    if romans := list(filter(plain_roman, readings)):
        natives, records = load_common_decoder(lang).lattice(romans)
        rows = zip(romans, natives, records["count"].tolist(), strict=True)
        readings.update((roman, list(own[:count])) for roman, own, count in rows)
    forms = [form for own in readings.values() for form in own]
    sounds = dict(zip(forms, map(_sounds, letters_of(forms)), strict=True))
    for read, typed in sides:
        yield _Word({sounds[form] for x in read for form in readings[x]}, tuple(typed))


def _sounds(letters: bytes) -> bytes:
    """Without silent letters and repeats, a word's sounds are a substring of its matches'."""
    return _REPEATED.sub(b"", letters.translate(_FOLD).replace(b"\0", b""))
