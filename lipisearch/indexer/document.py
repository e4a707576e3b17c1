"""A document as the index takes it."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.indexer.schema import Entry, fields_of
from lipisearch.limits import MAX_DOCUMENT, MAX_ID, MAX_NESTING

_ALSO_IN_IDS = re.compile("[\u200c\u200d\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
"""Joiners, and Unicode's other spaces. File names have them, but `isprintable` refuses them."""
_as_json = json.JSONEncoder(ensure_ascii=False).encode

NO_FILE, UNKNOWN_FILE = 0, 1
"""The `file_digest` of a document whose id was not made from a file's name, and that of a document
from an index that kept no digests."""


class Vectors(NamedTuple):
    """A stored document's vectors, and what they depend on besides its text."""

    fingerprint: str  # of the encoder
    lang: str | None
    rows: bytes


class Document(NamedTuple):
    """A checked record. `stored` is all of it as JSON; `origin` says where it came from."""

    id: str
    title: str
    text: str
    fields: list[Entry]
    stored: bytes
    origin: str
    lang: str | None = None
    """The code of the language in which to read its Roman words, or None to detect it."""
    path: str = ""
    """The resolved path of its file, if its id was made from that file's name."""
    file_digest: int = NO_FILE
    """A 64-bit digest of that path. An index stores it with the document, and never the path."""
    vectors: Vectors | None = None

    @classmethod
    def of(cls, record: object, origin: str) -> "Document":
        """Check a mapping with `id`, `text` and perhaps `title`; other fields are metadata."""
        if not isinstance(record, (dict, Mapping)):
            raise LipisearchError(f'{origin}: expected an object with "id" and "text"')
        for field in ("id", "text"):
            if field not in record:
                raise LipisearchError(f'{origin}: no "{field}" field among {list(record)[:10]}')
        identifier = _string(record, "id", origin)
        searchable(record, origin)
        if len(identifier) > MAX_ID:
            raise LipisearchError(f"{origin}: the id is longer than {MAX_ID} characters")
        if not is_id(identifier):
            raise LipisearchError(f"{origin}: the id {identifier[:60]!r} is blank or unprintable")
        _check_size(record, origin)
        try:
            return cls.again(record, origin, None)
        except UnicodeEncodeError:
            raise LipisearchError(f"{origin}: not UTF-8; save it as UTF-8") from None
        except (TypeError, ValueError) as error:
            raise LipisearchError(f"{origin}: cannot be stored as JSON: {error}") from error

    @classmethod
    def again(
        cls, record: Mapping[str, Any], origin: str, lang: str | None, file_digest: int = NO_FILE
    ) -> "Document":
        """Like `of`, for a stored record. It is not checked, as the limits may have been others."""
        stored = _as_json(dict(record)).encode()
        fields = list(fields_of(record))
        title, text = searchable(record)
        return cls(str(record["id"]), title, text, fields, stored, origin, lang, "", file_digest)


def is_id(text: str) -> bool:
    """Whether an index takes `text` for an id."""
    is_printable = text.isprintable() or _ALSO_IN_IDS.sub("", text).isprintable()
    return len(text) <= MAX_ID and bool(text.strip()) and is_printable


def searchable(record: Mapping[str, Any], origin: str = "stored document") -> tuple[str, str]:
    """The title and text of a record."""
    return _string(record, "title", origin), _string(record, "text", origin)


def _string(record: Mapping[str, Any], field: str, origin: str) -> str:
    if type(value := record.get(field)) is str:
        return value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise LipisearchError(f'{origin}: "{field}" must be a string, not {type(value).__name__}')
    return str(value)


def _check_size(record: Mapping[str, Any], origin: str) -> None:
    """Walks the record level by level, so that it also ends for one that contains itself."""
    size, level = len(record), [*record, *record.values()]
    for _ in range(MAX_NESTING):
        inner: list[object] = []
        for value in level:
            if isinstance(value, str):
                size += len(value)
            elif isinstance(value, (list, tuple, Mapping)):
                size += len(value)
                inner += [*value, *value.values()] if isinstance(value, Mapping) else value
            if size > MAX_DOCUMENT:
                raise LipisearchError(f"{origin}: longer than {MAX_DOCUMENT:,} characters")
        if not (level := inner):
            return
    raise LipisearchError(f"{origin}: nested more than {MAX_NESTING} deep")
