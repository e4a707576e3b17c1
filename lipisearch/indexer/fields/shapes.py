"""What one value looks like. A field's type is inferred from how many values have each shape."""

import math
import re
from enum import IntEnum
from typing import NamedTuple

from lipisearch.indexer.fields.dates import parse_date, parse_span
from lipisearch.indexer.fields.lists import codes_of, items_of
from lipisearch.indexer.fields.numbers import ascii_digits, stored_number


class Shape(IntEnum):
    """Indexes store these numbers. Each value has one shape, which is none of the first two.

    A change to what any value is read as needs a new `analyzer.VERSION`.
    """

    ANY = 0  # counts the documents that have the field
    SEVERAL = 1  # counts those that have more than one value in it
    BLANK = 2  # ?, n/a
    NUMBER = 3
    YEAR = 4  # 1960, 1960?, 1960 (not released)
    TWO_DIGITS = 5  # 07
    PADDED = 6  # 007
    LONG_NUMBER = 7  # has more digits than a float keeps
    SPAN = 8  # 1940s
    DATE = 9  # 2020-03-04
    DAY_FIRST = 10  # 13/04/2020
    MONTH_FIRST = 11  # 04/13/2020
    EITHER_FIRST = 12  # 03/04/2020, whose number is that of 3 April
    CODE = 13  # ECLP-2345
    FLAG = 14  # a code that nobody types as a query: A+, true, a checksum
    LINK = 15  # a URL, a path or an e-mail address
    PROSE = 16
    NAME = 17
    PAIR = 18  # two names, or one with a separator in it
    LIST = 19
    COMPACT_DATE = 20  # 20200304, which is also a number
    DECIMAL_COMMA = 21  # 12,50
    EITHER_MARK = 22  # 1,200 or 1.200, which mean other numbers where commas are decimal


AMOUNTS = Shape.NUMBER, Shape.COMPACT_DATE, Shape.DECIMAL_COMMA, Shape.EITHER_MARK
NUMBERS = *AMOUNTS, Shape.YEAR, Shape.TWO_DIGITS, Shape.PADDED, Shape.LONG_NUMBER
PLAIN_DATES = Shape.DATE, Shape.DAY_FIRST, Shape.MONTH_FIRST
DATES = *PLAIN_DATES, Shape.EITHER_FIRST
FLOAT_DIGITS = 15

_BLANK = re.compile(r"[-–—?_. ]*|#?(?i:n/a|n\.a\.)|nan|NaN|NaT|null|NULL|None|\[\]")
_NOT_KNOWN = frozenset({"unknown", "not known", "none", "na", "tba", "tbd", "अज्ञात", "অজানা"})
"""These say nothing about a field's type either, but they may be listed and searched."""
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?:c\. ?|ca\.? |circa |\()?(1[4-9]\d\d|20\d\d)(?:\.0+|[?)-]+|( \D*))?")
_MARKED = {
    Shape.COMPACT_DATE: re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"),
    Shape.DECIMAL_COMMA: re.compile(r".*\d,\d\d?(?!,?\d)\D*"),
    Shape.EITHER_MARK: re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*"),
}
_PADDED = re.compile(r"0\d+")
_LINK = re.compile(
    r"""(?: [a-z][a-z0-9+.-]*:// | www\. | mailto: | data: | [.~]{0,2}/\w | [A-Za-z]:\\ | \\\\ ) .*
    | [^\s@]+ @ [^\s@.]+ \. \S+
    | (?: \S{2,} | [^/\\]* [/\\] .* ) \. (?: [a-z][a-z0-9]{1,3} | JPE?G | PNG | MP[34] | PDF )
    | [a-z0-9_.-]+ (?: /[a-z0-9_.-]+ ){2,} /?""",
    re.VERBOSE,
)
_MAY_BE_LINK, _NAME_START = re.compile(r"[:./\\]"), re.compile("[A-Za-z][a-z]+ ")
_CODE = re.compile(r"(?=.*\d)(?:[!-~]+|[A-Z0-9 ./#_-]+)", re.ASCII)
_FLAG = re.compile(
    r"[A-Z]{1,3}|[B-DF-HJ-NP-TV-XZ]+|[A-Za-z]{1,3}[-+#*]+|[A-Z]/[A-Z]|(?i:true|false|yes|no)"
)
_TYPED_CODE_LENGTHS = range(3, 25)
_MOST_WORDS, _LONGEST_NAME = 7, 100
"""A longer text is prose, unless it is a list."""
_MEAN_ITEM_WORDS = 4
_LONGEST_BLANK = 12
_LONGEST_LINK, _LONGEST_SHAPED = 1000, 10_000


