"""Reading UTF-8 files line by line, with errors that name the file and line."""

import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lipisearch.errors import LipisearchError

StrPath = str | os.PathLike[str]

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
STANDARD_INPUT = "standard input"
BATCH_CHARACTERS = 1 << 17
MAX_LINE = 2_000_000
"""The limit on a line of running text, which is worked on in one piece."""
_UNLIMITED = sys.maxsize - 1
_Item = TypeVar("_Item")


def read_lines(path: StrPath, longest: int = _UNLIMITED) -> Iterator[tuple[int, str]]:
    """Yield (line number, line with its ending) from a plain or compressed file."""
    return _lines(partial(OPENERS.get(Path(path).suffix.lower(), open), path), str(path), longest)


def read_stdin(longest: int = _UNLIMITED) -> Iterator[tuple[int, str]]:
    return _lines(partial(open, sys.stdin.fileno(), closefd=False), STANDARD_INPUT, longest)


def batches(
    items: Iterable[_Item], size: Callable[[Any], int] = len, limit: int = BATCH_CHARACTERS
) -> Iterator[list[_Item]]:
    """Lists of about `limit` characters. What was read before an error still comes out."""
    batch: list[_Item] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item) + 1
            if total >= limit:
                yield batch
                batch, total = [], 0
    except LipisearchError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _lines(opener: Callable[..., Any], name: str, longest: int) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        # Bad bytes become surrogates, which do not encode, so the error is met on their own line.
        with opener("rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
                if len(line) > longest:
                    raise LipisearchError(f"{name}:{number}: longer than {longest:,} characters")
                line.encode()
                yield number, line
    except UnicodeEncodeError:
        raise LipisearchError(f"{name}:{number}: not UTF-8; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise LipisearchError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
