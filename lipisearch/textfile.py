"""Reading UTF-8 files line by line, with errors that name the file and line."""

import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lipisearch.errors import LipisearchError

StrPath = str | os.PathLike[str]

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield (line number, line with its ending) from a plain or compressed file."""
    return _lines(partial(OPENERS.get(Path(path).suffix.lower(), open), path), str(path))


def read_stdin() -> Iterator[tuple[int, str]]:
    return _lines(partial(open, sys.stdin.fileno(), closefd=False), "standard input")


def _lines(opener: Callable[..., Any], name: str) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        # Bad bytes become surrogates, which do not encode, so the error is met on their own line.
        with opener("rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(file, 1):
                line.encode()
                yield number, line
    except UnicodeEncodeError:
        raise LipisearchError(f"{name}:{number}: not UTF-8; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise LipisearchError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
