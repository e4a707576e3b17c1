"""Putting the copies of a text under the best of them."""

from collections.abc import Callable
from typing import NamedTuple

from lipisearch.limits import MAX_GROUPED
from lipisearch.retrieval.browse.addresses import candidates_at
from lipisearch.retrieval.copies.signatures import groups_of
from lipisearch.retrieval.hit import Hit

_MIN_GROUPED = 100  # copies are grouped among at least this many hits


def first_depth(k: int) -> int:
    return max(2 * k, _MIN_GROUPED)


class Collapsed(NamedTuple):
    hits: list[Hit]  # none is a copy of an earlier one, and each has its `copies`
    has_more: bool
    is_cut_off: bool  # whether the limit on grouped hits may have left some out


def collapsed(first: Callable[[int], list[Hit]], k: int) -> Collapsed:
    """The first `k` groups. `first` gives any number of hits."""
    depth = first_depth(k)
    while hits := first(depth):
        groups = groups_of(*candidates_at(hits), k + 1)
        is_whole = len(groups) > k or len(hits) < depth
        if is_whole or depth == MAX_GROUPED:
            for best, *others in groups[:k]:
                hits[best].copies = tuple(hits[rank] for rank in others)
            return Collapsed([hits[x[0]] for x in groups[:k]], len(groups) > k, not is_whole)
        depth = min(4 * depth, MAX_GROUPED)
    return Collapsed([], False, False)
