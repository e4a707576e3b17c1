"""A field with its type, and what that type makes of a value."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.analysis import value_of
from lipisearch.indexer.fields.dates import YEAR, parse_span
from lipisearch.indexer.fields.inference import Census
from lipisearch.indexer.fields.numbers import stored_number
from lipisearch.indexer.fields.shapes import Shape, is_blank, read
from lipisearch.indexer.fields.terms import Scale
from lipisearch.kernels.compiler import Array
from lipisearch.text.names import name_keys
from lipisearch.text.normalization import plain_word

_SPLIT = "names", "code"
_SIGNS = "+-#"
"""At the end of a name, these are no punctuation: `A+` is not `A-`."""


class Field(NamedTuple):
    name: str
    type: str
    """One of name, names, number, date, code and text."""
    documents: int
    weight: float
    """What a match counts in a plain query. At 0, plain queries do not search the field."""
    census: Census
    order: Scale | None = None
    """How a date such as 03/04/2020 is read, if that is known."""

    @property
    def is_numeric(self) -> bool:
        return self.type in ("number", "date")

    @property
    def is_year(self) -> bool:
        return self.type == "number" and self.census.has_years

    @property
    def is_split(self) -> bool:
        """Whether the items of a list count singly."""
        return self.type in _SPLIT

    def scales(self) -> list[Scale]:
        """The scales of the numbers that it is sorted by. `on_one_scale` makes those comparable.

        Raises an error if some values can be read in two ways.
        """
        if self.census.has_unclear_marks:
            raise LipisearchError(
                f"the field {self.name!r} has decimal commas, as in 12,50, and numbers like 1.200 "
                "or 1,200, which are then ambiguous; write its numbers without grouped digits"
            )
        if self.type == "date" and self.census.has_serials:
            raise LipisearchError(
                f"the field {self.name!r} has plain numbers for dates, as a spreadsheet writes "
                "cells that are not formatted as dates; format them, and index the file again"
            )
        if self.type == "date":
            return [Scale.NUMBER, *self._date_scales()]
        return [Scale.NUMBER, Scale.DATE, Scale.DAY_FIRST] if self.is_year else [Scale.NUMBER]

    def on_one_scale(self, scale: Scale, numbers: Array) -> Array:
        """Among dates, a number is a year or yyyymmdd. Among years, a date counts as its year."""
        if self.type == "date":
            return np.where(numbers < YEAR, numbers * YEAR, numbers)
        return numbers if scale == Scale.NUMBER else numbers // YEAR

    def _date_scales(self) -> list[Scale]:
        if not self.census.count(Shape.EITHER_FIRST):
            return [Scale.DATE]
        if self.order is None:
            raise LipisearchError(
                f"the field {self.name!r} has dates like 03/04/2020, and its other dates do not "
                "show whether the day or the month comes first; set its type to date-dmy or "
                "date-mdy with `lipisearch fields`"
            )
        return [Scale.DATE, self.order]

    def keys(self, texts: Sequence[str]) -> list[Hashable]:
        """For each text, a key that it shares with other spellings of its value, or None if it
        only says that the value is missing."""
        keys: Sequence[Hashable] = [None] * len(texts)
        if self.type in ("name", "names"):
            pairs = zip(texts, name_keys(texts), strict=True)
            keys = [key if key and text[-1] not in _SIGNS else None for text, key in pairs]
        elif self.is_numeric:
            keys = [self._numeric_key(text) for text in texts]
        return [
            None if is_blank(text) else plain_word(text) if key is None else key
            for text, key in zip(texts, keys, strict=True)
        ]

    def _numeric_key(self, text: str) -> Hashable:
        if read(text).shape == Shape.LONG_NUMBER:
            return stored_number(text)
        number = self.number_of(text)
        return parse_span(text) if math.isnan(number) else number

    def number_of(self, text: str) -> float:
        """The number that a value is sorted by, or NaN."""
        numbers = dict(value_of((self.name, text, True)).numbers())
        for scale in self.scales():
            if scale in numbers:
                return float(self.on_one_scale(scale, np.array(numbers[scale])))
        return math.nan
