"""Which lines and words of documents match a query, as far as their stored letters tell."""

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.indexer.analysis.terms import KIND_SHIFT, SOUND, sound_term
from lipisearch.kernels.compiler import Array, bisect, inline, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import MAX_ALIGNED_LETTERS
from lipisearch.retrieval.highlight.layout import ALIGNED, MATCHED, UNMATCHED
from lipisearch.retrieval.highlight.resemblance import mark_resembling, reading_masks
from lipisearch.retrieval.pairing import paired_letters
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS, LINE_START, WORD_START
from lipisearch.text.stems import rewrites_stems

_IS_INDIC = np.array([label in LANGUAGES for label in LABELS])
"""In English, letters say too little to choose a line by, or to compare words."""
_REWRITES_STEMS = np.array(list(map(rewrites_stems, LANGUAGES)))
_TITLE_LINE = -1


def scanned(
    excerpts: Array, letters: Array, batch: QueryBatch, terms: Ragged
) -> tuple[Array, Array, Array]:
    """Choose each excerpt's aligned lines, or else its best-matching one, or else all of them.

    Returns their first and their end for each excerpt, counting only lines that have a word, where
    an empty range means all; the states of the pieces' words; and where each piece's words start.
    """
    readings = batch.analysis.starts, batch.analysis.readings, *batch.analysis.forms
    return _scanned(excerpts, letters, batch.rows, *batch.letters, readings, *terms)


@kernel
def word_terms(excerpts: Array, terms: Array, starts: Array) -> Ragged:
    """For each excerpt, those of its query's `terms` that stand for whole words, sorted."""
    room = 0
    for excerpt in excerpts:
        room += starts[excerpt.query + 1] - starts[excerpt.query]
    found, bounds = np.empty(room, np.int64), np.zeros(len(excerpts) + 1, np.int64)
    for hit in range(len(excerpts)):
        query, low, size = excerpts[hit].query, bounds[hit], bounds[hit]
        source = terms[starts[query] : starts[query + 1]]
        if hit and query == excerpts[hit - 1].query:  # they need no sorting then
            source = found[bounds[hit - 1] : low]
        for term in source:
            if term >> KIND_SHIFT >= SOUND:
                i, size = size, size + 1
                while i > low and found[i - 1] > term:
                    found[i], i = found[i - 1], i - 1
                found[i] = term
        bounds[hit + 1] = size
    return Ragged(found, bounds)


@kernel
def _scanned(
    excerpts: Array,
    all_letters: Array,
    rows: Array,
    patterns: Array,
    pattern_starts: Array,
    readings: tuple[Array, Array, Array, Array],
    all_terms: Array,
    term_starts: Array,
) -> tuple[Array, Array, Array]:
    row_starts, forms, form_letters, form_starts = readings
    room = 0
    for excerpt in excerpts:
        room = max(room, excerpt.letters + 1)
    starts, lines, spare = (
        np.empty(room, np.int64),
        np.empty(room, np.int64),
        np.empty(room, np.uint8),
    )
    chosen, states = (
        np.empty((len(excerpts), 2), np.int64),
        np.empty(len(all_letters) + 1, np.int64),
    )
    pieces, masks = np.zeros(2 * len(excerpts) + 1, np.int64), np.zeros((0, 0, 0), np.int64)
    offset, row = 0, -1
    for hit in range(len(excerpts)):
        excerpt, own = excerpts[hit], states[pieces[2 * hit] :]
        letters, offset = all_letters[offset : offset + excerpt.letters], offset + excerpt.letters
        terms = all_terms[term_starts[hit] : term_starts[hit + 1]]
        if row != rows[excerpt.query, excerpt.lang]:
            row = rows[excerpt.query, excerpt.lang]
            words = forms[row_starts[row] : row_starts[row + 1]]
            masks = reading_masks(words, form_letters, form_starts)
        pattern = patterns[pattern_starts[row] : pattern_starts[row + 1]]
        count = _list_words(letters, excerpt.title_letters, starts, lines, own)
        bounds, in_title = starts[: count + 1], bisect(lines, 0, count, np.int64(0))
        _mark_aligned(letters, bounds, excerpt.title_start, excerpt.title_end, pattern, own)
        _mark_aligned(letters, bounds, excerpt.text_start, excerpt.text_end, pattern, own)
        first = end = 0
        for w in range(in_title, count):
            if own[w] == ALIGNED:
                first, end = first if end else lines[w], lines[w] + 1
        if _IS_INDIC[excerpt.label] and not end:
            first, end = _best_line(letters, starts[in_title:], lines[in_title:count], terms, spare)
        low = bisect(lines, 0, count, first)
        size = in_title + (bisect(lines, 0, count, end) if end else count) - low
        for i in range(size):  # the states of the chosen lines move up to those of the title
            w = i if i < in_title else i - in_title + low
            own[i] = own[w]
            if own[i] != ALIGNED:
                word = letters[starts[w] : starts[w + 1]]
                own[i] = _state(word, terms, _REWRITES_STEMS[excerpt.lang], spare)
        if _IS_INDIC[excerpt.label]:
            title, text = own[:in_title], own[in_title:size]
            mark_resembling(letters, starts, masks, excerpt.title_similarity, title)
            mark_resembling(letters, starts[low:], masks, excerpt.text_similarity, text)
        chosen[hit, 0], chosen[hit, 1] = first, end
        pieces[2 * hit + 1] = pieces[2 * hit] + in_title
        pieces[2 * hit + 2] = pieces[2 * hit] + size
    return chosen, states, pieces


