"""What a filter on numbers or dates means: one value, a comparison, or a range.

| typed | means |
|---|---|
| `>1990`, `>=`, `<`, `<=`, `after 1990`, `before`, `since`, `1990+` | a comparison |
| `1960..1969`, `1960-1969`, `1960-69`, `1960 to 1969` | a range with both ends |
| `1960..`, `..1969`, `10..<20` | a range that is open, or that leaves out its end |

A value may be a period, such as `1960s` or a month. `>` then means after its end, and `>=` from
its start.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Generic, TypeVar

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.dates import Date, full_year, parse_date, parse_span
from lipisearch.indexer.fields.numbers import ascii_digits, parse_number
from lipisearch.indexer.fields.shapes import Shape, read
from lipisearch.indexer.fields.terms import Scale

_Point = TypeVar("_Point", Decimal, datetime)

_COMPARISONS = {
    ">=": r"(?:>=|=>|≥|since |from |at least ) ?(.+)|(.+?) ?(?:\+|\.\.|[-–—]| onwards?)",
    "<=": r"(?:<=|=<|≤|until |till |up ?to |at most |\.\.(?!<)) ?(.+)",
    ">": r"(?:>|after |over |above ) ?(.+)",
    "<": r"(?:<|before |under |below |\.\.<) ?(.+)",
}
_WRAPPED = re.compile(r"\[(.*)\]|(?:from|between) (.*)", re.IGNORECASE)
_THROUGH = re.compile(r" ?\.\.\.?<? ?| (?:to|and|se|से|থেকে) | ?[-–—] ?", re.IGNORECASE)
_TWO_DIGITS = re.compile(r"\d\d")
_MOST_YEARS = 50
"""`1995-05` ends in 2005, but `2020-05` is no range of years."""
_LONGEST = 150


@dataclass(frozen=True)
class Interval(Generic[_Point]):
    """An end that is None is unbounded."""

    low: _Point | None
    high: _Point | None
    has_low: bool = True
    has_high: bool = True

    def holds(self, point: _Point) -> bool:
        low, high = self.low, self.high
        is_above = low is None or low < point or (self.has_low and low == point)
        return is_above and (high is None or point < high or (self.has_high and high == point))


def interval_of(
    text: str, period_of: Callable[[str], Interval[_Point] | None], are_years: bool = False
) -> Interval[_Point] | None:
    """None if the text is none of the forms. `period_of` reads one value."""
    if len(text) > _LONGEST:
        return None
    if period := period_of(text := ascii_digits(text)):
        return period
    for sign, pattern in _COMPARISONS.items():
        found = re.fullmatch(pattern, text, re.IGNORECASE)
        if found and (period := period_of(found[found.lastindex or 0])):
            low, high, has_low, has_high = period.low, period.high, period.has_low, period.has_high
            return {
                ">=": Interval(low, None, has_low),
                "<=": Interval(None, high, True, has_high),
                ">": Interval(high, None, not has_high),
                "<": Interval(None, low, True, not has_low),
            }[sign]
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 0]
    for through in _THROUGH.finditer(text):
        start, end = text[: through.start()], text[through.end() :]
        if are_years and _TWO_DIGITS.fullmatch(end) and len(start) == 4 and start.isdecimal():
            end = f"{int(start[:2]) + (end < start[2:])}{end}"
            if end[:2] != start[:2] and int(end) - int(start) > _MOST_YEARS:
                continue
        if (first := period_of(start)) and (last := period_of(end)):
            assert first.low is not None and last.low is not None
            if "<" in through[0]:
                return Interval(first.low, last.low, first.has_low, False)
            first, last = (last, first) if last.low < first.low else (first, last)
            return Interval(first.low, last.high, first.has_low, last.has_high)
    return None


def number_period(text: str) -> Interval[Decimal] | None:
    number = parse_number(text)
    return None if number is None else Interval(number, number)


def year_period(text: str, may_be_short: bool = False) -> Interval[Decimal] | None:
    """With `may_be_short`, `75` is 1975."""
    if may_be_short and _TWO_DIGITS.fullmatch(digits := text.lstrip("'’")):
        text = str(full_year(int(digits)))
    if span := parse_span(text):
        return Interval(Decimal(span[0]), Decimal(span[1]))
    return number_period(text.removesuffix("?"))


def date_period(order: Scale | None, text: str) -> Interval[datetime] | None:
    """The time from a period's start to the next one's. `order` says how 03/04/2020 is read."""
    if re.fullmatch(r"[12]\d{7}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    span = (int(text),) * 2 if re.fullmatch(r"[12]\d{3}", text) else parse_span(text)
    if span:
        return Interval(datetime(span[0], 1, 1), datetime(span[1] + 1, 1, 1), True, False)
    if not (parsed := parse_date(text)):
        return None
    if order is None and read(text).shape == Shape.EITHER_FIRST:
        raise LipisearchError(
            f"{text!r} may have the day or the month first; write it as 2020-03-04 or 4 Mar 2020"
        )
    first, second = parsed[::-1] if order == Scale.MONTH_FIRST else parsed
    date = first or second
    assert date
    return Interval(*_bounds(date), True, False)


def _bounds(date: Date) -> tuple[datetime, datetime]:
    start = datetime(date.year, date.month, date.day or 1) + timedelta(seconds=date.seconds or 0)
    if not date.day:
        return start, (start + timedelta(days=31)).replace(day=1)
    if date.seconds is None:
        return start, start + timedelta(days=1)
    return start, start + timedelta(seconds=1 if date.seconds % 60 else 60)
