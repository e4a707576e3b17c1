"""Choosing the line of a document that matches, and the words to mark in it."""

from bisect import bisect_left
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from lipisearch.derom.letters import WORD_START
from lipisearch.derom.tokens import WORD
from lipisearch.indexer.terms import GRAM_FOLD, SOUND_FOLD, sound_terms, spelling_terms
from lipisearch.kernel import Array
from lipisearch.ragged import Ragged
from lipisearch.retrieval.alignment import MAX_LETTERS

SNIPPET_LENGTH = 200
"""A longer line is cut to about this many characters, around its matches."""
ELLIPSIS = "…"

Span = tuple[int, int]


class Marked(NamedTuple):
    text: str
    highlights: list[Span]
    """The start and end of each matched word in `text`."""


class _Word(NamedTuple):
    start: int
    end: int
    matched: bool
    aligned: bool


def mark(
    title: str, text: str, letters: Array, places: list[Span], terms: Array, pattern: Array
) -> tuple[Marked, Marked]:
    """The title and a snippet of the text, with the matched words.

    A word matches if it has one of the query's `terms` or if, in one of the aligned `places`,
    most of its letters pair up with the query's `pattern`. Each word has one `WORD_START`
    among the document's `letters`.
    """
    in_title, in_text = list(WORD.finditer(title)), list(WORD.finditer(text))
    starts = np.append(np.flatnonzero(letters >= WORD_START), len(letters))
    paired = np.zeros(len(letters), np.int64)
    for start, end in places:
        sides = GRAM_FOLD[letters[start:end]].tolist(), GRAM_FOLD[pattern[:MAX_LETTERS]].tolist()
        for first, _, size in SequenceMatcher(None, *sides).get_matching_blocks():
            paired[start + first : start + first + size] = 1
    aligned = np.add.reduceat(paired, starts[:-1]) >= np.minimum(np.diff(starts) / 2, 3)
    sounds = sound_terms(Ragged(letters.copy(), starts), SOUND_FOLD)
    own = np.array([sounds, spelling_terms([match[0] for match in in_title + in_text])])
    matched = aligned | (terms[np.searchsorted(terms[:-1], own)] == own).any(0)
    words = [
        _Word(*match.span(), *flags)
        for match, *flags in zip(
            in_title + in_text, matched.tolist(), aligned.tolist(), strict=True
        )
    ]
    title_marks = [(word.start, word.end) for word in words[: len(in_title)] if word.matched]
    return Marked(title, title_marks), _snippet(text, words[len(in_title) :])


def _snippet(text: str, words: list[_Word]) -> Marked:
    if not words:
        return Marked(text.strip()[:SNIPPET_LENGTH], [])
    matched = [word for word in words if word.matched]
    core = [word for word in matched if word.aligned] or _densest(text, matched) or words[:1]
    first, last = core[0].start, min(core[-1].end, core[0].start + 2 * SNIPPET_LENGTH)
    line_start, line_end = text.rfind("\n", 0, first) + 1, _line_end(text, last)
    room = max(SNIPPET_LENGTH - (last - first), 0)
    start = max(line_start, min(first - room // 2, line_end - SNIPPET_LENGTH))
    end = min(line_end, max(last, start + SNIPPET_LENGTH))
    start = (
        min([first, *(w.start for w in words if w.start >= start)]) if start > line_start else start
    )
    end = max([last, *(w.end for w in words if w.end <= end)]) if end < line_end else end
    piece = text[start:end]
    before, after = ELLIPSIS * (start > line_start), ELLIPSIS * (end < line_end)
    shift = len(before) - start - (len(piece) - len(piece.lstrip()))
    marks = [(w.start + shift, min(w.end, end) + shift) for w in matched if start <= w.start < end]
    return Marked(before + piece.strip() + after, marks)


def _line_end(text: str, place: int, limit: int | None = None) -> int:
    limit = len(text) if limit is None else limit
    found = text.find("\n", place, limit)
    return limit if found < 0 else found


def _densest(text: str, matched: list[_Word]) -> list[_Word]:
    """The run of matches, within one line and one snippet, with the most distinct letters."""
    best: list[_Word] = []
    most = 0
    for i, first in enumerate(matched):
        end = _line_end(text, first.end, first.end + SNIPPET_LENGTH)
        run = matched[i : bisect_left(matched, (end,), i)]
        size = sum(map(len, {text[word.start : word.end].casefold() for word in run}))
        if size > most:
            best, most = run, size
    return best
