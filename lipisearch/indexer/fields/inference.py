"""Inferring a field's type from how many documents have a value of each shape.

The counts are sums over documents, so they are the same however the index came about. Only where
the values leave it open does the field's name count too, as `year`, `isbn` or `cast`.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import starmap

from lipisearch.indexer.fields.lists import items_of
from lipisearch.indexer.fields.shapes import AMOUNTS, DATES, NUMBERS, Shape
from lipisearch.indexer.fields.terms import Scale

_MOST = 0.7
"""The fraction of values that decides a type. The others may be notes, or in the wrong column."""
_MANY = 0.3
_OFTEN, _ENOUGH = 0.2, 20
"""Separators in this fraction of the values, and in this many, show lists though none recurs."""
_SOME = 0.05
_A_FEW = 0.01
_NEARLY_ALL = 0.95
_RECURRING = 0.5
"""In a field of lists, at least this fraction of the items in lists occur in other values too."""
_MOVING = 0.1
"""Among surnames and given names, fewer than this fraction are both."""
_YEAR_FIELD = re.compile(r"(?:.*[_.])?(?:year|वर्ष|साल|সাল|বছর)|year_.*")
_DATE_FIELD = re.compile(r"(?:.*[_.])?(?:date|published|released|तारीख|दिनांक|তারিখ)|date_.*")
_AMOUNT_FIELD = re.compile(r"(?:.*[_.])?(?:price|cost|amount|count|pages|plays|views)")
_PRODUCT_CODE_FIELD = re.compile(r"(?:.*[_.])?(?:isbn|sku|ean|upc|barcode)(?:[-_]?\d+)?")
_CODE_FIELD = re.compile(r"(?:.*[_.])?(?:(?:pin|post|zip)?code|pin|zip|phone|version)")
_LIST_FIELD = re.compile(r"(?:singer|artist|actor|genre|tag|keyword)s?|cast|authors")
_BY_MAJORITY = {"number": (*NUMBERS, Shape.SPAN), "date": DATES, "code": (Shape.CODE, Shape.FLAG)}

Texts = Callable[[], list[str] | None]
"""Gives a field's distinct whole values, or None if there are too many to read."""


class Census:
    """How many documents have a value of each shape in one field."""

    def __init__(self, counts: Mapping[int, int], name: str) -> None:
        self._counts, self.name = counts, name
        self._total = sum(n for shape, n in counts.items() if shape > Shape.BLANK)

    def count(self, *shapes: Shape) -> int:
        return sum(self._counts.get(shape, 0) for shape in shapes)

    def fraction(self, *shapes: Shape) -> float:
        return self.count(*shapes) / max(self._total, 1)

    @cached_property
    def has_years(self) -> bool:
        """The name counts too, since the year 800 looks like a price, and 1999 may be one."""
        years = self.fraction(Shape.YEAR, Shape.SPAN, *DATES)
        if years >= _MOST and self.fraction(*AMOUNTS) <= _SOME:
            return not _AMOUNT_FIELD.fullmatch(self.name)
        return self.fraction(Shape.YEAR) >= _MANY and self.is_called_year

    @property
    def is_called_year(self) -> bool:
        return bool(_YEAR_FIELD.fullmatch(self.name))

    @property
    def has_numbers(self) -> bool:
        return self.fraction(*NUMBERS) >= _MANY

    @property
    def has_unclear_marks(self) -> bool:
        """Whether commas are decimal here, so that `1.200` may not be what it was read as."""
        return self.fraction(Shape.DECIMAL_COMMA) >= _SOME and bool(self.count(Shape.EITHER_MARK))

    @property
    def has_serials(self) -> bool:
        """Whether a field of dates has many numbers that are no dates."""
        return self.fraction(Shape.NUMBER, Shape.EITHER_MARK) >= _OFTEN

    @property
    def has_flags(self) -> bool:
        return self.fraction(Shape.FLAG) >= _OFTEN

    @property
    def date_order(self) -> Scale | None:
        """How the field's other dates show that one such as 03/04/2020 is read, if they do."""
        days, months = self.count(Shape.DAY_FIRST), self.count(Shape.MONTH_FIRST)
        if max(days, months) <= _NEARLY_ALL * (days + months):
            return None
        return Scale.DAY_FIRST if days > months else Scale.MONTH_FIRST


