"""Text in a terminal's columns, whatever its script and direction."""

import re
import sys
import unicodedata

_LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WITHOUT_WIDTH = ("Mn", "Me", "Cf")


def width_of(text: str) -> int:
    """The cells that `text` takes, as `wcwidth(3)` counts them: none for a sign that stands above
    or below its letter, and two for a Chinese character or an emoji.
    """
    spacing = (x for x in text if unicodedata.category(x) not in _WITHOUT_WIDTH)
    return sum(1 + (unicodedata.east_asian_width(x) in "WF") for x in spacing)


def padded(text: str, width: int) -> str:
    """`text` as a column of so many cells."""
    return isolated(text) + " " * (width - width_of(text))


def isolated(text: str) -> str:
    """`text`, so that what follows it on a terminal's line stays to its right."""
    return text + direction_mark(text)


def direction_mark(text: str) -> str:
    """What ends a stretch of Urdu. A terminal that shows it from right to left would otherwise
    take the next number or Urdu column into it. A file or a pipe gets no mark.
    """
    return _LEFT_TO_RIGHT_MARK if _RIGHT_TO_LEFT.search(text) and sys.stdout.isatty() else ""
