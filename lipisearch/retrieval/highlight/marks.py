"""The steps of highlighting, in order. Each is one kernel call for many hits."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.highlight.excerpts import Excerpt, Span
from lipisearch.retrieval.highlight.layout import EXCERPT, Match
from lipisearch.retrieval.highlight.lines import line_spans
from lipisearch.retrieval.highlight.snippets import snippets_of
from lipisearch.retrieval.highlight.spellings import placed_words
from lipisearch.retrieval.highlight.words import scanned, word_terms

ELLIPSIS = "…"


class Position(NamedTuple):
    """Where the words that a snippet was chosen for are, in the text as it was added."""

    start: int  # in code points, as Python counts
    end: int
    line: int  # of the start, from 1


class Marks(NamedTuple):
    snippet: str
    highlights: list[Span]  # the start and end of each matched word in `snippet`
    title_highlights: list[Span]
    position: Position


def marks_of(
    excerpts: Sequence[Excerpt], matches: Sequence[Match], batch: QueryBatch
) -> list[Marks]:
    rows = [
        (len(x.letters), x.title_length, *x.span, *x.is_cut, *match)
        for x, match in zip(excerpts, matches, strict=True)
    ]
    records, letters = np.array(rows, EXCERPT), np.concatenate([x.letters for x in excerpts])
    terms = word_terms(records, *batch.highlight_terms)
    wanted, states, pieces = scanned(records, letters, batch, terms)
    lines = line_spans([excerpt.text for excerpt in excerpts], wanted)
    texts: list[str] = []
    for excerpt, (start, end, _, _) in zip(excerpts, lines.tolist(), strict=True):
        texts += excerpt.title, excerpt.text[start:end]
    text = "\n".join(texts)
    ends = np.array(list(accumulate([len(piece) + 1 for piece in texts], initial=-1))[1:])
    words = placed_words(text, ends, states, pieces, records["lang"], terms)
    points = Ragged.of_strings([text]).values
    return _marks(excerpts, text, *snippets_of(records, lines, points, ends, words, pieces))


def _marks(excerpts: Sequence[Excerpt], text: str, snippets: Array, spans: Array) -> list[Marks]:
    marks, highlights, done = [], spans.tolist(), 0
    for excerpt, snippet in zip(excerpts, snippets.tolist(), strict=True):
        start, end, before, after, first, last, breaks, in_title, in_both = snippet
        shown = ELLIPSIS * before + text[start:end] + ELLIPSIS * after
        position = Position(excerpt.start + first, excerpt.start + last, excerpt.line + breaks)
        marks.append(
            Marks(shown, highlights[in_title:in_both], highlights[done:in_title], position)
        )
        done = in_both
    return marks
