"""Which words of a document match a query. The stored letters save analyzing it again."""

from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from lipisearch.derom.decode.lattice import MAX_READINGS
from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.indexer.analysis.terms import KIND_SHIFT, SOUND, sound_term, written_terms
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array, bisect, inline, kernel
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import MAX_ALIGNED_LETTERS
from lipisearch.retrieval.highlight.excerpts import Excerpt
from lipisearch.retrieval.highlight.resemblance import (
    mark_resembling,
    reading_masks,
)
from lipisearch.retrieval.pairing import paired_letters
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS, LINE_START, WORD_START
from lipisearch.text.stems import rewrites_stems

_SURE = -1
_LEAST_WEIGHT = 0.5
_INDIC = [label in LANGUAGES for label in LABELS]
_REWRITES_STEMS = list(map(rewrites_stems, LANGUAGES))


class Matches(NamedTuple):
    """What a document's letters say about the words of its title and of some lines of its text."""

    lines: range  # counting only lines that have a word; an empty range means all of them
    aligned: list[bool]  # for each word, whether it is in a span that aligns with the query
    sounds: list[int]  # `_SURE` for a match; a word's sound if it may have a stem; or else 0
    terms: set[int]
    lang: int

    def of(self, words: list[str]) -> list[bool]:
        """Flag the words, given as by `with_followers`, that align with the query or have one of
        its terms: by their spelling, sound or stem, or as the end of a pair of characters.
        """
        terms = _written(words)
        pairs = [0, *(second * (second >> KIND_SHIFT == kinds.PAIR) for _, second in terms)]
        spelled = [(*written, pair) for written, pair in zip(terms, pairs, strict=False)]
        rows = list(zip(words, self.sounds, spelled, strict=True))
        stems = iter(_stems(self.lang)([word for word, sound, _ in rows if sound > 0]))
        return [
            (sound > 0 and any(stem in self.terms for x, stem in next(stems) if x == sound))
            or sound == _SURE
            or not self.terms.isdisjoint(written)
            for _, sound, written in rows
        ]


_written = BatchCache(lambda words: map(tuple, written_terms(words).tolist()))


@cache
def _stems(lang: int) -> BatchCache[list[list[int]]]:
    """Only a word's reading tells whether it has the stem that it starts with."""
    return BatchCache(partial(_spoken, lang))


def _spoken(lang: int, words: list[str]) -> list[list[list[int]]]:
    """For each word, the sound and stem terms of each of its readings."""
    analysis = read_in(tokenize(["\n".join(words)]), [lang], MAX_READINGS).analysis
    return [analysis.spoken[forms[forms >= 0]].tolist() for forms in analysis.readings]


class WordMatcher:
    """Matches the words of documents against one query of a batch."""

    def __init__(self, batch: QueryBatch, query: int) -> None:
        self._batch, self._query = batch, query

    @cached_property
    def _word_terms(self) -> tuple[Array, set[int]]:
        terms = self._batch.highlight_terms.row(self._query)
        terms = np.sort(terms[terms >> KIND_SHIFT >= SOUND])
        return terms, set(terms.tolist())

    def weighted_terms(self) -> tuple[Array, Array]:
        """The query's terms and their weights, where a translation counts a little too."""
        terms = self._batch.terms
        own = slice(*terms.starts[self._query : self._query + 2].tolist())
        return terms.values[own], np.maximum(terms.weights[own], _LEAST_WEIGHT)

    def matches(self, segment: Segment, doc: int, excerpt: Excerpt, similarities: Array) -> Matches:
        """In English, letters say too little to choose a line by."""
        lang, is_indic = segment.letters.langs.item(doc), _INDIC[segment.detected.labels.item(doc)]
        analysis, row = self._batch.analysis, self._batch.rows[self._query, lang]
        pattern = self._batch.letters.row(row)[:MAX_ALIGNED_LETTERS]
        readings = analysis.readings[analysis.starts[row] : analysis.starts[row + 1]]
        masks = reading_masks(readings, *analysis.forms)
        terms, term_set = self._word_terms
        document = excerpt.letters, segment.letters.title_lengths.item(doc), excerpt.spans
        first, end, aligned, sounds = _scan(
            *document, similarities, pattern, masks, terms, is_indic, _REWRITES_STEMS[lang]
        )
        return Matches(range(first, end), aligned.tolist(), sounds.tolist(), term_set, lang)


