"""Cutting a long text into overlapping passages, each about as long as a song.

A cut never falls inside a word, so a passage has the same words alone as it has in the text.
"""

import re

from lipisearch.text.tokens import WORD

LONG_TEXT = 8000
"""A text with more characters than this gets passages."""
STRIDE, OVERLAP = 500, 80
"""In characters: a passage starts at least `STRIDE` after the one before, and reaches at least
`OVERLAP` into the next. A cut goes up to half as far again, to fall between lines or sentences."""
_MOST_PASSAGES = 1 << 14
"""A text above the limit of today, which an older index may hold, gets longer passages."""

_BREAKS = tuple(map(re.compile, (r"\n[^\S\n]*\n", r"\n", r"[.?!।॥۔؟]\s|[。？！]", r"\s")))
"""The best places for a cut come first."""
_DEPENDS_ON_PREVIOUS = re.compile(r"(?<=\d,)\d|(?<=[.~^])[a-zA-Z]")
"""Where a word starts like this, the word pattern may look at the characters before it."""
_LOOKAHEAD = 16
"""The word pattern looks at fewer characters than this past the end of a word."""


def passages_in(text: str) -> list[tuple[int, int]]:
    """Each passage's start and end. Together they cover the text. A short text has none."""
    if len(text) <= LONG_TEXT:
        return []
    stride, start, passages = max(STRIDE, len(text) // _MOST_PASSAGES), 0, []
    while len(text) - start > 2 * stride:
        following = cut_after(text, start, stride)
        if (end := cut_after(text, following, OVERLAP)) == len(text):
            break
        passages.append((start, end))
        start = following
    return [*passages, (start, len(text))]


def cut_after(text: str, start: int, distance: int) -> int:
    """The best cut that is `distance` or a little more past `start`, which is a cut itself."""
    low, high = start + distance, start + distance + distance // 2
    if low >= len(text):
        return len(text)
    for pattern in _BREAKS:
        if match := pattern.search(text, low, high):
            return match.end()
    return _cut_without_spaces(text, start, low)


def _cut_without_spaces(text: str, start: int, low: int) -> int:
    """The first word start from `low` on, unless a stretch without words comes before it."""
    if not WORD.search(text, start, low + _LOOKAHEAD):
        return low
    for word in WORD.finditer(text, start):
        first, end = map(int, word.span())
        if first >= low and not _DEPENDS_ON_PREVIOUS.match(text, first):
            return first
        gap = max(end, low) + _LOOKAHEAD
        if gap < len(text) and not WORD.search(text, end, gap + _LOOKAHEAD):
            return gap
    return len(text)
