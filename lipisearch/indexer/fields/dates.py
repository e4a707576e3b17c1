"""Dates as people write them, and the numbers that they are sorted and compared by.

| written | is |
|---|---|
| `2020-02-13`, `2020/2/13`, `13 Feb 2020`, `February 13th, 2020`, `१३ फ़रवरी २०२०` | that day |
| `13/02/2020`, `2-13-20` | that day, since there is no 13th month |
| `03/04/2020` | either of two days, until the field's other values show the order |
| `2020-02`, `02/2020`, `Feb 2020` | that month |
| `2020-02-13T18:30:00Z`, `13/02/2020 6:30 pm` | that time as written, whatever its zone |
| `1940s`, `194?`, `19xx`, `late 40s` | a span of years |
"""

import calendar
import re
from functools import cache
from typing import NamedTuple

from lipisearch.indexer.fields.numbers import ascii_digits
from lipisearch.text.normalization import plain_word

YEAR, MONTH = 10_000, 100
"""What a year and a month count in a date's number."""
SECOND = 1e-5
"""What a second counts there."""

_MONTH_NAMES = (
    "january jan जनवरी জানুয়ারি জানুয়ারী",
    "february feb फ़रवरी फरवरी ফেব্রুয়ারি ফেব্রুয়ারী",
    "march mar मार्च মার্চ",
    "april apr अप्रैल এপ্রিল",
    "may मई মে",
    "june jun जून জুন",
    "july jul जुलाई জুলাই",
    "august aug अगस्त আগস্ট অগাস্ট",
    "september sep sept सितंबर सितम्बर সেপ্টেম্বর",
    "october oct अक्टूबर अक्तूबर অক্টোবর",
    "november nov नवंबर नवम्बर নভেম্বর",
    "december dec दिसंबर दिसम्बर ডিসেম্বর",
)
_MONTHS = {plain_word(x): n for n, names in enumerate(_MONTH_NAMES, 1) for x in names.split()}
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|ই|শে|লা|রা|ঠা)?"
_NAME = r"(?P<name>[^\s\d.,/-]{2,12})\.?"
_YEAR, _ANY_YEAR = r"(?P<year>[12]\d{3})", r"'?(?P<year>[12]\d{3}|\d\d)"
_GAP = r"(?:[-/]|,? |,)?"
_TIME = (
    r"(?:(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|[a-z]{1,3}t)?"
    r" ?(?:[-+]\d\d?(?::?\d\d)?)?(?: \([a-z ]+\))?)?"
)
_FORMS = (
    rf"{_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?){_TIME}",
    rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<next>\d\d?)(?P=gap){_ANY_YEAR}{_TIME}",
    rf"(?P<first>\d\d?)(?P<gap>\. ?| )(?P<next>\d\d?)(?P=gap){_YEAR}{_TIME}",
    rf"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d){_TIME}",
    rf"{_DAY}(?: of|\.)?{_GAP}{_NAME}{_GAP}{_ANY_YEAR}{_TIME}",
    rf"{_NAME}{_GAP}{_YEAR}",
    rf"{_NAME}[-/ ]?{_DAY}(?:[-/]|,? |,){_ANY_YEAR}{_TIME}",
    rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY}{_TIME})?",
    rf"{_NAME}(?:-| ?')(?P<year>\d\d)",
    rf"{_YEAR}[-/](?P<month>\d\d?)",
    rf"(?P<month>\d\d?)[-/]{_YEAR}",
)
_SPAN = re.compile(
    r"(?:(?:early|mid|late|the)[- ])?(?:(?P<decade>(?:1\d|20)?\d0)['’]?s|(?P<known>[12]\d\d?)[?x]+)"
    r"(?![\w?])\??(?: \D*)?"
)
_LONG_NUMBER = re.compile(r"(?<![.\d])\d{5}")
_LAST_SHORT_YEAR = 29
"""As in Excel, `29` is 2029 and `30` is 1930."""
_SHORTEST, _LONGEST = 5, 60


class Date(NamedTuple):
    """A year, a month, a day or a time. A month or a day that is not given is 0."""

    year: int
    month: int = 0
    day: int = 0
    seconds: int | None = None

    @property
    def number(self) -> float:
        """The digits yyyymmdd, and the time as a fraction."""
        return self.year * YEAR + self.month * MONTH + self.day + (self.seconds or 0) * SECOND

    def exists(self) -> bool:
        return 1 <= self.month <= 12 and self.day <= calendar.monthrange(self.year, self.month)[1]


class Parsed(NamedTuple):
    """What a text means if days come before months, and what it means if they come after."""

    day_first: Date | None
    month_first: Date | None


def parse_date(text: str) -> Parsed | None:
    """The month, day or time that all of `text` is, or None. A year alone is a number."""
    if not _SHORTEST <= len(text) <= _LONGEST or _LONG_NUMBER.search(text):
        return None
    text = plain_word(ascii_digits(text))
    for form in _forms():
        if (found := form.fullmatch(text)) and any(parsed := _parsed(found.groupdict())):
            return parsed
    return None


@cache
def _forms() -> list[re.Pattern[str]]:
    """They are compiled when they are first needed, to keep start-up quick."""
    return [re.compile(_WEEKDAY + form) for form in _FORMS]


def _parsed(parts: dict[str, str | None]) -> Parsed:
    year, seconds = full_year(int(parts["year"] or 0)), None
    if hour := parts.get("hour"):
        hours = int(hour) % 12 + 12 * (parts["half"] == "p") if parts["half"] else int(hour)
        seconds = 3600 * hours + 60 * int(parts["minute"] or 0) + int(parts["second"] or 0)

    def date(month: str | int | None, day: str | None) -> Date | None:
        found = Date(year, int(month or 0), int(day or 0), seconds)
        return found if found.exists() and (seconds or 0) < 24 * 3600 else None

    if "first" in parts:
        return Parsed(date(parts["next"], parts["first"]), date(parts["first"], parts["next"]))
    only = date(parts.get("month") or _MONTHS.get(parts.get("name") or ""), parts.get("day"))
    return Parsed(only, only)


def full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year <= _LAST_SHORT_YEAR else 1900)


def parse_span(text: str) -> tuple[int, int] | None:
    """The first and the last year of a decade or a century. A remark may follow it."""
    if len(text) > _LONGEST or not (found := _SPAN.fullmatch(ascii_digits(text).lower())):
        return None
    if found["decade"]:
        return (first := full_year(int(found["decade"]))), first + 9
    return int(found["known"].ljust(4, "0")), int(found["known"].ljust(4, "9"))
