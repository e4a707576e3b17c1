"""Analyzing the metadata of a batch of documents. Nothing here depends on a field's type."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from lipisearch.indexer.fields.dates import MONTH
from lipisearch.indexer.fields.shapes import NUMBERS, PLAIN_DATES, Shape, read
from lipisearch.indexer.fields.terms import Scale, field_terms, scale_term, text_key, word_key
from lipisearch.indexer.schema import Entry
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged, ranges, starts_of
from lipisearch.text.tokens import WORD

_LONGEST_STORED = 200
_VALUE_BYTES = 300
"""Roughly what a builder needs for one distinct value or item, beside its text."""


class Value(NamedTuple):
    """One value of a field, in every way that a type may read it."""

    field: str
    text: str
    parts: tuple[str, ...]
    """Its items, or only its text if it is no list."""
    shape: Shape
    number: float

    def numbers(self) -> list[tuple[Scale, float]]:
        if self.shape == Shape.EITHER_FIRST:
            swapped = float(day_and_month_swapped(np.array(self.number)))
            return [(Scale.DAY_FIRST, self.number), (Scale.MONTH_FIRST, swapped)]
        if self.shape in PLAIN_DATES:
            return [(Scale.DATE, self.number)]
        return [(Scale.NUMBER, self.number)] if self.shape in NUMBERS else []


class AnalyzedFields(NamedTuple):
    distinct: list[Value]
    rows: Ragged
    """Each document's values, as indexes into `distinct`."""
    terms: Ragged
    """Each document's terms."""

    @property
    def size(self) -> int:
        """Roughly the bytes that a segment's builder needs for the values."""
        texts = sum(len(x.text) + _VALUE_BYTES * len(x.parts) for x in self.distinct)
        return texts + self.terms.values.nbytes

    def values(self, row: int) -> list[Value]:
        return [self.distinct[i] for i in self.rows.row(row).tolist()]

    def shapes(self, row: int) -> set[tuple[str, Shape]]:
        values = self.values(row)
        counts = Counter(field for field, _ in {(x.field, x.text) for x in values})
        shapes = {(x.field, x.shape) for x in values} | {(field, Shape.ANY) for field in counts}
        return shapes | {(field, Shape.SEVERAL) for field, n in counts.items() if n > 1}

    def numbers(self, row: int) -> set[tuple[int, float]]:
        """Each number of a document, after its `scale_term`."""
        values = self.values(row)
        return {(_scale_term(x.field, scale), n) for x in values for scale, n in x.numbers()}


def analyze_fields(documents: Sequence[Sequence[Entry]]) -> AnalyzedFields:
    numbers = defaultdict[Entry, int](count().__next__)
    values = np.fromiter(map(numbers.__getitem__, chain.from_iterable(documents)), np.int64)
    rows, distinct = Ragged(values, starts_of(documents)), list(map(value_of, numbers))
    terms = _terms_of(distinct, [text for _, text, _ in numbers])
    starts, ends = terms.starts[values], terms.starts[values + 1]
    bounds = np.append(0, (ends - starts).cumsum())[rows.starts]
    return AnalyzedFields(distinct, rows, Ragged(terms.values[ranges(starts, ends)], bounds))


def value_of(entry: Entry) -> Value:
    field, text, is_item = entry
    shape, number, items = _read(text) if len(text) <= _LONGEST_STORED else read(text)
    parts = (text,) if is_item or not items else items
    if len(text) > _LONGEST_STORED:
        return Value(field, shortened(text), tuple(map(shortened, parts)), shape, number)
    return Value(field, text, parts, shape, number)


def shortened(text: str) -> str:
    """A value as it is stored. A long one is cut, and ends in a digest that keeps it distinct."""
    if len(text) <= _LONGEST_STORED:
        return text
    digest = xxh3_64_hexdigest(text.encode(errors="surrogatepass"))
    return f"{text[: _LONGEST_STORED - len(digest) - 1]}…{digest}"


def day_and_month_swapped(numbers: Array) -> Array:
    days = np.floor(numbers)
    swapped: Array = numbers + (days % MONTH - days // MONTH % MONTH) * (MONTH - 1)
    return swapped


_read = lru_cache(1 << 15)(read)
_scale_term = lru_cache(1024)(scale_term)
_word_keys = BatchCache(lambda words: map(word_key, words))


def _terms_of(values: list[Value], full_texts: list[str]) -> Ragged:
    """The terms of each value. A number has no words, since its digits may be grouped."""
    pairs = zip(values, full_texts, strict=True)
    words: list[list[str]] = [
        WORD.findall(y) if x.shape not in NUMBERS or " " in y else [] for x, y in pairs
    ]
    word_keys = iter(_word_keys(list(chain.from_iterable(words))))
    keys: list[tuple[str, str]] = []
    ends = [0]
    for (field, text, parts, _, _), row in zip(values, words, strict=True):
        keys += (field, ""), (field, text_key(text, False))
        keys += [(field, text_key(part, True)) for part in parts]
        keys += zip(repeat(field, len(row)), word_keys, strict=False)
        ends.append(len(keys))
    return Ragged(field_terms(keys), np.array(ends))
