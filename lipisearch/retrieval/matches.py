"""The documents that match a query, as a set that a back end can count and sort.

Ranking has no sharp edge, since one common word makes a weak hit. Totals, facets and sorting need
one. A `Matching` states it in terms and ids, which a folder and a cluster can both evaluate.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from lipisearch.kernels.compiler import Array
from lipisearch.text.normalization import plain_word

ID, TITLE = "id", "title"  # matches can be sorted by these too, though they are not metadata
_SORTED_LENGTH = 100
_DIGITS = re.compile(r"\d+")
_LEADING_SIGNS = re.compile(r"^[\W_]+")


class Matching(NamedTuple):
    """A match passes the conditions, and has a term of every clause or has one of the ids.

    Without clauses, all that pass the conditions match. An empty clause matches nothing.
    """

    clauses: tuple[Array, ...] = ()
    ids: tuple[str, ...] = ()


class Groups(NamedTuple):
    """Asks how many matches have a value of each group."""

    field: str
    groups: Array  # for each distinct value of the field, its group, or -1
    size: int  # only this many of the largest counts must be right; ties go to the lower group


class Ranges(NamedTuple):
    """Asks how many matches have a number that is at least `edges[i]`, and below the next edge."""

    field: str
    edges: Array


class Order(NamedTuple):
    """An order by a field. Of several values, a document goes by the one that comes first."""

    field: str
    descending: bool
    ranks: Array | None = None
    """The rank of each distinct value, or -1 if it counts as missing. Without ranks, the order is
    by the field's numbers, by the id, or by the `sort_key` of the title."""


class Matches(Protocol):
    """A set of documents. A document counts once, however many passages or values it has."""

    @property
    def total(self) -> int: ...

    @property
    def is_exact(self) -> bool:
        """False if the back end gave up on checking phrases, so that some matches are missing."""

    def among(self, ids: Sequence[str]) -> list[bool]:
        """Which of these documents are matches."""

    def extents(self, fields: Sequence[str]) -> list[tuple[float, float] | None]:
        """The least and the greatest number that a match has in each field."""

    def counts(self, requests: Sequence[Groups | Ranges]) -> list[Array]: ...

    def first(self, k: int, order: Order | None) -> list[str]:
        """The ids of the first `k`. Those without a value are last, and ties go by falling id."""


def sort_key(text: str) -> str:
    """What a text is sorted by. Case and leading signs do not count, and `2` comes before `10`."""
    words = _LEADING_SIGNS.sub("", " ".join(map(plain_word, text[:_SORTED_LENGTH].split())))
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), words)[:_SORTED_LENGTH]
