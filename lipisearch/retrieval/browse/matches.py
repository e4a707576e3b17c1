"""This moves to `retrieval.matches`, and goes once nothing imports it."""

from lipisearch.retrieval.matches import (
    ID,
    TITLE,
    Groups,
    Matches,
    Matching,
    Order,
    Ranges,
    sort_key,
)

__all__ = ["ID", "TITLE", "Groups", "Matches", "Matching", "Order", "Ranges", "sort_key"]
