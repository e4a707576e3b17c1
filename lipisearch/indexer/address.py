"""Telling an index's folder from the URL of one on OpenSearch."""

import re
from pathlib import Path

from lipisearch.errors import LipisearchError
from lipisearch.textfile import StrPath

_URL = re.compile(r"https?:/", re.IGNORECASE)
"""`Path` leaves only one of the slashes."""


def is_url(path: StrPath) -> bool:
    return bool(_URL.match(str(path)))


def folder_of(path: StrPath) -> Path:
    if is_url(path):
        raise LipisearchError("this works on an index in a folder, and not on OpenSearch")
    return Path(path)
