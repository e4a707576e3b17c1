"""The errors that users are meant to see."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TypeVar

_Item = TypeVar("_Item")


class LipisearchError(Exception):
    """A mistake in the input or the request. The message is one line that says where it is."""


class DamagedIndex(LipisearchError):
    """An index's file is not as it was written."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]}. The index is damaged: `lipisearch restore` a backup, or run "
            "`lipisearch reindex --skip-bad`, which saves the documents that can still be read and "
            "names the others"
        )


class NotErased(LipisearchError):
    """Documents were deleted, but a file that holds them could not be removed."""


class Unavailable(LipisearchError):
    """An index cannot be reached, or its cluster did not do all that it was asked."""


OnBad = Callable[[LipisearchError], object]
"""A callback for each bad record. If it returns instead of raising, the record is skipped."""


def refuse(error: LipisearchError) -> NoReturn:
    raise error


def many(items: Iterable[_Item]) -> list[_Item]:
    """`items` as a list. One string is refused, or its characters would be taken for items."""
    if isinstance(items, str):
        raise TypeError(f"expected a list, not the single string {items[:40]!r}")
    return list(items)


def strings(texts: Iterable[object]) -> Iterator[str]:
    """`texts`, each checked as it is read. A data frame has NaN where a cell is empty."""
    for row, text in enumerate(many(texts) if isinstance(texts, str) else texts):
        if not isinstance(text, str):
            raise LipisearchError(f"row {row} (counted from 0) is {text!r:.40}, which is no text")
        yield text


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional extra in this, to say how a missing one is installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        how = f'run `pip install ".[{extra}]"` in lipisearch\'s folder'
        raise LipisearchError(f"{error.name} is not installed; {how}") from error