class Reading(NamedTuple):
    shape: Shape
    number: float = math.nan
    items: tuple[str, ...] = ()
    """Empty, unless the value may be a list."""


def read(text: str) -> Reading:
    """`text` has no white space but single spaces."""
    if len(text) > _LONGEST_SHAPED:
        return Reading(Shape.PROSE)
    if is_blank(text) or text.lower() in _NOT_KNOWN:
        return Reading(Shape.BLANK)
    if text.isdecimal() and (number := _as_digits(text)):
        return number
    if text.startswith(("https://", "http://")):
        return Reading(Shape.LINK)
    has_digit = _DIGIT.search(text)
    if has_digit and (reading := _as_number(text) or _as_date(text)):
        return reading
    if _MAY_BE_LINK.search(text) and len(text) <= _LONGEST_LINK and _LINK.fullmatch(text):
        return Reading(Shape.LINK)
    codes = codes_of(text) if has_digit or not _NAME_START.match(text) else []
    if codes and all(_CODE.fullmatch(code) or _FLAG.fullmatch(code) for code in codes):
        is_typed = len(codes[0]) in _TYPED_CODE_LENGTHS and _CODE.fullmatch(codes[0])
        return Reading(Shape.CODE if is_typed else Shape.FLAG, items=_unless_whole(codes, text))
    items = items_of(text)
    words = [item.count(" ") + 1 for item in items]
    if len(items) > 2:
        is_prose = sum(words) > _MEAN_ITEM_WORDS * len(items)
    else:
        is_prose = sum(words) > _MOST_WORDS + 2 * (len(items) - 1) or len(text) > _LONGEST_NAME
    if is_prose:
        return Reading(Shape.PROSE)
    shape = Shape.LIST if len(items) > 2 else Shape.PAIR if len(items) == 2 else Shape.NAME
    return Reading(shape, items=_unless_whole(items, text))


def is_blank(text: str) -> bool:
    """Whether a value only says that there is none."""
    return len(text) <= _LONGEST_BLANK and bool(_BLANK.fullmatch(text))


def _unless_whole(items: list[str], text: str) -> tuple[str, ...]:
    return () if items == [text] else tuple(items)


def year_in(text: str) -> str | None:
    """The four digits of a value such as `1960`, `1960.0` or `1960?`."""
    return found[1] if (found := _YEAR.fullmatch(ascii_digits(text))) else None


def _as_digits(text: str) -> Reading | None:
    """A shorter way for the commonest numbers, which are not padded, long, years or dates."""
    is_plain = "1" <= text[0] <= "9" and len(text) <= FLOAT_DIGITS and len(text) not in (4, 8)
    return Reading(Shape.NUMBER, float(text)) if is_plain else None


def _as_number(text: str) -> Reading | None:
    text = ascii_digits(text)
    year, number = _YEAR.fullmatch(text), stored_number(text)
    if year and not (year[2] and (number is not None or parse_date(text))):
        return Reading(Shape.YEAR, float(year[1]))
    if number is None or not math.isfinite(value := float(number) + 0.0):
        return None
    if _PADDED.fullmatch(text):
        return Reading(Shape.TWO_DIGITS if len(text) == 2 else Shape.PADDED, value)
    is_long = number.adjusted() >= FLOAT_DIGITS and number.as_tuple().exponent == 0
    marked = (shape for shape, pattern in _MARKED.items() if pattern.fullmatch(text))
    return Reading(Shape.LONG_NUMBER if is_long else next(marked, Shape.NUMBER), value)


def _as_date(text: str) -> Reading | None:
    if not (parsed := parse_date(text)):
        return Reading(Shape.SPAN) if parse_span(text) else None
    day_first, month_first = parsed
    if day_first and month_first:
        shape = Shape.DATE if day_first == month_first else Shape.EITHER_FIRST
        return Reading(shape, day_first.number)
    only = day_first or month_first
    assert only
    return Reading(Shape.DAY_FIRST if day_first else Shape.MONTH_FIRST, only.number)
