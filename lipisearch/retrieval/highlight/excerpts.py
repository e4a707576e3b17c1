"""The part of a document in which a snippet is looked for. No more of a long text is read."""

from bisect import bisect_right
from typing import Any, NamedTuple

import numpy as np

from lipisearch.indexer.document import searchable
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.unpacking import Lists
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.queries.weights import WeightedTerms
from lipisearch.text.letters import LETTERS, LINE_START, WORD_START
from lipisearch.text.tokens import WORD

_CONTEXT = 200
"""A neighbouring passage is read too if a match is within this many letters of it."""
_OPENING_PASSAGES = 64
_LEAST_WEIGHT = 0.5
"""In choosing a passage, a translation counts a little too."""

Span = tuple[int, int]


class Excerpt(NamedTuple):
    """A document's title, and its text or a part of that."""

    title: str
    text: str
    letters: Array  # of both
    title_length: int  # in letters
    span: Span  # what alignment found of the text, in these letters
    start: int = 0  # where the part starts in the whole text
    line: int = 1
    is_cut: tuple[bool, bool] = (False, False)  # whether it starts, and ends, inside a line


def whole_of(segment: Segment, doc: int, head: dict[str, Any], span: Span) -> Excerpt:
    """`head` is `segment.head(doc)`, and the document's letters must have been checked.

    Of a long document, only the title and the opening's letters are there.
    """
    docs = segment.letters
    letters = docs.letters[docs.letter_starts.item(doc) : docs.letter_starts.item(doc + 1)]
    return Excerpt(*searchable(head), letters, docs.title_lengths.item(doc), span)


def excerpt_of(
    segment: Segment, doc: int, whole: Excerpt, terms: WeightedTerms, query: int
) -> Excerpt:
    """Of a long text, the part around its aligned span, or else the best passage for the terms."""
    if not (segment.passages and (own := segment.passages.of(doc))):
        return whole
    bounds, (low, high) = segment.passages.bounds[own.start : own.stop], whole.span
    if low < high:
        first, last = _around(bounds["letters"], low, high)
    else:
        asked = slice(*terms.starts[query : query + 2].tolist())
        lists = segment.passages.lists(terms.values[asked])
        weights = np.maximum(terms.weights[asked], _LEAST_WEIGHT)
        first = last = _best_passage(lists, weights, own.start, own.stop)
    return _of_passages(whole, segment, doc, own[first : last + 1])


def sentence_of(segment: Segment, doc: int, whole: Excerpt, sentence: Span) -> Excerpt:
    """The words of the text that lie, at least partly, between these offsets in it."""
    outer = whole
    if segment.passages and (own := segment.passages.of(doc)):
        starts = segment.passages.bounds["characters"][own.start : own.stop, 0]
        first, last = (bisect_right(starts, x) - 1 for x in (sentence[0], sentence[1] - 1))
        outer = _of_passages(whole, segment, doc, own[first : last + 1])
    text, (low, high) = outer.text, (offset - outer.start for offset in sentence)
    words = np.array([x.span() for x in WORD.finditer(text)], np.int64).reshape(-1, 2)
    first, end = int((words[:, 1] <= low).sum()), int((words[:, 0] < high).sum())
    if first >= end:
        return outer
    low, high = min(low, words.item(first, 0)), max(high, words.item(end - 1, 1))
    in_text = np.append(outer.letters[outer.title_length :], WORD_START) >= WORD_START
    part = _part(outer, *(outer.title_length + np.flatnonzero(in_text)[[first, end]]).tolist())
    line = outer.line + text.count("\n", 0, low)
    return part._replace(text=text[low:high], start=outer.start + low, line=line)


def _of_passages(whole: Excerpt, segment: Segment, doc: int, passages: range) -> Excerpt:
    assert segment.passages
    segment.passages.load(np.array(passages))
    bounds, letters = segment.passages.bounds[passages.start : passages.stop], whole.letters
    start, end = bounds["letters"].item(0, 0), bounds["letters"].item(-1, 1)
    before, after = (i < len(letters) and letters.item(i) < LINE_START for i in (start, end))
    return _part(whole, start, end)._replace(
        text=segment.text_in(doc, bounds),
        start=bounds["characters"].item(0, 0),
        line=bounds["line"].item(0),
        is_cut=(before, after),
    )


def _part(whole: Excerpt, start: int, end: int) -> Excerpt:
    """An excerpt with these letters after the title's. The caller gives it their text."""
    title_length = whole.title_length
    letters = np.concatenate([whole.letters[:title_length], whole.letters[start:end]])
    low, high = (min(max(i, start), end) - start + title_length for i in whole.span)
    if start < end:
        letters[title_length] = letters[title_length] % LETTERS + LINE_START
    return Excerpt(whole.title, "", letters, title_length, (low, high))


def _around(windows: Array, low: int, high: int) -> tuple[int, int]:
    """The first and the last of the passages that hold these letters and their context."""
    first = last = max(bisect_right(windows[:, 0], low) - 1, 0)
    start, end = windows[first].tolist()
    if first > 0 and low - _CONTEXT < start < windows[first - 1, 1]:
        first -= 1
    if last + 1 < len(windows) and windows[last + 1, 0] < end < high + _CONTEXT:
        last += 1
    return first, last


@kernel
def _best_passage(lists: Lists, weights: Array, start: int, end: int) -> int:
    """Of one document's passages `start:end`, the index of the first that has the most of the
    terms. A term counts by its weight, and by how few of these passages have it.
    """
    scores, having = np.zeros(end - start), np.empty(end - start + 1, np.int64)
    for term, entry in enumerate(lists.entries):
        count = 0
        if entry.is_row:
            for i in range(end - start):
                having[count] = i
                count += array_at(entry.at, end, np.uint8)[start + i] > 0
        else:
            for posting in array_at(entry.at, entry.df, np.uint32):
                having[count] = np.uint16(posting) - start
                count += 0 <= having[count] < end - start
        worth = weights[term] * np.log((end - start + 1) / (count + 0.5))
        for i in having[:count]:
            scores[i] += worth
    return int(scores.argmax())


def passage_text(segment: Segment, doc: int, window: Array) -> str:
    """The text that a candidate stands for: all of a short one, or the passage in its `window`.

    For a long text as a whole, it is the first few pages.
    """
    if (bounds := segment.bounds_of(doc)) is None:
        return searchable(segment.record(doc))[1]
    if window[0] == window[1]:
        return segment.text_in(doc, bounds[:_OPENING_PASSAGES])
    passage = bisect_right(bounds["letters"][:, 0], window[0]) - 1
    return segment.text_in(doc, bounds[passage : passage + 1])
