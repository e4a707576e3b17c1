"""Which parts of a record are its metadata, and the names by which filters know them."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from lipisearch.text.normalization import plain_word

_LONGEST_NAME = 200
"""A field with a longer name is stored, but not indexed: no one would type it in a filter."""
NOT_METADATA = ("id", "title", "text")

Entry = tuple[str, str, bool]
"""A field's name, one of its values as text, and whether that is an item of an array."""


@lru_cache(1024)
def field_name(name: str) -> str:
    """The name that filters use: `Music Director` becomes `music_director`."""
    return "_".join(plain_word(name).split())


def metadata_of(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in NOT_METADATA}


def fields_of(record: Mapping[str, Any]) -> Iterator[Entry]:
    """The metadata, flattened. An array gives an entry for each item, an object `outer.inner`."""
    pending = [(name, value, False) for name, value in record.items() if name not in NOT_METADATA]
    while pending:
        name, value, is_item = pending.pop()
        if type(value) is not str:
            if isinstance(value, Mapping) and len(str(name)) <= _LONGEST_NAME:
                pending += ((f"{name}.{inner}", item, False) for inner, item in value.items())
                continue
            if isinstance(value, list | tuple):
                pending += ((name, item, True) for item in value)
                continue
            value = _written(value)
        if len(name := str(name)) <= _LONGEST_NAME and (text := tidy(value)):
            yield field_name(name), text, is_item


def tidy(text: str) -> str:
    """A value with single spaces. A line break, which may separate names, becomes a semicolon."""
    if text.isprintable():
        return " ".join(text.split())
    return "; ".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _written(value: object) -> str:
    """A program that met a missing value writes NaN for it, and 1977.0 for the year beside it."""
    if isinstance(value, float):
        return float.__repr__(value).removesuffix(".0") if math.isfinite(value) else ""
    return "" if value is None else str(value)