@kernel
def _scan(
    letters: Array,
    title_length: int,
    spans: Array,
    similarities: Array,
    pattern: Array,
    masks: Array,
    terms: Array,
    by_sound: bool,
    any_stem: bool,
) -> tuple[int, int, Array, Array]:
    """The `Matches` of the aligned lines or else, with `by_sound`, of the best-matching line.

    With `any_stem`, a word may have a stem that it does not start with.
    """
    starts, lines, count = np.empty(len(letters) + 1, np.int64), np.empty(len(letters), np.int64), 0
    line = -1
    for i, letter in enumerate(letters):
        line += (letter >= LINE_START) & (i >= title_length)
        starts[count], lines[count] = i, line
        count += letter >= WORD_START
    starts[count], lines = len(letters), lines[:count]
    aligned = _aligned(letters, starts[: count + 1], spans, pattern)
    chosen = lines[aligned & (lines >= 0)]
    first, end = (chosen[0], chosen[-1] + 1) if len(chosen) else (0, 0)
    if by_sound and first == end:
        first, end = _best_line(letters, starts, lines, terms)
    kept = np.flatnonzero((lines < 0) | (first == end) | ((lines >= first) & (lines < end)))
    sounds, spare = np.empty(len(kept), np.int64), np.empty(len(letters), np.uint8)
    for i, w in enumerate(kept):
        word = letters[starts[w] : starts[w + 1]]
        index, sound = _term(word, terms, spare), sound_term(word, SOUND, spare)
        is_sure = aligned[w] or (index >= 0 and terms[index] == sound)
        sounds[i] = _SURE if is_sure else sound * (index >= 0 or any_stem)
    in_title, is_sure = np.count_nonzero(lines < 0), sounds == _SURE
    text = starts[kept[in_title] if in_title < len(kept) else 0 :]
    if by_sound:
        mark_resembling(letters, starts, masks, similarities[0], is_sure[:in_title])
        mark_resembling(letters, text, masks, similarities[1], is_sure[in_title:])
    return first, end, aligned[kept], np.where(is_sure, _SURE, sounds)


@kernel
def _aligned(letters: Array, starts: Array, spans: Array, pattern: Array) -> Array:
    """Flag the words within the `spans` whose letters mostly pair up with the query's `pattern`.
    The most similar word of a span always counts.
    """
    aligned = np.zeros(len(starts) - 1, np.bool_)
    for field in range(len(spans)):
        start, end = spans[field, 0], spans[field, 1]
        if start >= end:
            continue
        paired = paired_letters(letters[start:end], pattern, kinds.GRAM_FOLD)
        first = bisect(starts, 0, len(starts), start + 1) - 1
        scores = np.zeros(bisect(starts, 0, len(starts), end) - first)
        for i in range(len(scores)):
            low, high = starts[first + i], starts[first + i + 1]
            for index in range(max(low, start), min(high, end)):
                scores[i] += 1 if paired[index - start] else 0.01
            is_emoji = high - low == 1 and letters[low] % LETTERS == 0
            scores[i] = 0 if is_emoji else scores[i] / min((high - low) / 2, 3)
        least = min(max(scores.max(), 1e-6), 1)
        for i in range(len(scores)):
            aligned[first + i] |= scores[i] >= least
    return aligned


@kernel
def _best_line(letters: Array, starts: Array, lines: Array, terms: Array) -> tuple[int, int]:
    """Of the lines with a sure match, the one whose distinct matches are longest, as a range."""
    spare, seen = np.empty(len(letters), np.uint8), np.full(len(terms), -1)
    best, most, size, sure_line = 0, 0, 0, -1
    for w, line in enumerate(lines):
        size *= w > 0 and line == lines[w - 1]
        index = _term(letters[starts[w] : starts[w + 1]], terms, spare) if line >= 0 else -1
        if index >= 0 and seen[index] != line:
            is_sure, seen[index] = terms[index] >> KIND_SHIFT == SOUND, line
            size += (starts[w + 1] - starts[w]) * (1 + is_sure)
            sure_line = line if is_sure else sure_line
            best, most = (line, size) if size > most and sure_line == line else (best, most)
    return best, best + (most > 0)


@inline
def _term(word: Array, terms: Array, spare: Array) -> int:
    """The index in `terms` of the word's sound, or of a stem that it starts with; or -1."""
    index = _index_of(terms, sound_term(word, SOUND, spare))
    for end in range(kinds.SHORTEST_STEM, min(len(word), MAX_ALIGNED_LETTERS) + 1):
        if index < 0:
            index = _index_of(terms, sound_term(word[:end], kinds.STEM, spare))
    return index


@inline
def _index_of(terms: Array, term: int) -> int:
    index = bisect(terms, 0, len(terms), term)
    return index if index < len(terms) and terms[index] == term else -1
