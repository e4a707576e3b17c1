"""A filter as terms and ranges, which any back end can look up."""

from collections.abc import Iterable
from functools import reduce
from operator import and_, or_
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from lipisearch.indexer.fields.terms import Scale
from lipisearch.kernels.compiler import Array

NO_TERMS = np.zeros(0, np.int64)


class Documents(Protocol):
    """A set of documents: an array of flags in a folder, or a query on a cluster."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


_Set = TypeVar("_Set", bound=Documents, covariant=True)


class FieldLookup(Protocol[_Set]):
    """Finds documents by their fields, in one part of an index."""

    def having(self, terms: Array) -> _Set:
        """The documents with any of these field terms."""

    def in_range(self, field: str, scale: Scale, low: float, high: float) -> _Set:
        """The documents with a number from `low` to `high`, both included, on a field's scale."""

    def detected(self, is_script: bool, numbers: list[int]) -> _Set:
        """The documents whose script or language has one of these indices in `DETECTED`."""


class Range(NamedTuple):
    field: str
    scale: Scale
    low: float
    high: float


class Detected(NamedTuple):
    """The documents that were detected to have a script or language, and that state none."""

    is_script: bool
    number: int
    stating: Array
    """The terms of the values that state one."""


class Selection(NamedTuple):
    """The documents that pass any one of these tests."""

    terms: Array = NO_TERMS
    ranges: tuple[Range, ...] = ()
    words: tuple[list[Array], ...] = ()
    """Each is a list of words, and asks for one of the terms of every word."""
    detected: tuple[Detected, ...] = ()

    def found_in(self, part: FieldLookup[_Set]) -> _Set:
        sets = [part.in_range(*each) for each in self.ranges]
        sets += (reduce(and_, map(part.having, words)) for words in self.words)
        for is_script, number, stating in self.detected:
            found = part.detected(is_script, [number])
            sets.append(found & ~part.having(stating) if len(stating) else found)
        if len(self.terms) or not sets:
            sets.append(part.having(self.terms))
        return reduce(or_, sets)


def any_of(selections: Iterable[Selection]) -> Selection:
    terms, *others = zip(Selection(), *selections, strict=True)
    return Selection(np.unique(np.concatenate(terms)), *(sum(each, ()) for each in others))
