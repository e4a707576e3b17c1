"""The errors that users are meant to see."""

from collections.abc import Iterable
from typing import TypeVar

_Item = TypeVar("_Item")


class LipisearchError(Exception):
    """A mistake in the input or the request. The message is one line that names the place."""


def many(items: Iterable[_Item]) -> list[_Item]:
    """`items` as a list. One string is refused, or its characters would be taken for items."""
    if isinstance(items, str):
        raise TypeError(f"expected a list, not the single string {items[:40]!r}")
    return list(items)
