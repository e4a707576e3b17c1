"""Cutting a snippet from the lines that match, around their matched words."""

import numpy as np

from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.highlight.layout import ALIGNED, MATCHED
from lipisearch.retrieval.highlight.lines import BREAK

SNIPPET_LENGTH = 200
"""A longer line is cut to about this many characters, around its matches."""
SNIPPET = np.dtype(
    [
        ("start", np.int64),  # among the characters of all the pieces
        ("end", np.int64),
        ("is_cut_before", np.bool_),  # whether an ellipsis goes there
        ("is_cut_after", np.bool_),
        ("first", np.int64),  # the start of the words that it was chosen for, in the excerpt's text
        ("last", np.int64),  # and their end
        ("breaks", np.int64),  # the line breaks before them
        ("title_highlights", np.int64),  # where the hit's own end, among those of all hits
        ("highlights", np.int64),
    ],
    align=True,
)
_SPAN = np.dtype([("start", np.int64), ("end", np.int64)])
_SPACE, _LAST_WHITE_SPACE = ord(" "), 0x3000
_IS_WHITE_SPACE = np.strings.isspace(np.arange(_LAST_WHITE_SPACE + 2, dtype=np.uint32).view("U1"))


@kernel
def snippets_of(
    excerpts: Array, lines: Array, points: Array, ends: Array, words: Array, pieces: Array
) -> tuple[Array, Array]:
    """Each hit's `SNIPPET`, and the start and end of each matched word in its title and snippet.

    `lines` are the excerpts' `line_spans`. `points` are the characters of the pieces, which end at
    `ends`, and are joined by line breaks.
    """
    snippets, spans, count = np.zeros(len(excerpts), SNIPPET), np.empty(len(words), _SPAN), 0
    for hit in range(len(excerpts)):
        excerpt, snippet, low, high = (
            excerpts[hit],
            snippets[hit],
            ends[2 * hit] + 1,
            ends[2 * hit + 1],
        )
        title = ends[2 * hit - 1] + 1 if hit else 0
        in_title = words[pieces[2 * hit] : pieces[2 * hit + 1]]
        count = snippet.title_highlights = _list_matched(in_title, title, low, title, spans, count)
        own = words[pieces[2 * hit + 1] : pieces[2 * hit + 2]]
        first, last = _core(points, own)
        if first < last:
            _cut(points, low, high, first, last, snippet)
            snippet.is_cut_before |= excerpt.is_cut_before and snippet.start + lines[hit, 0] == low
            snippet.is_cut_after |= (
                excerpt.is_cut_after and snippet.end == high and lines[hit, 1] == lines[hit, 3]
            )
            snippet.first, snippet.last = first - low + lines[hit, 0], last - low + lines[hit, 0]
            snippet.breaks = lines[hit, 2]
            for i in range(low, first):
                snippet.breaks += points[i] == BREAK
            snippet.start, snippet.end = _stripped(points, snippet.start, snippet.end)
        else:
            snippet.start, end = _stripped(points, low, high)
            snippet.end = min(end, snippet.start + SNIPPET_LENGTH)
        origin = snippet.start - snippet.is_cut_before
        count = _list_matched(own, snippet.start, snippet.end, origin, spans, count)
        snippet.highlights = count
    return snippets, spans[:count]


@inner
def _list_matched(words: Array, start: int, end: int, origin: int, spans: Array, count: int) -> int:
    """Add the matched words in `start:end` to the first `count` spans; return the new count."""
    for word in words:
        if word.state <= MATCHED and start <= word.start < end:
            spans[count].start, spans[count].end = word.start - origin, min(word.end, end) - origin
            count += 1
    return count


@inner
def _core(points: Array, words: Array) -> tuple[int, int]:
    """The bounds of the aligned words, or else of the densest matches, or of the first word."""
    first = last = 0
    for word in words:
        if word.state == ALIGNED:
            first, last = first if last else word.start, word.end
    if not last:
        first, last = densest(points, words)
    return (first, last) if last or len(words) == 0 else (words[0].start, words[0].end)


@inner
def densest(points: Array, words: Array) -> tuple[int, int]:
    """The bounds of the run of matched words, within one line and one snippet, whose distinct words
    are longest; or zeros.
    """
    first = last = most = 0
    for i in range(len(words)):
        if words[i].state > MATCHED:
            continue
        limit = _find(points, BREAK, words[i].end, min(words[i].end + SNIPPET_LENGTH, len(points)))
        size = end = 0
        for j in range(i, len(words)):
            if words[j].start >= limit:
                break
            if words[j].state <= MATCHED:
                earlier = i
                while (
                    words[earlier].state > MATCHED or words[earlier].spelling != words[j].spelling
                ):
                    earlier += 1
                size, end = size + (words[j].end - words[j].start) * (earlier == j), words[j].end
        if size > most:
            first, last, most = words[i].start, end, size
    return first, last


@inner
def _cut(points: Array, low: int, high: int, first: int, last: int, snippet: np.void) -> None:
    """Take the lines in `low:high` that hold `first:last`, cut at spaces if they are long."""
    last, line_start = min(last, first + 2 * SNIPPET_LENGTH), first
    while line_start > low and points[line_start - 1] != BREAK:
        line_start -= 1
    line_end, room = _find(points, BREAK, last, high), max(SNIPPET_LENGTH - (last - first), 0)
    start = max(line_start, min(first - room // 2, line_end - SNIPPET_LENGTH))
    end = min(line_end, max(last, start + SNIPPET_LENGTH))
    snippet["is_cut_before"], snippet["is_cut_after"] = start > line_start, end < line_end
    while last < end < line_end and points[end] != _SPACE:
        end -= 1
    snippet["start"] = _find(points, _SPACE, start, first) if start > line_start else start
    snippet["end"] = end


@inner
def _find(points: Array, character: int, start: int, end: int) -> int:
    """Its first place from `start` on, or else `end`."""
    while start < end and points[start] != character:
        start += 1
    return start


@inner
def _stripped(points: Array, start: int, end: int) -> tuple[int, int]:
    """These bounds without the white space at either end."""
    while start < end and _IS_WHITE_SPACE[min(points[start], _LAST_WHITE_SPACE + 1)]:
        start += 1
    while start < end and _IS_WHITE_SPACE[min(points[end - 1], _LAST_WHITE_SPACE + 1)]:
        end -= 1
    return start, end
