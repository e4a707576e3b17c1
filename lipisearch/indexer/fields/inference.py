"""Inferring a field's type from how many documents have a value of each shape.

The counts are sums over documents, so they are the same however the index came about.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from lipisearch.indexer.fields.lists import items_of
from lipisearch.indexer.fields.shapes import AMOUNTS, DATES, NUMBERS, Shape
from lipisearch.indexer.fields.terms import Scale

_MOST = 0.7
"""The fraction of values that decides a type. The others may be notes, or in the wrong column."""
_MANY = 0.3
_OFTEN, _ENOUGH = 0.2, 20
"""Separators in this fraction of the values, and in this many, show lists without a closer look."""
_SOME = 0.05
_A_FEW = 0.01
_NEARLY_ALL = 0.95
_RECURRING = 0.5
"""In a field of lists, at least this fraction of the items in lists occur in other values too."""
_BY_MAJORITY = {"number": (*NUMBERS, Shape.SPAN), "date": DATES, "code": (Shape.CODE, Shape.FLAG)}

Texts = Callable[[], list[str] | None]
"""Gives a field's distinct whole values, or None if there are too many to read."""


class Census:
    """How many documents have a value of each shape in one field."""

    def __init__(self, counts: Mapping[int, int]) -> None:
        self._counts = counts
        self._total = sum(n for shape, n in counts.items() if shape > Shape.BLANK)

    def count(self, *shapes: Shape) -> int:
        return sum(self._counts.get(shape, 0) for shape in shapes)

    def fraction(self, *shapes: Shape) -> float:
        return self.count(*shapes) / max(self._total, 1)

    @property
    def has_years(self) -> bool:
        return self.fraction(Shape.YEAR, Shape.SPAN, *DATES) >= _MOST and (
            self.fraction(*AMOUNTS) <= _SOME
        )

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
    if (census.has_years and fraction(*DATES) >= _MANY) or fraction(
        Shape.COMPACT_DATE
    ) >= _NEARLY_ALL:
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
        return census.fraction(Shape.CODE, Shape.PADDED) >= _MANY
    return census.has_years if type == "number" else type in ("name", "names")


def _has_lists(census: Census, texts: Texts) -> bool:
    """Whether separators join names, as in `Lata, Rafi`, or are part of one, as in `Love, Again`.

    Names that are joined also occur alone, or in other company. The halves of a title do not.
    """
    fraction, count = census.fraction(Shape.PAIR, Shape.LIST), census.count(Shape.PAIR, Shape.LIST)
    are_pairs = census.fraction(Shape.PAIR) >= _NEARLY_ALL
    if census.count(Shape.SEVERAL) or (fraction >= _OFTEN and count >= _ENOUGH and not are_pairs):
        return True
    if not count:
        return False
    if (wholes := texts()) is None:
        return fraction >= _SOME and not are_pairs
    rows = list(map(items_of, set(map(str.lower, wholes))))
    lists = [row for row in rows if len(row) > 1]
    if are_pairs:  # "Tagore, Rabindranath" or "Pune, India", unless an item is on both sides
        return bool({row[0] for row in lists} & {row[-1] for row in lists})
    counts = Counter(item for row in rows for item in row)
    recurs = [counts[item] > 1 for row in lists for item in row]
    is_common = len(lists) > 1 and len(lists) >= _MANY * len(rows)
    return is_common or sum(recurs) >= _RECURRING * max(len(recurs), 1)
