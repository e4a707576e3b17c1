"""Selecting the numbers or dates of a field that lie in an interval."""

import math
from datetime import datetime, timedelta
from decimal import Decimal

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.dates import YEAR, Date
from lipisearch.indexer.fields.field import Field
from lipisearch.indexer.fields.numbers import stored_number
from lipisearch.indexer.fields.shapes import DATES, FLOAT_DIGITS, NUMBERS, Shape
from lipisearch.indexer.fields.terms import Scale
from lipisearch.retrieval.filter.intervals import Interval
from lipisearch.retrieval.filter.selection import Range, Selection

_LONG = 10**FLOAT_DIGITS


def between(field: Field, low: float, high: float) -> Selection:
    """The values whose `Field.number_of` is from `low` to `high`, both included."""
    ranges: list[tuple[Scale, float, float]] = []
    for scale in field.scales():
        if not field.census.count(*(NUMBERS if scale == Scale.NUMBER else DATES)):
            continue
        if scale == Scale.NUMBER and field.type == "date":
            ranges += [
                (scale, low / YEAR, min(high / YEAR, YEAR - 1)),
                (scale, max(low, YEAR), high),
            ]
        elif scale != Scale.NUMBER and field.type != "date":
            first, last = math.ceil(min(max(low, 0), YEAR)), math.floor(min(max(high, 0), YEAR))
            ranges.append((scale, first * YEAR, (last + 1) * YEAR - 1))
        else:
            ranges.append((scale, low, high))
    return Selection(ranges=tuple(Range(field.name, *x) for x in ranges if x[1] <= x[2]))


def numbers_in(interval: Interval[Decimal], field: Field, fields: FieldCatalog) -> Selection:
    """A float has too few digits to tell a long number from its neighbours. So where an end is such
    a number, the values whose float is that end's are compared as they were written.
    """
    low = -math.inf if interval.low is None else float(interval.low)
    high = math.inf if interval.high is None else float(interval.high)
    has_long = field.census.count(Shape.LONG_NUMBER)
    unsure = {end for end in (low, high) if has_long and _LONG <= abs(end) < math.inf}
    found = between(
        field,
        low if interval.has_low and low not in unsure else math.nextafter(low, math.inf),
        high if interval.has_high and high not in unsure else math.nextafter(high, -math.inf),
    )
    if not unsure:
        return found
    if not (values := fields.values_within(field.name, False)):
        raise LipisearchError(
            f"the field {field.name!r} has too many distinct values to compare numbers of more "
            f"than {FLOAT_DIGITS} digits; `{field.name}:=` still finds one"
        )
    numbers = (Decimal(x) if x.isdecimal() else stored_number(x) for x in values.texts)
    rows = [i for i, x in enumerate(numbers) if x and float(x) in unsure and interval.holds(x)]
    return found._replace(terms=values.terms[rows])


def dates_in(interval: Interval[datetime], field: Field) -> Selection:
    """A value that is only a year or a month passes if all of it is in the interval."""
    start, end = interval.low or datetime(1, 1, 1), interval.high or datetime(9999, 1, 1)
    if field.order is None and all(x == datetime(x.year, 1, 1) for x in (start, end)):
        field = field._replace(order=Scale.DAY_FIRST)  # either order gives the same years
    low, ranges = _first_number(start), list[Range]()
    # The numbers of the year and the month in which the interval ends come before their days'.
    for cut in (Date(end.year).number, Date(end.year, end.month).number):
        if low <= cut:
            ranges += between(field, low, math.nextafter(cut, 0)).ranges
            low = math.nextafter(cut, math.inf)
    last = end - timedelta(seconds=1)
    return Selection(ranges=(*ranges, *between(field, low, _date_of(last).number).ranges))


def _first_number(start: datetime) -> float:
    if start == datetime(start.year, 1, 1):
        return Date(start.year).number
    if start == datetime(start.year, start.month, 1):
        return Date(start.year, start.month).number
    return _date_of(start).number


def _date_of(time: datetime) -> Date:
    return Date(time.year, time.month, time.day, 3600 * time.hour + 60 * time.minute + time.second)