def inferred_type(census: Census, texts: Texts) -> str:
    fraction = census.fraction
    is_named_code = _CODE_FIELD.fullmatch(census.name) or _PRODUCT_CODE_FIELD.fullmatch(census.name)
    if is_named_code and fraction(*NUMBERS) >= _MOST:
        return "code"
    are_compact_dates = fraction(Shape.COMPACT_DATE) >= _NEARLY_ALL
    may_be_dates = census.has_years or _DATE_FIELD.fullmatch(census.name)
    if are_compact_dates or (may_be_dates and fraction(*DATES) >= _MANY):
        return "date"
    if fraction(*NUMBERS, Shape.SPAN, *DATES) >= _MOST:
        if fraction(*DATES) > fraction(*NUMBERS):
            return "date"
        return "code" if fraction(Shape.PADDED, Shape.LONG_NUMBER) >= _A_FEW else "number"
    if fraction(Shape.CODE, Shape.FLAG, *NUMBERS, Shape.SPAN, *DATES) >= _MOST:
        return "code"
    if fraction(Shape.LINK, Shape.PROSE) >= _MANY:
        return "text"
    for type, shapes in _BY_MAJORITY.items():
        if fraction(*shapes) > 0.5:
            return type
    return "names" if _has_lists(census, texts) else "name"


def is_searched(type: str, census: Census) -> bool:
    """Whether people type such values among the words of a query."""
    if type == "code":
        is_product_code = bool(_PRODUCT_CODE_FIELD.fullmatch(census.name))
        return is_product_code or census.fraction(Shape.CODE, Shape.PADDED) >= _MANY
    return census.has_years if type == "number" else type in ("name", "names")


def _has_lists(census: Census, texts: Texts) -> bool:
    """Whether separators join names, as in `Lata, Rafi`, or are part of one, as in `Love, Again`.

    Names that are joined also occur alone, or in other company. The halves of a title do not.
    """
    fraction, count = census.fraction(Shape.PAIR, Shape.LIST), census.count(Shape.PAIR, Shape.LIST)
    are_common = fraction >= _OFTEN and count >= _ENOUGH
    is_named, are_long = _LIST_FIELD.fullmatch(census.name), census.fraction(Shape.LIST) >= _MANY
    if census.count(Shape.SEVERAL) or (are_common and (is_named or are_long)):
        return True
    if not count:
        return False
    if (wholes := texts()) is None:
        return fraction >= _SOME and census.fraction(Shape.PAIR) < _NEARLY_ALL
    rows = {text: items_of(text) for text in map(str.lower, wholes)}
    lists = {text: row for text, row in rows.items() if len(row) > 1}
    are_doubtful = sum(starmap(_may_be_one_name, lists.items())) >= _MOST * len(lists)
    if are_doubtful and not is_named and _stay_put(rows):
        return False
    if are_common or len(lists) >= max(2, _MANY * len(rows)):
        return True
    counts = Counter(item for row in rows.values() for item in row)
    recurs = [counts[item] > 1 for row in lists.values() for item in row]
    return sum(recurs) >= _RECURRING * max(len(recurs), 1)


def _may_be_one_name(text: str, items: list[str]) -> bool:
    """Whether a list is written like `austen, jane`, `pune, india` or `home & kitchen`."""
    if " & " in text or " and " in text:
        return any(" " not in item for item in items)
    return len(items) == 2 and "," in text and " " not in items[0]


def _stay_put(rows: Mapping[str, list[str]]) -> bool:
    """Whether nearly all items of lists are never alone, and are always first or never first."""
    lists = [row for row in rows.values() if len(row) > 1]
    firsts, others = {row[0] for row in lists}, {item for row in lists for item in row[1:]}
    moving = (firsts & others) | ((firsts | others) & rows.keys())
    return len(moving) < _MOVING * len(firsts | others)
