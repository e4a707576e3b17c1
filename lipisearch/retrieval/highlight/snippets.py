"""Choosing the line of a document that matches, and the words to mark in it."""

from collections import Counter
from itertools import compress, count, islice
from typing import Any, NamedTuple

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import TEXT
from lipisearch.retrieval.highlight.excerpts import Excerpt, excerpt_of, sentence_of
from lipisearch.retrieval.highlight.words import Matches, WordMatcher
from lipisearch.text.tokens import WORD, with_followers

SNIPPET_LENGTH = 200
"""A longer line is cut to about this many characters, around its matches."""
ELLIPSIS = "…"

Span = tuple[int, int]


class Position(NamedTuple):
    """Where the words that a snippet was chosen for are, in the text as it was added."""

    start: int  # in code points, as Python counts
    end: int
    line: int  # of the start, from 1


class Marked(NamedTuple):
    text: str
    highlights: list[Span]  # the start and end of each matched word in `text`


def marked(
    segment: Segment,
    doc: int,
    head: dict[str, Any],
    matcher: WordMatcher,
    spans: Array,
    similarities: Array,
    sentence: Span | None = None,
) -> tuple[Marked, Marked, Position]:
    """A hit's title, its snippet, and where that is. `head` is `segment.head(doc)`, and `spans`
    and `similarities` come from alignment. If the spans have nothing of the text, the snippet is
    from any given `sentence`.
    """
    if sentence and spans[TEXT, 0] == spans[TEXT, 1]:
        excerpt = sentence_of(segment, doc, head, spans, sentence)
    else:
        excerpt = excerpt_of(segment, doc, head, spans, matcher.weighted_terms)
    return _marked(excerpt, matcher.matches(segment, doc, excerpt, similarities))


def _marked(excerpt: Excerpt, matches: Matches) -> tuple[Marked, Marked, Position]:
    """Lines that the `matches` leave out are not read."""
    start, end = _lines(excerpt.text, matches.lines) if matches.lines else (0, len(excerpt.text))
    title, text = excerpt.title, excerpt.text[start:end]
    in_title, in_text = list(WORD.finditer(title)), list(WORD.finditer(text))
    matched = matches.of(with_followers([*in_title, *in_text]))
    title_marks = [match.span() for match in compress(in_title, matched)]
    marks, core = (
        [match.span() for match in compress(in_text, flags[len(in_title) :])]
        for flags in (matched, matches.aligned)
    )
    core = core or _densest(text, marks) or [match.span() for match in in_text[:1]]
    is_cut = excerpt.is_cut[0] and start == 0, excerpt.is_cut[1] and end == len(excerpt.text)
    opening = Marked(text.strip()[:SNIPPET_LENGTH], [])
    snippet = _snippet(text, core, marks, is_cut) if core else opening
    first, last = (start + core[0][0], start + core[-1][1]) if core else (0, 0)
    line = excerpt.line + excerpt.text.count("\n", 0, first)
    position = Position(excerpt.start + first, excerpt.start + last, line)
    return Marked(title, title_marks), snippet, position


def _lines(text: str, wanted: range) -> Span:
    """Where the `wanted` lines start and end. Only lines with a word are numbered."""
    lines = text.split("\n")
    numbers = list(islice(compress(count(), map(WORD.search, lines)), wanted.start, wanted.stop))
    start = sum(map(len, lines[: numbers[0]])) + numbers[0]
    return start, start + len("\n".join(lines[numbers[0] : numbers[-1] + 1]))


def _snippet(text: str, core: list[Span], marks: list[Span], is_cut: tuple[bool, bool]) -> Marked:
    """The lines that hold `core`, cut at spaces if they are long, with the `marks` in them.

    `is_cut` says whether the first line began before `text`, and whether the last goes on after it.
    """
    first, last = core[0][0], min(core[-1][1], core[0][0] + 2 * SNIPPET_LENGTH)
    line_start, line_end = text.rfind("\n", 0, first) + 1, _find(text, "\n", last, len(text))
    room = max(SNIPPET_LENGTH - (last - first), 0)
    start = max(line_start, min(first - room // 2, line_end - SNIPPET_LENGTH))
    end = min(line_end, max(last, start + SNIPPET_LENGTH))
    before, after = ELLIPSIS * (start > line_start), ELLIPSIS * (end < line_end)
    if before:
        start = _find(text, " ", start, first)
    if after:
        end = max(text.rfind(" ", last, end + 1), last)
    before = before or ELLIPSIS * (is_cut[0] and start == 0)
    after = after or ELLIPSIS * (is_cut[1] and end == len(text))
    piece = text[start:end]
    shift = len(before) - start - (len(piece) - len(piece.lstrip()))
    inside = [(a + shift, min(b, end) + shift) for a, b in marks if start <= a < end]
    return Marked(before + piece.strip() + after, inside)


def _find(text: str, character: str, start: int, end: int) -> int:
    found = text.find(character, start, end)
    return end if found < 0 else found


def _densest(text: str, marks: list[Span]) -> list[Span]:
    """The run of marks, within one line and one snippet, whose distinct words are longest."""
    words, counts = [text[start:end].casefold() for start, end in marks], Counter[str]()
    best, most, size, past = slice(0), 0, 0, 0
    for first, (_, end) in enumerate(marks):
        limit = _find(text, "\n", end, end + SNIPPET_LENGTH)
        while past < len(marks) and marks[past][0] < limit:
            size += 0 if counts[words[past]] else len(words[past])
            counts[words[past]] += 1
            past += 1
        if size > most:
            best, most = slice(first, past), size
        counts[words[first]] -= 1
        size -= 0 if counts[words[first]] else len(words[first])
    return marks[best]