@inner
def _list_words(
    letters: Array, title_length: int, starts: Array, lines: Array, states: Array
) -> int:
    """Write each word's first letter, its line and a state for it. Return how many there are."""
    count, line = 0, _TITLE_LINE
    for i in range(len(letters)):
        line += (letters[i] >= LINE_START) & (i >= title_length)
        starts[count], lines[count], states[count] = i, line, UNMATCHED
        count += letters[i] >= WORD_START
    starts[count] = len(letters)
    return count


@kernel
def _mark_aligned(
    letters: Array, starts: Array, start: int, end: int, pattern: Array, states: Array
) -> None:
    """Mark the words within a span whose letters mostly pair up with the query's `pattern`.
    The most similar word of a span always counts.
    """
    if start >= end:
        return
    paired = paired_letters(letters[start:end], pattern[:MAX_ALIGNED_LETTERS], kinds.GRAM_FOLD)
    first = bisect(starts, 0, len(starts), start + 1) - 1
    scores, least = np.zeros(bisect(starts, 0, len(starts), end) - first), 1e-6
    for i in range(len(scores)):
        low, high = starts[first + i], starts[first + i + 1]
        for index in range(max(low, start), min(high, end)):
            scores[i] += 1 if paired[index - start] else 0.01
        is_emoji = high - low == 1 and letters[low] % LETTERS == 0
        scores[i] = 0 if is_emoji else scores[i] / min((high - low) / 2, 3)
        least = max(least, min(scores[i], 1.0))
    for i in range(len(scores)):
        if scores[i] >= least:
            states[first + i] = ALIGNED


@kernel
def _best_line(
    letters: Array, starts: Array, lines: Array, terms: Array, spare: Array
) -> tuple[int, int]:
    """Of the lines with a matching sound, the one whose distinct matches are longest."""
    seen = np.zeros(len(terms), np.int64)  # one more than the last line that had the term
    best = most = end = 0
    while end < len(lines):
        first, line, has_sound, size = end, lines[end], False, 0
        while end < len(lines) and lines[end] == line:
            if not has_sound:
                sound = sound_term(letters[starts[end] : starts[end + 1]], SOUND, spare)
                has_sound = index_of(terms, sound) >= 0
            end += 1
        for w in range(first, end if has_sound else first):
            index = _term(letters[starts[w] : starts[w + 1]], terms, spare)
            if index >= 0 and seen[index] <= line:
                size += (starts[w + 1] - starts[w]) * (1 + (terms[index] >> KIND_SHIFT == SOUND))
                seen[index] = line + 1
        if size > most:
            best, most = line, size
    return best, best + (most > 0)


@inner
def _state(word: Array, terms: Array, any_stem: bool, spare: Array) -> int:
    """With `any_stem`, a word may have a stem that it does not start with."""
    index = _term(word, terms, spare)
    if index >= 0 and terms[index] >> KIND_SHIFT == SOUND:
        return MATCHED
    return sound_term(word, SOUND, spare) if index >= 0 or any_stem else UNMATCHED


@inner
def _term(word: Array, terms: Array, spare: Array) -> int:
    """The index in `terms` of the word's sound, or of a stem that it starts with; or -1."""
    index = index_of(terms, sound_term(word, SOUND, spare))
    for end in range(kinds.SHORTEST_STEM, min(len(word), MAX_ALIGNED_LETTERS) + 1):
        if index < 0:
            index = index_of(terms, sound_term(word[:end], kinds.STEM, spare))
    return index


@inline
def index_of(terms: Array, term: int) -> int:
    """Where the term is among these sorted ones, or -1."""
    index = bisect(terms, 0, len(terms), term)
    return index if index < len(terms) and terms[index] == term else -1
