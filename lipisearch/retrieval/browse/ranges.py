"""The ranges that a facet of numbers or dates is counted in. They follow the matches' extent.

| the field has | its ranges are |
|---|---|
| years | single years, or decades if those would be too many |
| dates | days, months, years or decades |
| a few distinct numbers, such as ratings | those numbers |
| numbers of very different sizes, such as plays | powers of ten |
| other numbers | equal steps of 1, 2 or 5 times a power of ten |
"""

import calendar
import math
from bisect import bisect_left, bisect_right
from decimal import Decimal
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.dates import MONTH, YEAR
from lipisearch.indexer.fields.field import Field

_FIRST_YEAR, _LAST_YEAR = 1000, 2999
"""Among years or dates, any other number is a mistake, and is in no range."""
_LISTED_NUMBERS = 1000
"""If a field has at most this many distinct values, we look whether all are whole numbers."""
_WIDE = 1000
"""Numbers that differ by this factor are counted by powers of ten."""


class Range(NamedTuple):
    low: float
    high: float  # not included
    label: str
    value: str  # what follows the colon in its filter


def ranges_of(
    fields: FieldCatalog, field: Field, low: float, high: float, size: int
) -> list[Range]:
    """About `size` rising ranges that hold all of a field's numbers from `low` to `high`."""
    if field.type == "date":
        return _dates(int(max(low, _FIRST_YEAR * YEAR)), int(min(high, _LAST_YEAR * YEAR)), size)
    if field.is_year:
        return _years(int(max(low, _FIRST_YEAR)), int(min(high, _LAST_YEAR)), size, 1)
    numbers = fields.kept((_numbers, field.name), partial(_numbers, fields, field.name))
    known = numbers[bisect_left(numbers, low) : bisect_right(numbers, high)]
    is_whole = bool(known) and all(x.is_integer() and abs(x) < 2**53 for x in known)
    if low == high or (0 < len(known) <= size and (known[0], known[-1]) == (low, high)):
        return [Range(x, math.nextafter(x, math.inf), *_written(x)) for x in known or [low]]
    is_wide = low >= 0 and high >= _WIDE * max(low, 1)
    edges = _powers(low, high) if is_wide else _steps(low, high, max(size, 2), is_whole)
    return [_between(float(start), float(end), is_whole) for start, end in pairwise(edges)]


def _numbers(fields: FieldCatalog, name: str) -> list[float]:
    """A field's distinct numbers in rising order, or none if they are many."""
    values = fields.values_within(name, False, _LISTED_NUMBERS)
    numbers = {fields.number_of(name, text) for text in values.texts} if values else set()
    return sorted(filter(math.isfinite, numbers))


def _years(first: int, last: int, size: int, unit: int) -> list[Range]:
    """A year counts `unit` in the field's numbers."""
    if last - first < size:
        return [Range(x * unit, (x + 1) * unit, str(x), str(x)) for x in range(first, last + 1)]
    return [
        Range(x * unit, (x + 10) * unit, f"{x}–{x + 9}", f"{x}..{x + 9}")
        for x in range(first - first % 10, last + 1, 10)
    ]


def _dates(first: int, last: int, size: int) -> list[Range]:
    """A date that lacks its month or day is in no range of months or days, so it prevents them."""
    year, month, start = first // YEAR, first // MONTH % MONTH, first - first % YEAR
    if last // YEAR != year or not month:
        return _years(year, last // YEAR, size, YEAR)
    if last // MONTH == first // MONTH and first % MONTH:
        name = f"{calendar.month_abbr[month]} {year}"
        return [
            Range(x, x + 1, f"{x % MONTH} {name}", f"{year}-{month:02}-{x % MONTH:02}")
            for x in range(first, last + 1)
        ]
    return [
        Range(start + x * MONTH, start + (x + 1) * MONTH, f"{name} {year}", f"{year}-{x:02}")
        for x, name in enumerate(calendar.month_abbr)
        if x
    ]


def _powers(low: float, high: float) -> list[Decimal]:
    first, last = Decimal(max(low, 1)).adjusted(), Decimal(high).adjusted()
    edges = [Decimal(10) ** x for x in range(first, last + 2)]
    return edges if first else [Decimal(0), *edges[1:]]


def _steps(low: float, high: float, size: int, is_whole: bool) -> list[Decimal]:
    least, most = Decimal(repr(low)), Decimal(repr(high))
    smallest = max((most - least).adjusted() - 2, max(-least, most).adjusted() - 12)
    for power in count(max(smallest, 0) if is_whole else smallest):
        for step in (x * Decimal(10) ** power for x in (1, 2, 5)):
            first, last = math.floor(least / step), math.floor(most / step)
            if last - first < size:
                return [x * step for x in range(first, last + 2)]
    raise AssertionError


def _between(low: float, high: float, is_whole: bool) -> Range:
    if math.isinf(low) or math.isinf(high):  # the edge is past the largest float
        label, value = _written(high if math.isinf(low) else low)
        sign = "<" if math.isinf(low) else ">="
        return Range(low, high, f"{sign} {label}", sign + value)
    start, end = _written(low), _written(high - is_whole)
    if start == end:
        return Range(low, high, *start)
    label = f"{start[0]}{' to ' if low < 0 else '–'}{end[0]}"
    return Range(low, high, label, f"{start[1]}..{'<' * (not is_whole)}{end[1]}")


def _written(number: float) -> tuple[str, str]:
    """A number as it is shown, and as a filter has it."""
    if number and not 1e-6 <= abs(number) < 1e15:
        return (np.format_float_scientific(number, trim="-"),) * 2
    plain = np.format_float_positional(number + 0.0, trim="-")
    return f"{Decimal(plain):,f}", plain
