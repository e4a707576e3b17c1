"""Finding lines in a text by their numbers among those that have a word, as letters count them."""

import sys

import numpy as np

from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.tokens import WORD

BREAK = ord("\n")
_UNKNOWN, _NO, _YES = range(3)
_STARTS_A_WORD = np.zeros(sys.maxunicode + 1, np.uint8)
"""By character. Asking the word pattern about all of them is slow, so it is filled as they come."""


def line_spans(texts: list[str], wanted: Array) -> Array:
    """For each text, where its `wanted` range of lines starts and ends, the number of line
    breaks before that, and its own length. An empty range stands for the whole text.
    """
    spans, points = np.empty((len(texts), 4), np.int64), Ragged.of_strings(texts)
    while (unknown := _find_lines(*points, wanted, _STARTS_A_WORD, spans)) >= 0:
        _STARTS_A_WORD[unknown] = _YES if WORD.match(chr(unknown)) else _NO
    return spans


@kernel
def _find_lines(points: Array, starts: Array, wanted: Array, table: Array, spans: Array) -> int:
    """Fill `spans` and return -1, or return the first character that the table lacks."""
    for t in range(len(spans)):
        text, start, number, breaks = points[starts[t] : starts[t + 1]], 0, 0, 0
        spans[t, 0], spans[t, 1], spans[t, 2], spans[t, 3] = 0, len(text), 0, len(text)
        while number < wanted[t, 1] and start < len(text):
            end, has_word = start, False
            while end < len(text) and text[end] != BREAK:
                if not has_word and table[text[end]] == _UNKNOWN:
                    return int(text[end])
                has_word, end = has_word or table[text[end]] == _YES, end + 1
            if has_word and number == wanted[t, 0]:
                spans[t, 0], spans[t, 2] = start, breaks
            spans[t, 1], start, number, breaks = end, end + 1, number + has_word, breaks + 1
    return -1
